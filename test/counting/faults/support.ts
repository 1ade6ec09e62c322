import { globSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from '@jest/globals';
import { readLog, type generateDocuments } from '../../http/support.ts';
import type { TestServer } from '../../support/server.ts';

export type Documents = ReturnType<typeof generateDocuments>;

export const DUCKDB = { COUNT_ENGINE: 'duckdb', LOG_LEVEL: 'info' };

/** Lists the database files of the copies, or with `suffix` their write-ahead logs too. */
export function listCopyFiles({ env }: TestServer, suffix = '') {
  return globSync(join(env.DATABASE_URL ? env.CACHE_DIR : env.DATA_DIR, `counts*/*/*.duckdb${suffix}`));
}

export function listCopyMessages(server: TestServer) {
  return readLog(server)
    .map(({ msg }) => msg)
    .filter((message) => message?.includes('DuckDB'));
}

let queryCount = 0;

/** Compares terms × labels with a count of `documents`. A new filter that matches everything bypasses the cache. */
export async function expectTermCounts(server: TestServer, corpus: string, documents: Documents) {
  const data = await server.graphql(
    `query ($corpus: String!, $where: DocumentFilter) { corpus(name: $corpus) {
      terms(by: "label", where: $where, first: 5000) { nodes { text distribution { shares { group { name } count } } } } } }`,
    { corpus, where: { metadata: { field: 'n', atLeast: -++queryCount } } },
  );
  const expected = {};
  for (const { text, labels } of documents) {
    for (const word of new Set(text.split(' '))) {
      expected[`${word} in ${labels.label}`] = (expected[`${word} in ${labels.label}`] ?? 0) + 1;
    }
  }
  const actual = data.corpus.terms.nodes.flatMap(({ text, distribution }) =>
    distribution.shares.map(({ group, count }) => [`${text} in ${group.name}`, count]),
  );
  expect(Object.fromEntries(actual)).toEqual(expected);
}
