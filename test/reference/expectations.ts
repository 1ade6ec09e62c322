// Expected values other than literals: errors, alternatives, matchers, ids and cursors.

type ErrorCode = 'BAD_USER_INPUT' | 'NOT_FOUND' | 'CONFLICT';

/** The field must fail with one of `codes`. There are several if the request has several invalid arguments. */
export class ExpectedError extends Error {
  codes: ErrorCode[];

  constructor(codes: ErrorCode[], reason: string) {
    super(reason);
    this.codes = codes;
  }
}

export function throwExpectedError(code: ErrorCode, reason: string): never {
  throw new ExpectedError([code], reason);
}

/** Expects BAD_USER_INPUT unless `isValid`. */
export function requireValidInput(isValid: boolean, reason: string) {
  if (!isValid) throwExpectedError('BAD_USER_INPUT', reason);
}

const isJsonObject = (value: unknown) => typeof value === 'object' && value !== null && !Array.isArray(value);

export function requireObjectOrNull(value: unknown) {
  requireValidInput(value == null || isJsonObject(value), 'the value is not a JSON object');
}

/** Returns the results of `steps`. The server may validate in any order, so their errors are merged into one. */
export function evaluateAll(...steps: (() => unknown)[]): any[] {
  const errors: ExpectedError[] = [];
  const results = steps.map((step) => {
    try {
      return step();
    } catch (error) {
      if (!(error instanceof ExpectedError)) throw error;
      return errors.push(error);
    }
  });
  if (errors.length === 0) return results;
  throw new ExpectedError(
    errors.flatMap(({ codes }) => codes),
    errors.map(({ message }) => message).join('; '),
  );
}

/** The actual value must match at least one of `options`. */
export class AnyOf {
  options: unknown[];

  constructor(options: unknown[]) {
    this.options = options;
  }
}

/** For an underspecified value. `resolve` throws if the actual value is invalid, or returns the expectation it implies. */
export class Matcher {
  resolve: (actual: any) => unknown;

  constructor(resolve: (actual: any) => unknown) {
    this.resolve = resolve;
  }
}

export function matchPredicate(description: string, isValid: (actual: any) => boolean) {
  return new Matcher((actual) => {
    if (!isValid(actual)) throw new Error(`expected ${description}, got ${JSON.stringify(actual)}`);
    return actual;
  });
}

export const ANY_INSTANT = matchPredicate('an ISO 8601 instant', (text) => new Date(text).toISOString() === text);

/** The opaque id of the object that `type` and `identity` identify in the model. */
export class ExpectedId {
  type: string;
  identity: string;

  constructor(type: string, ...identity: unknown[]) {
    this.type = type;
    this.identity = toCanonicalJson([type, ...identity]);
  }
}

/** The opaque cursor whose next page starts at `offset`. */
export class ExpectedCursor {
  offset: number;

  constructor(offset: number) {
    this.offset = offset;
  }
}

/** Serializes with sorted object keys, so that equal JSON values give equal strings. */
export function toCanonicalJson(value: unknown) {
  return JSON.stringify(value, (_, part) =>
    isJsonObject(part)
      ? Object.fromEntries(Object.entries(part).sort(([left], [right]) => (left < right ? -1 : 1)))
      : part,
  );
}

/** Returns the view of a connection. In the model, `after` is an offset. */
export function paginate(items: readonly any[], { first, after = 0 }: any, createView = (item): unknown => item) {
  const pageItems = items.slice(after, after + first);
  const getCursor = (index) => (pageItems.length > 0 ? new ExpectedCursor(after + index + 1) : null);
  return {
    totalCount: items.length,
    nodes: () => pageItems.map(createView),
    edges: () => pageItems.map((item, index) => ({ cursor: getCursor(index), node: createView(item) })),
    pageInfo: {
      hasNextPage: after + first < items.length,
      hasPreviousPage: after > 0,
      startCursor: getCursor(0),
      endCursor: getCursor(pageItems.length - 1),
    },
  };
}
