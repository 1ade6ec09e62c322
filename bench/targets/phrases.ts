// Keywords and phrases read texts. Each may take twice as long as Corpuscope's top terms of the same clusters.
import { type Measurement, measureTime } from '../support/measure.ts';
import { importCorpus, queryCorpus, runMutation, storeGroupings, toLiteral } from '../support/server.ts';
import { createNoisyCopy } from '../support/synthetic.ts';
import type { Fixture } from './fixture.ts';
import type { Job } from './job.ts';

/** The jobs write documents, so they use a copy of the corpus. */
const CORPUS_NAME = 'phrases';
const CLUSTER_COUNT = 40;
/** Both words of a timed phrase are in at most this fraction of the documents, which excludes function words. */
const MAX_DOCUMENT_RATIO = 0.1;

interface TermsOutput {
  terms: { nodes: { text: string; related: { term: { text: string } }[] }[] };
}

export async function* createPhraseJobs(fixture: Fixture): AsyncGenerator<Job> {
  const { server, corpus } = fixture;
  await importCorpus(server, CORPUS_NAME, corpus);
  const groups = fixture.findRun(CLUSTER_COUNT) ?? createNoisyCopy(corpus.labels, CLUSTER_COUNT, 0);
  const query = (fields: string): Promise<Measurement> => measureTime(() => queryCorpus(server, CORPUS_NAME, fields));
  let runCount = 0;
  const queryClusters = (side: string, fields: string): Promise<Measurement> =>
    query(`run(name: "${side}-${runCount}") { groups { nodes { name ${fields} } } }`);

  const commonFields = {
    /** Each side gets a new run. A write to the documents discards the cached keywords and phrases. */
    async prepare() {
      runCount++;
      await server.graphql(
        `mutation { addDocuments(corpus: "${CORPUS_NAME}", documents: [{ key: "temporary", text: "" }]) { __typename } }`,
      );
      await runMutation(server, 'deleteDocuments', { corpus: CORPUS_NAME, keys: ['temporary'] }, '{ __typename }');
      const names = ['text', 'terms'].map((side) => `${side}-${runCount}`);
      await storeGroupings(
        server,
        CORPUS_NAME,
        names.map((name) => ({ kind: 'run', name, groups })),
      );
    },
    peers: [
      {
        name: 'Our `terms` of those clusters',
        target: 0.5,
        measure: () => queryClusters('terms', 'terms { nodes { term { text } logLikelihoodRatio } }'),
      },
    ],
  };
  yield {
    ...commonFields,
    title: `Keywords of ${new Set(groups).size} clusters, new counts`,
    measure: () => queryClusters('text', 'keywords'),
  };

  const phrases = await listCollocations(fixture);
  yield {
    ...commonFields,
    title: 'χ² of a first two-word phrase by cluster',
    measure: (round) =>
      query(
        `term(text: ${toLiteral(phrases[round % phrases.length])}, by: "text-${runCount}") { documentFrequency chi2Max }`,
      ),
  };
}

/** Pairs each of the best features with the term that it co-occurs with most, so that many texts must be read. */
async function listCollocations({ server }: Fixture): Promise<string[]> {
  const filter = `filter: { maxDocumentRatio: ${MAX_DOCUMENT_RATIO} }`;
  const fields = `terms(${filter}) { nodes { text related(${filter}, first: 1) { term { text } } } }`;
  const { terms } = await queryCorpus<TermsOutput>(server, CORPUS_NAME, fields);
  return terms.nodes.flatMap(({ text, related }) => related.map(({ term }) => `${text} ${term.text}`));
}
