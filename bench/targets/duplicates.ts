// Every set of near-duplicates. MinHash is approximate, so a comparison of all pairs checks Corpuscope's.
import { isDeepStrictEqual } from 'node:util';
import { measureTime } from '../support/measure.ts';
import { queryCorpus } from '../support/server.ts';
import { type Fixture, TEXTS } from './fixture.ts';
import type { Job } from './job.ts';

const THRESHOLD = 0.8;
/** Lowering the threshold by this much changes no link, and bypasses the cache. */
const THRESHOLD_STEP = 1e-13;

interface Output {
  duplicates: { nodes: { documents: { nodes: { key: string }[] } }[] };
}

export async function* createDuplicateJobs(fixture: Fixture): AsyncGenerator<Job<number[][]>> {
  const python = await fixture.getMatrixPython();
  fixture.versions.push((await python.call<string>('duplicates.prepare_token_sets')).output);
  const expected = (await python.call<number[][]>('duplicates.find_with_all_pairs', THRESHOLD)).output;
  const indexByKey = new Map(fixture.corpus.keys.map((key, index) => [key, index]));
  let queryCount = 0;

  async function listSets(): Promise<number[][]> {
    const threshold = THRESHOLD - THRESHOLD_STEP * queryCount++;
    const fields = `duplicates(threshold: ${threshold}, first: ${expected.length + 1}) {
      nodes { documents(first: ${(expected.at(0)?.length ?? 0) + 1}) { nodes { key } } }
    }`;
    const { duplicates } = await queryCorpus<Output>(fixture.server, TEXTS, fields);
    return duplicates.nodes.map(({ documents }) => documents.nodes.map(({ key }) => indexByKey.get(key)!));
  }

  yield {
    title: `All sets of duplicates at ${THRESHOLD}, new`,
    measure: () => measureTime(listSets),
    peers: [
      {
        name: 'datasketch, 128 permutations, ready token sets',
        target: 8,
        unchecked: 'misses some pairs',
        async measure() {
          const measurement = await python.call<number[][]>('duplicates.find_with_minhash', THRESHOLD);
          console.error(`  datasketch: ${measurement.output.flat().length} of ${expected.flat().length} duplicates`);
          return measurement;
        },
      },
    ],
    reference: () => Promise.resolve(expected),
    isEqual: isDeepStrictEqual,
  };
}
