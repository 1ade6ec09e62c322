import { getSystemErrorMessage } from 'node:util';
import { createBadInputError, UserError } from '../common/errors.ts';

/** Converts a failed system call to a `UserError` that starts with `context`. Any other error is returned unchanged. */
export function toFileError(context: string, error: unknown): unknown {
  const { errno, syscall } = error as NodeJS.ErrnoException;
  return syscall && errno ? createBadInputError(`${context}: ${getSystemErrorMessage(errno)}.`) : error;
}

/**
 * Runs `decode`, and reports its failure as bad input, prefixed with `context`. Decoding libraries throw any type of
 * error on corrupt data, so `decode` must contain only the library call, or programming errors would be hidden.
 */
export async function runDecoder<Result>(context: string, decode: () => Result | Promise<Result>): Promise<Result> {
  try {
    return await decode();
  } catch (error) {
    if (error instanceof UserError) throw error;
    const message = `${context}: ${(error as Error).message.replace(/\.$/, '')}.`;
    throw new UserError('BAD_USER_INPUT', message, { cause: error });
  }
}
