import { once } from 'node:events';
import type { ClientRequest, IncomingMessage, OutgoingHttpHeaders } from 'node:http';
import { text } from 'node:stream/consumers';
import { createBadInputError, type ErrorCode, quoteText, UserError } from '../common/errors.ts';
import type { Operation } from '../common/graphql-operation.ts';
import { stringifyJsonLosslessly } from '../common/lossless-json.ts';

interface ResponseError {
  message: string;
  extensions?: { code?: ErrorCode; line?: number };
}

interface GraphqlResponse<Data> {
  data?: Data | null;
  errors?: ResponseError[];
}

type Body = Iterable<string | Uint8Array> | AsyncIterable<string | Uint8Array>;

/** An error that the server returned. Its message names GraphQL arguments, not flags. */
export class ServerError extends UserError {
  constructor({ message, extensions }: ResponseError) {
    const advice = extensions?.code === 'UNAUTHENTICATED' ? ' Pass --token, or set CORPUSCOPE_TOKEN.' : '';
    super(extensions?.code ?? 'UNAVAILABLE', message + advice);
    this.line = extensions?.line;
  }
}

/** Returns the URL path of a corpus, or of one of its streaming routes. */
export function getCorpusPath(
  corpus: string,
  route?: 'documents' | 'groupings' | 'titles' | 'export' | 'keys',
): string {
  if (corpus === '') throw createBadInputError('Expected a corpus name, but got an empty string.');
  return `/corpora/${encodeURIComponent(corpus)}${route ? `/${route}` : ''}`;
}

/** An HTTP client for the API. It uses node:http, because `fetch` times out on a response after five minutes. */
export class Client {
  /** The server's base URL, without a trailing slash. */
  readonly url: string;
  readonly #token: string | undefined;

  constructor(url: string, token?: string) {
    const baseUrl = URL.parse(url);
    if (!baseUrl || !['http:', 'https:'].includes(baseUrl.protocol)) {
      throw createBadInputError(`Expected --url to be a URL such as http://127.0.0.1:4000, but got ${quoteText(url)}.`);
    }
    this.url = baseUrl.origin + baseUrl.pathname.replace(/(\/graphql)?\/?$/, '');
    this.#token = token;
  }

  /** Returns the complete GraphQL response, including any errors. */
  async request<Data>(query: string, variables?: unknown): Promise<GraphqlResponse<Data>> {
    const body = [stringifyJsonLosslessly({ query, variables })];
    return this.#readJson(await this.#send('POST', '/graphql', { 'content-type': 'application/json' }, body));
  }

  /** Returns the data of the GraphQL response, or throws its first error. */
  async graphql<Data, Variables = object>(
    operation: Operation<Data, Variables>,
    variables?: NoInfer<Variables>,
  ): Promise<Data> {
    const { data, errors } = await this.request<Data>(operation, variables);
    if (errors?.length) throw new ServerError(errors[0]);
    return data as Data;
  }

  /** Streams JSON Lines to `path`. If `body` throws, the request is aborted, so the server stores nothing. */
  async upload<Result>(method: 'POST' | 'PUT', path: string, body: Body): Promise<Result> {
    const response = await this.#send(method, path, { 'content-type': 'application/x-ndjson' }, body);
    await this.#assertSuccess(response);
    return this.#readJson(response);
  }

  /** Streams the response body of `path`. */
  async *download(path: string): AsyncGenerator<Buffer> {
    const response = await this.#send('GET', path, {}, []);
    await this.#assertSuccess(response);
    try {
      yield* response;
    } catch (error) {
      throw this.#createConnectionError(error);
    }
  }

  async #send(method: string, path: string, headers: OutgoingHttpHeaders, body: Body): Promise<IncomingMessage> {
    // Importing node:http as an ES module evaluates its WebSocket export, which loads all of undici.
    const transport = this.url.startsWith('https:')
      ? process.getBuiltinModule('node:https')
      : process.getBuiltinModule('node:http');
    const request = transport.request(this.url, {
      method,
      // The path is passed separately, because URL parsing would normalize a corpus called "..".
      path: new URL(this.url).pathname.replace(/\/$/, '') + path,
      agent: false,
      headers: {
        ...headers,
        // With "close", a server that rejects an upload early resets the connection, and its response can be lost.
        connection: 'keep-alive',
        ...(this.#token && { authorization: `Bearer ${this.#token}` }),
      },
    });
    const uploadController = new AbortController();
    try {
      return await new Promise<IncomingMessage>((resolve, reject) => {
        request.on('error', (error) => reject(this.#createConnectionError(error)));
        request.on('response', (response) => {
          response.on('close', () => request.destroy());
          resolve(response);
        });
        writeBody(request, body, uploadController.signal).catch((error: unknown) => {
          if (uploadController.signal.aborted) return;
          reject(error);
          request.destroy();
        });
      });
    } finally {
      uploadController.abort();
    }
  }

  async #assertSuccess(response: IncomingMessage): Promise<void> {
    if (response.statusCode! < 300) return;
    const { errors } = await this.#readJson<GraphqlResponse<never>>(response);
    throw errors?.length ? new ServerError(errors[0]) : this.#createProtocolError(response);
  }

  async #readJson<Result>(response: IncomingMessage): Promise<Result> {
    const body = await text(response).catch((error: unknown) => Promise.reject(this.#createConnectionError(error)));
    try {
      const result = JSON.parse(body);
      if (response.statusCode! < 300 || result.errors.length > 0) return result;
    } catch {}
    throw this.#createProtocolError(response);
  }

  #createProtocolError({ statusCode, statusMessage }: IncomingMessage): UserError {
    const status = `${statusCode} ${statusMessage}`;
    return new UserError('UNAVAILABLE', `Expected a Corpuscope server at ${this.url}, but got "${status}".`);
  }

  #createConnectionError(cause: unknown): UserError {
    const { code, message } = cause as NodeJS.ErrnoException;
    return new UserError('UNAVAILABLE', `The connection to ${this.url} failed: ${message || code}.`, { cause });
  }
}

/** Writes `body` with backpressure, and stops when `signal` aborts because the response has arrived. */
async function writeBody(request: ClientRequest, body: Body, signal: AbortSignal): Promise<void> {
  for await (const chunk of body) {
    if (signal.aborted) return;
    if (!request.write(chunk)) await once(request, 'drain', { signal });
  }
  request.end();
}
