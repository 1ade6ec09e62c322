// The top of the whole vocabulary. scikit-learn's `chi2` ignores the documents that lack a term, so NumPy checks Corpuscope's.
import type { Ranking } from '../peers/opensearch-terms.ts';
import { Python } from '../peers/python.ts';
import { measureTime } from '../support/measure.ts';
import { queryCorpus, importCorpus, runMutation, runCli, type Server } from '../support/server.ts';
import type { Job } from './job.ts';
import { isRankingEqual } from './equality.ts';
import { type Fixture, TEXTS } from './fixture.ts';

const SIZE = 100;
const FIELDS = { CHI2_MAX: 'chi2Max', INFORMATION_GAIN: 'informationGain' };
const unchecked = 'another formula';

/** Here scikit-learn splits the text itself, so the outputs differ for a script without spaces. */
export async function* createImportJobs(fixture: Fixture): AsyncGenerator<Job<Ranking>> {
  const { server, corpus } = fixture;
  await fixture.getPython();
  await using python = new Python();
  const call = ['terms.rank_sklearn_file_to_chi2', corpus.path, corpus.scheme, SIZE] as const;
  let imports = 0;

  const importAndRank = (load: (name: string) => Promise<unknown>): Omit<Job<Ranking>, 'title' | 'peers'> => ({
    prepare: async () => imports && runMutation(server, 'deleteCorpus', { name: `import-${imports}` }),
    measure: () =>
      measureTime(async () => {
        await load(`import-${++imports}`);
        return rankTerms(server, `import-${imports}`, 'CHI2_MAX', SIZE);
      }),
    writes: true,
    isEqual: isRankingEqual,
    reference: async () => (await python.call<Ranking>('terms.rank_numpy_chi2', SIZE)).output,
  });
  const loaded = { name: 'scikit-learn', unchecked, measure: () => python.call<Ranking>(...call) };
  const started = {
    name: 'scikit-learn, start-up included',
    unchecked,
    async measure() {
      await using script = new Python();
      return await measureTime(async () => (await script.call<Ranking>(...call)).output);
    },
  };

  yield {
    title: 'From the file to its top 100 terms by χ², durably stored',
    ...importAndRank((name) => importCorpus(server, name, corpus)),
    peers: [loaded],
  };
  yield {
    title: 'The same through `corpuscope import`, start-up included',
    ...importAndRank((name) => runCli(server, 'import', name, corpus.path, '--url', server.url)),
    peers: [
      { ...loaded, target: 2 },
      started,
      {
        name: 'Polars, storing nothing',
        unchecked: 'its own tokens',
        measure: () => python.call<Ranking>('polars_terms.rank_file_to_chi2', corpus.path, corpus.scheme, SIZE),
      },
    ],
  };
}

export async function* createTopTermJobs(fixture: Fixture): AsyncGenerator<Job<Ranking>> {
  const python = await fixture.getMatrixPython();
  yield {
    title: 'Top 100 terms by χ², cached counts',
    measure: (round) => measureTime(() => rankTerms(fixture.server, TEXTS, 'CHI2_MAX', SIZE + round)),
    peers: [
      {
        name: 'scikit-learn',
        target: 5,
        unchecked,
        measure: (round) => python.call('terms.rank_sklearn_chi2', SIZE + round),
      },
      { name: 'NumPy', measure: (round) => python.call('terms.rank_numpy_chi2', SIZE + round) },
    ],
    isEqual: isRankingEqual,
  };
  yield {
    title: 'Top 100 terms by information gain, cached counts',
    measure: (round) => measureTime(() => rankTerms(fixture.server, TEXTS, 'INFORMATION_GAIN', SIZE + round)),
    peers: [
      { name: 'NumPy', target: 5, measure: (round) => python.call('terms.rank_numpy_information_gain', SIZE + round) },
    ],
    isEqual: isRankingEqual,
  };
}

async function rankTerms(server: Server, corpus: string, metric: keyof typeof FIELDS, size: number): Promise<Ranking> {
  const fields = `terms(orderBy: { metric: ${metric} }, first: $size) { nodes { text score: ${FIELDS[metric]} } }`;
  const { terms } = await queryCorpus<{ terms: { nodes: { text: string; score: number }[] } }>(server, corpus, fields, {
    size,
  });
  return terms.nodes.map(({ text, score }) => [text, score]);
}
