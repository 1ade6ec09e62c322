import { expect } from '@jest/globals';
import { sendRequest, toJsonLines } from '../http/support.ts';
import { createCorpusClient, buildDocument, createTestCorpus } from '../model/client.ts';
import type { TestServer } from '../support/server.ts';

export const PETS = [
  buildDocument('a', 'cat', 'pet'),
  buildDocument('b', 'dog', 'pet'),
  buildDocument('c', 'wolf', 'wild'),
];

export const expectedError = (code: string, message: RegExp) => ({ code, message: expect.stringMatching(message) });

export const getCorpusPath = (name: string, suffix = '') => `/corpora/${encodeURIComponent(name)}${suffix}`;

/** Returns the records of the export of the corpus `name`. */
export async function exportCorpus(server: TestServer, name: string, search = '') {
  const { body } = await sendRequest(server, 'GET', getCorpusPath(name, `/export${search}`));
  return body
    .trimEnd()
    .split('\n')
    .map((line) => JSON.parse(line));
}

/** Creates a corpus, and returns a client for its GraphQL fields and its streaming routes. */
export async function createCorpus(server: TestServer, documents: object[]) {
  const { name } = await createTestCorpus(server, documents);
  const createClient = (corpus: string) => ({
    ...createCorpusClient(server, corpus),
    export: () => exportCorpus(server, corpus),
    post: (route: string, lines: object[]) =>
      sendRequest(server, 'POST', getCorpusPath(corpus, `/${route}`), toJsonLines(lines)),
  });
  let copyCount = 0;
  const copy = async () => {
    const copyName = `${name}-copy${copyCount++}`;
    await sendRequest(server, 'PUT', getCorpusPath(copyName), toJsonLines(await exportCorpus(server, name)));
    return createClient(copyName);
  };
  return { ...createClient(name), copy };
}
