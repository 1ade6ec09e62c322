// Request bodies, as JSON or as JSON Lines.
import { isUtf8 } from 'node:buffer';
import type { IncomingMessage } from 'node:http';
import { runWithLineNumber, createBadInputError, quoteText, UserError, attachLineNumber } from '../common/errors.ts';
import { enforceLimit, createLimitError, LIMITS, type Limits } from '../common/limits.ts';
import { parseJsonLosslessly, type NumberParser } from '../common/lossless-json.ts';
import { decompressGzip } from '../common/decompression.ts';

export interface Line {
  readonly value: unknown;
  /** The 1-based line number. */
  readonly line: number;
  readonly byteLength: number;
}

const NEWLINE = 0x0a;

export async function readJson(request: IncomingMessage, limits: Limits): Promise<unknown> {
  const subject = "The request's size in bytes";
  const contentLength = Number(request.headers['content-length'] ?? 0);
  enforceLimit(limits, 'requestBytes', contentLength, subject);
  // A small body arrives with its headers and is buffered by the next microtask. It then needs no iterator or timer.
  await Promise.resolve();
  if (contentLength > 0 && request.readableLength === contentLength && !request.headers['content-encoding'])
    return parseJson(request.read() as Buffer);

  const chunks: Buffer[] = [];
  let size = 0;
  for await (const chunk of readChunks(request, limits)) {
    if ((size += chunk.length) > limits.requestBytes) throw createLimitError(limits, 'requestBytes', subject);
    chunks.push(chunk);
  }
  return parseJson(chunks.length === 1 ? chunks[0] : Buffer.concat(chunks));
}

/** Yields the complete lines of each received chunk as one batch. Blank lines are skipped. */
export async function* readJsonLines(
  request: IncomingMessage,
  limits: Limits,
  parseNumber?: NumberParser,
): AsyncGenerator<Line[]> {
  let pending: Buffer[] = [];
  let pendingSize = 0;
  let line = 0;
  const checkLength = (bytes: number): void => {
    if (bytes > limits.requestBytes) throw createLimitError(limits, 'requestBytes', "A line's size in bytes");
  };
  const parseLines = (bytes: Buffer): Line[] => {
    const lines: Line[] = [];
    for (let start = 0, end; start < bytes.length; start = end + 1) {
      end = bytes.indexOf(NEWLINE, start);
      if (end < 0) end = bytes.length;
      line++;
      if (end === start) continue;
      try {
        checkLength(end - start);
        const value = parseJson(bytes.subarray(start, end), parseNumber);
        if (value !== undefined) lines.push({ value, line, byteLength: end - start });
      } catch (error) {
        throw attachLineNumber(error, line);
      }
    }
    return lines;
  };

  for await (const chunk of readChunks(request, limits)) {
    const end = chunk.lastIndexOf(NEWLINE) + 1;
    if (end > 0) {
      yield parseLines(Buffer.concat([...pending, chunk.subarray(0, end)]));
      pending = [];
      pendingSize = 0;
    }
    pending.push(chunk.subarray(end));
    pendingSize += chunk.length - end;
    runWithLineNumber({ line: line + 1 }, () => checkLength(pendingSize));
  }
  yield parseLines(Buffer.concat(pending));
}

export function hasField({ value }: Line, field: string): boolean {
  return typeof value === 'object' && value !== null && field in value;
}

/** Returns undefined if `bytes` is only white space. */
function parseJson(bytes: Buffer, parseNumber?: NumberParser): unknown {
  if (!isUtf8(bytes)) throw createBadInputError('The body is not valid UTF-8.');
  // `trim` also removes a byte order mark.
  const text = bytes.toString().trim();
  if (text === '') return undefined;
  try {
    return parseJsonLosslessly(text, parseNumber);
  } catch (error) {
    throw error instanceof SyntaxError ? createBadInputError(`The body is not valid JSON: ${error.message}.`) : error;
  }
}

export function readChunks(request: IncomingMessage, limits: Limits): AsyncGenerator<Buffer> {
  const encoding = request.headers['content-encoding']?.toLowerCase() ?? 'identity';
  if (encoding === 'identity') return receiveChunks(request, limits);
  if (encoding === 'gzip') return decompressChunks(receiveChunks(request, limits), limits);
  throw createBadInputError(`Expected Content-Encoding to be gzip or absent, but got ${quoteText(encoding)}.`);
}

async function* decompressChunks(compressed: AsyncIterable<Buffer>, limits: Limits): AsyncGenerator<Buffer> {
  try {
    yield* decompressGzip('the body', compressed, limits);
  } catch (error) {
    throw error instanceof UserError
      ? error
      : createBadInputError(`The request body is truncated or invalid gzip: ${(error as Error).message}.`);
  }
}

/** If the consumer stops early, the connection stays open, so that an error response can be sent. */
async function* receiveChunks(request: IncomingMessage, limits: Limits): AsyncGenerator<Buffer> {
  let isWaiting = true;
  const timer = setTimeout(() => {
    const message = `No request data was received for ${limits.stalledMs} ms (${LIMITS.stalledMs.setting}).`;
    // Destroying the request would close the connection before the error response is sent.
    if (isWaiting) request.emit('error', new UserError('TIMEOUT', message));
  }, limits.stalledMs).unref();
  try {
    for await (const chunk of request.iterator({ destroyOnReturn: false })) {
      isWaiting = false;
      yield chunk;
      isWaiting = true;
      timer.refresh();
    }
  } catch (error) {
    throw error instanceof UserError
      ? error
      : createBadInputError('The connection closed before the end of the request body.');
  } finally {
    clearTimeout(timer);
    request.resume();
  }
}
