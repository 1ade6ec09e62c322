import { once } from 'node:events';
import { request as httpRequest } from 'node:http';
import { text } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import { expect } from '@jest/globals';
import type { TestServer } from '../support/server.ts';

export const JSON_TYPE = { 'content-type': 'application/json' };

/** Starts a request whose body the caller writes. Unlike `fetch`, it sends only `headers`. */
export function startRequest(server: TestServer, method: string, path: string, headers = {}) {
  const request = httpRequest(server.url, { method, path, headers, agent: false });
  const response = once(request, 'response').then(async ([incoming]) => {
    const body = await text(incoming);
    const json = /^application\/(.*\+)?json/.test(incoming.headers['content-type']) && body ? JSON.parse(body) : {};
    const { message, extensions } = json.errors?.[0] ?? {};
    return { status: incoming.statusCode, headers: incoming.headers, body, json, message, code: extensions?.code };
  });
  request.on('error', () => {});
  response.catch(() => {});
  return { request, response };
}

export function sendRequest(server: TestServer, method: string, path: string, body?: string | Buffer, headers = {}) {
  const { request, response } = startRequest(server, method, path, { connection: 'keep-alive', ...headers });
  request.end(body);
  return response.finally(() => request.destroy());
}

export function sendQuery(server: TestServer, query: string, variables?: object) {
  return sendRequest(server, 'POST', '/graphql', JSON.stringify({ query, variables }), JSON_TYPE);
}

/** Joins `createPart(0)` to `createPart(count - 1)` with spaces. */
export function repeatText(count: number, createPart: (index: number) => string) {
  return Array.from({ length: count }, (_, index) => createPart(index)).join(' ');
}

export function toJsonLines(values: readonly unknown[]) {
  return values.map((value) => `${JSON.stringify(value)}\n`).join('');
}

export async function uploadDocuments(server: TestServer, corpus: string, documents: readonly object[], search = '') {
  const { status, body, json } = await sendRequest(
    server,
    'POST',
    `/corpora/${corpus}/documents${search}`,
    toJsonLines(documents),
  );
  if (status !== 200) throw new Error(`${status}: ${body}`);
  return json;
}

/** Stores the runs r0, r1 and so on. `documents` has one entry for each document of the corpus, in corpus order. */
export async function uploadRuns(
  server: TestServer,
  corpus: string,
  runCount: number,
  documents: readonly unknown[],
  getCluster,
) {
  const groupings = Array.from({ length: runCount }, (_, run) => ({ kind: 'run', name: `r${run}` }));
  const rows = documents.map((_, index) => ({ groups: groupings.map((_grouping, run) => getCluster(index, run)) }));
  const { status, body } = await sendRequest(
    server,
    'POST',
    `/corpora/${corpus}/groupings`,
    toJsonLines([{ groupings }, ...rows]),
  );
  if (status !== 200) throw new Error(`${status}: ${body}`);
}

/** Returns `count` documents of `length` words from a vocabulary of 3,001, with three labels, numbered from `firstIndex`. */
export function generateDocuments(count: number, length: number, firstIndex = 0) {
  return Array.from({ length: count }, (_, i) => firstIndex + i).map((n) => ({
    key: `d${n}`,
    text: Array.from({ length }, (_, i) => `w${(n * 37 + i * (1 + (n % 5))) % 3001}`).join(' '),
    labels: { label: `c${n % 3}` },
    metadata: { n },
  }));
}

export async function getPrometheusMetric(server: TestServer, name: string) {
  const { body } = await sendRequest(server, 'GET', '/metrics');
  return Number(new RegExp(`^${name} (.*)$`, 'm').exec(body)![1]);
}

/** The statements of PostgreSQL and the counts of DuckDB, so that a bound holds for either count engine. */
export async function getStatementCount(server: TestServer) {
  const names = ['corpuscope_sql_statements_total', 'corpuscope_duckdb_counts_total'];
  const [postgresCount, duckDbCount] = await Promise.all(names.map((name) => getPrometheusMetric(server, name)));
  return postgresCount + duckDbCount;
}

/** Retries `check` until it does not throw, for at most a minute. */
export async function waitUntil<T>(check: () => T | Promise<T>) {
  for (const deadline = Date.now() + 60_000; ; await sleep(50)) {
    try {
      return await check();
    } catch (error) {
      if (Date.now() > deadline) throw error;
    }
  }
}

/** The server buffers its log. Resolves once `server.log` has every record that was written before this call. */
export async function waitForLogFlush(server: TestServer) {
  const id = crypto.randomUUID();
  await sendRequest(server, 'GET', '/healthz', undefined, { 'x-request-id': id });
  await waitUntil(() => expect(server.log).toContain(id));
}

export function readLog(server: TestServer) {
  return server.log
    .split('\n')
    .slice(0, -1)
    .filter((line) => line.startsWith('{"level"'))
    .map((line) => JSON.parse(line));
}
