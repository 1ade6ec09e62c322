import { UserError } from '../common/errors.ts';

interface DriverError {
  readonly code?: string;
  readonly message?: string;
  readonly meta?: { readonly driverAdapterError?: { readonly cause?: { readonly originalCode?: string } } };
}

/** SQLSTATE classes of lost connections and shutdowns, Node's network codes, and Prisma's codes for the same. */
const UNREACHABLE_CODE = /^(08|57P|25P03|28|3D|53[023]|E(?!RR_)[A-Z_]+$|P10|P2024|P2028|P2037)/;
const UNREACHABLE_MESSAGE = /Connection terminated|connection error|not queryable|timeout (exceeded|expired)/i;
const TIMEOUT_SETTINGS = new Map([
  ['57014', 'statement_timeout'],
  ['25P04', 'transaction_timeout'],
  ['55P03', 'lock_timeout'],
]);

/** Rethrows an operational failure of the database as a `UserError`, and any other error unchanged. */
export function throwDatabaseError(error: unknown): never {
  if (error instanceof UserError) throw error;
  const { code: outerCode = '', message = '', meta } = error as DriverError;
  const code = meta?.driverAdapterError?.cause?.originalCode ?? String(outerCode);
  const createUnavailableError = (text: string): UserError => new UserError('UNAVAILABLE', text, { cause: error });

  if (code === '53100' || message.includes('No space left')) {
    throw createUnavailableError("The database's disk is full. Free some space, then retry.");
  }
  if (code.startsWith('58')) {
    throw createUnavailableError('The database could not read or write its files. Check whether its disk is full.');
  }
  if (code === '25006') throw createUnavailableError('The database is read-only, so it rejected the write.');
  if (code === '42P01') throw createIncompleteSchemaError(error);
  if (TIMEOUT_SETTINGS.has(code)) {
    const text = `The database cancelled a statement. Check its ${TIMEOUT_SETTINGS.get(code)} setting.`;
    throw new UserError('TIMEOUT', text, { cause: error });
  }
  if (code === '23505') {
    throw new UserError('CONFLICT', 'A concurrent request created a corpus with the same name.', { cause: error });
  }
  if (UNREACHABLE_CODE.test(code) || UNREACHABLE_MESSAGE.test(message)) {
    throw createUnavailableError('The database cannot be reached. Retry the request.');
  }
  throw error;
}

export function createIncompleteSchemaError(cause?: unknown): UserError {
  return new UserError(
    'UNAVAILABLE',
    'The database lacks a table or a primary key, as it does during a restore. Retry when the restore has finished.',
    { cause },
  );
}
