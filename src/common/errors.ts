export type ErrorCode =
  | 'BAD_USER_INPUT'
  | 'NOT_FOUND'
  | 'CONFLICT'
  | 'LIMIT_EXCEEDED'
  | 'UNAUTHENTICATED'
  | 'FORBIDDEN'
  | 'TIMEOUT'
  | 'UNAVAILABLE';

/** An error whose message is sent to the client. Any other error is an internal one, and its message is only logged. */
export class UserError extends Error {
  readonly code: ErrorCode;
  /** The 1-based number of the line of a streamed body that caused the error. */
  line: number | undefined;

  constructor(code: ErrorCode, message: string, options?: ErrorOptions) {
    super(message, options);
    this.code = code;
  }
}

export function createBadInputError(message: string): UserError {
  return new UserError('BAD_USER_INPUT', message);
}

/** An input record. `line` is set if it came from a streamed body. */
export interface SourceLine {
  readonly line?: number;
}

/** Calls `task`, and attaches `line` to a `UserError` that it throws. */
export function runWithLineNumber<T>({ line }: SourceLine, task: () => T): T {
  try {
    return task();
  } catch (error) {
    throw attachLineNumber(error, line);
  }
}

export function attachLineNumber(error: unknown, line: number | undefined): unknown {
  if (error instanceof UserError) error.line ??= line;
  return error;
}

/** Quotes, escapes and truncates user input for an error message. */
export function quoteText(text: string): string {
  return JSON.stringify(text.length > 80 ? `${text.slice(0, 80)}…` : text);
}

/** Quotes the first `maxCount` of `texts`, followed by the number omitted. */
export function formatQuotedList(texts: readonly string[], maxCount: number = 5): string {
  const suffix = texts.length > maxCount ? ` and ${texts.length - maxCount} more` : '';
  return texts.slice(0, maxCount).map(quoteText).join(', ') + suffix;
}

export class DataDirectoryLockedError extends UserError {
  /** The base URL of the server that has the lock; undefined if it is still starting or serves a single command. */
  readonly url: string | undefined;

  constructor(directory: string, url: string | undefined) {
    const owner = url ? `the server at ${url}` : 'another Corpuscope process';
    super(
      'CONFLICT',
      `The data directory ${directory} is in use by ${owner}. Stop it, or set DATA_DIR to another directory.`,
    );
    this.url = url;
  }
}

export const HTTP_STATUS = {
  BAD_USER_INPUT: 400,
  UNAUTHENTICATED: 401,
  FORBIDDEN: 403,
  NOT_FOUND: 404,
  TIMEOUT: 408,
  CONFLICT: 409,
  LIMIT_EXCEEDED: 413,
  INTERNAL_SERVER_ERROR: 500,
  UNAVAILABLE: 503,
} as const;

/** Returns the part of `error` that may be sent to a client. Internal and UNAVAILABLE errors are logged in full. */
export function toPublicError(
  error: unknown,
  log: { error: (details: object, message: string) => void },
): { message: string; code: keyof typeof HTTP_STATUS; line?: number } {
  if (!(error instanceof UserError) || error.code === 'UNAVAILABLE') log.error({ err: error }, 'request failed');
  if (isOutOfDescriptors(error)) {
    return { message: 'The server has run out of file descriptors. Raise its limit (ulimit -n).', code: 'UNAVAILABLE' };
  }
  if (error instanceof UserError) return { message: error.message, code: error.code, line: error.line };
  return {
    message: "Internal server error. The server's log has the details.",
    code: 'INTERNAL_SERVER_ERROR',
  };
}

/** Node, DuckDB and PGlite each report this in their own words. Other errors than UNAVAILABLE may quote user input. */
function isOutOfDescriptors(error: unknown): boolean {
  if (!(error instanceof Error) || (error instanceof UserError && error.code !== 'UNAVAILABLE')) return false;
  return /E[MN]FILE|too many open files|no file descriptors/i.test(error.message) || isOutOfDescriptors(error.cause);
}
