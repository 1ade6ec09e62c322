import { destination, pino, stdTimeFunctions, type Logger } from 'pino';
import { currentRequest } from '../common/current-request.ts';

/**
 * Logs JSON lines to standard error, in batches, with the process's warnings, which Node would print as plain text.
 * Write errors are ignored, so that they cannot stop the server.
 */
export function createLog(level: string): Logger {
  const stream = destination({ dest: 2, sync: false, minLength: 4096, maxLength: 2 ** 24, periodicFlush: 250 });
  stream.on('error', () => {});
  const formatters = { level: (label: string): object => ({ level: label }) };
  const mixin = (): object => ({ id: currentRequest.getStore()?.id });
  const log = pino(
    { level, base: null, timestamp: stdTimeFunctions.isoTime, formatters, mixin, serializers: { err: serializeError } },
    stream,
  );
  process.removeAllListeners('warning').on('warning', (warning) => log.warn({ err: warning }, 'process warning'));
  return log;
}

/** Omits all other properties, because those of a database error can contain row data. */
function serializeError(error: unknown): object {
  if (!(error instanceof Error)) return { message: String(error) };
  const { code } = error as NodeJS.ErrnoException;
  return { code, stack: error.stack, cause: error.cause === undefined ? undefined : serializeError(error.cause) };
}
