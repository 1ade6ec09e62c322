import { Client, getCorpusPath } from '../../src/cli/client.ts';
import { toJsonLines } from '../files/support.ts';

/** Stores `documents`, and each of `runs` with the `clusters` that it lists in document order. */
export async function createCorpus(url, name, documents, runs = []) {
  const client = new Client(url);
  await client.upload('POST', getCorpusPath(name, 'documents'), [toJsonLines(documents)]);
  if (runs.length === 0) return;
  const header = { groupings: runs.map((run) => ({ ...run, kind: 'run', clusters: undefined })) };
  const rows = runs[0].clusters.map((_, index) => ({
    groups: runs.map(({ clusters }) => (clusters[index] === null ? null : String(clusters[index]))),
  }));
  await client.upload('POST', getCorpusPath(name, 'groupings'), [toJsonLines([header, ...rows])]);
}

export const PET_DOCUMENTS = [
  { key: 'a', text: '猫咪 fish', labels: { category: 'cat' }, metadata: { year: 2020 } },
  { key: 'b', text: '猫咪 milk', labels: { category: 'cat' }, metadata: { year: 2021, indoor: true } },
  { key: 'c', text: 'bone walk', labels: { category: 'dog' }, metadata: { year: 2021 } },
  { key: 'd', text: '=bone', labels: { category: 'dog' }, metadata: { year: 'n/a' } },
];

export const PET_RUNS = [
  { name: 'perfect', algorithm: 'kmeans', params: { k: 2 }, tags: ['best'], clusters: [0, 0, 1, 1] },
  { name: 'noisy', clusters: [0, -1, 0, null] },
];
