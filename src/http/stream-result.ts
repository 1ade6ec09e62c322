import type { ServerResponse } from 'node:http';
import { pipeline } from 'node:stream/promises';
import { shouldYield, yieldToEventLoop } from '../services/runtime/scheduler.ts';

const CHUNK_CHARACTERS = 2 ** 16;

/** Writes `result` as JSON in chunks, so that serialisation neither blocks the event loop nor needs one large string. */
export async function streamResult(response: ServerResponse, result: object, signal: AbortSignal): Promise<void> {
  try {
    await pipeline(async function* () {
      for (const chunk of serializeInChunks(result)) {
        yield chunk;
        if (shouldYield()) await yieldToEventLoop(signal);
      }
    }, response);
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code !== 'ERR_STREAM_PREMATURE_CLOSE') throw error;
  }
}

function* serializeInChunks(result: object): Generator<string> {
  let chunk = '';
  function* serializeContainer(container: object): Generator<string> {
    const keys = Array.isArray(container) ? undefined : Object.keys(container);
    const values: unknown[] = Array.isArray(container) ? container : Object.values(container);
    let separator = '';
    chunk += keys ? '{' : '[';
    for (let index = 0; index < values.length; index++) {
      const value = values[index];
      if (keys && value === undefined) continue;
      chunk += keys ? `${separator}${JSON.stringify(keys[index])}:` : separator;
      separator = ',';
      if (isResultContainer(value)) yield* serializeContainer(value);
      else chunk += JSON.stringify(value);
      if (chunk.length < CHUNK_CHARACTERS) continue;
      yield chunk;
      chunk = '';
    }
    chunk += keys ? '}' : ']';
  }
  yield* serializeContainer(result);
  yield chunk;
}

/** graphql-js builds results from arrays and objects without a prototype. Any other object is an error or a JSON scalar. */
function isResultContainer(value: unknown): value is object {
  if (typeof value !== 'object' || value === null) return false;
  return Array.isArray(value) || (Object.getPrototypeOf(value) === null && !JSON.isRawJSON(value));
}
