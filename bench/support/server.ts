// Corpuscope as its users reach it: a real process on a temporary database, over HTTP or through the command line.
import { execFile } from 'node:child_process';
import { once } from 'node:events';
import { createReadStream } from 'node:fs';
import { request as sendRequest } from 'node:http';
import { createInterface } from 'node:readline';
import { Readable } from 'node:stream';
import { text as readText } from 'node:stream/consumers';
import { pipeline } from 'node:stream/promises';
import { promisify } from 'node:util';
import { type ServerOptions, startServer, type TestServer } from '../../test/support/server.ts';
import { type Corpus, encodeJsonLines } from './corpus.ts';
import { sendJson } from './http.ts';
import { createTemporaryDirectory } from './temporary-files.ts';

export type Server = TestServer;

/** A label scheme or a run, with a group for every document in corpus order. */
export interface Grouping {
  kind: 'run' | 'labels';
  name: string;
  groups: Int32Array;
  mode?: 'replace';
  algorithm?: string;
  params?: object;
  tags?: string[];
}

/** It contains no `.env`. */
const workingDirectory = createTemporaryDirectory();
const servers: Server[] = [];

// An interrupted benchmark would otherwise leave gigabytes behind.
for (const signal of ['SIGINT', 'SIGTERM'] as const) {
  process.on(signal, () => {
    void Promise.allSettled(servers.map((server) => server.close())).then(() => process.exit(1));
  });
}

/** Started twice: the first start creates the database, and its memory is not representative. */
export async function openServer(options: ServerOptions = {}): Promise<Server & AsyncDisposable> {
  const server = await startServer({
    ...options,
    env: { LOG_LEVEL: 'warn', COUNT_ENGINE: process.env.TEST_COUNT_ENGINE ?? '', ...options.env },
  });
  servers.push(server);
  server.request = async (query, variables) =>
    JSON.parse((await sendJson(`${server.url}/graphql`, 'POST', JSON.stringify({ query, variables }))).text);
  await server.stop();
  await server.start();
  return Object.assign(server, { [Symbol.asyncDispose]: () => server.close() });
}

/** Sends `{ corpus(name) { fields } }` and returns the `corpus` object. */
export async function queryCorpus<Output>(
  server: Server,
  corpus: string,
  fields: string,
  variables: Record<string, string | number> = {},
): Promise<Output> {
  const allVariables = { corpus, ...variables };
  const declarations = Object.entries(allVariables).map(
    ([name, value]) => `$${name}: ${typeof value === 'number' ? 'Int' : 'String'}!`,
  );
  return (
    await server.graphql(`query (${declarations.join(', ')}) { corpus(name: $corpus) { ${fields} } }`, allVariables)
  ).corpus;
}

/** Calls a mutation whose arguments are strings, numbers or lists of them. */
export async function runMutation(server: Server, name: string, values: object, selection = ''): Promise<void> {
  const list = Object.entries(values).map(([key, value]) => `${key}: ${toLiteral(value)}`);
  await server.graphql(`mutation { ${name}(${list.join(', ')}) ${selection} }`);
}

/** JSON strings, numbers and lists are valid GraphQL literals. */
export function toLiteral(value: unknown): string {
  return JSON.stringify(value);
}

/** Sends the gzipped file as it is. */
export async function importCorpus(server: Server, name: string, { path }: Corpus): Promise<void> {
  await postBody(server, `${name}/documents`, createReadStream(path, { highWaterMark: 2 ** 20 }), {
    'content-encoding': 'gzip',
  });
}

export async function storeGroupings(server: Server, corpus: string, groupings: Grouping[]): Promise<void> {
  function* generateLines(): Generator<object> {
    yield { groupings: groupings.map((grouping) => ({ ...grouping, groups: undefined })) };
    for (const i of groupings[0].groups.keys()) yield { groups: groupings.map(({ groups }) => String(groups[i])) };
  }
  await postBody(server, `${corpus}/groupings`, Readable.from(encodeJsonLines(generateLines())));
}

/** Each document's distinct terms, in corpus order. */
export async function* readTerms(server: Server, corpus: string): AsyncGenerator<string[]> {
  const response = await assertResponseOk(await fetch(`${server.url}/corpora/${corpus}/export?tokens=true`));
  using resources = new DisposableStack();
  const body = resources.adopt(Readable.fromWeb(response.body!), (stream) => stream.destroy());
  for await (const line of createInterface(body)) {
    const { tokens }: { tokens?: string[] } = JSON.parse(line);
    if (tokens) yield [...new Set(tokens)];
  }
}

/** Runs a command, which finds the server or its database as a user's would, and returns its standard output. */
export async function runCli(server: Server, ...args: string[]): Promise<string> {
  const options = { cwd: workingDirectory, env: server.env, maxBuffer: Infinity };
  return (await promisify(execFile)(process.execPath, [server.bin, ...args], options)).stdout;
}

/** `fetch` would give up after five minutes without a response. */
async function postBody(server: Server, route: string, body: Readable, headers = {}): Promise<void> {
  const options = { method: 'POST', headers: { 'content-type': 'application/x-ndjson', ...headers } };
  const request = sendRequest(`${server.url}/corpora/${route}`, options);
  const [[response]] = await Promise.all([once(request, 'response'), pipeline(body, request)]);
  const output = await readText(response);
  if (response.statusCode >= 300) throw new Error(`${response.statusCode} from ${route}: ${output}`);
}

async function assertResponseOk(response: Response): Promise<Response> {
  if (!response.ok) throw new Error(`${response.status} from ${response.url}: ${await response.text()}`);
  return response;
}
