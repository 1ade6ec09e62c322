import type { Corpus } from '../support/corpus.ts';
import { createRange } from '../support/measure.ts';
import { queryCorpus, toLiteral, runMutation, type Server } from '../support/server.ts';
import { pickRandom, createRandom } from '../support/synthetic.ts';

/** The corpus that the clients share, and names in it for their queries. */
export interface LoadFixture {
  server: Server;
  name: string;
  corpus: Corpus;
  terms: string[];
  runs: string[];
}

export interface Operation {
  name: string;
  send: () => Promise<unknown>;
}

const WRITE_FRACTION = 0.1;
const RUN_SIZE = 1000;

/** One client's infinite, seeded sequence of operations. It deletes what it adds, so the corpus keeps its size. */
export function* generateOperations(
  { server, name, corpus, terms, runs }: LoadFixture,
  client: number,
): Generator<Operation> {
  const random = createRandom(client);
  const pickLiteral = (items: string[]): string => toLiteral(pickRandom(items, random));
  const sendQuery = (fields: string): Promise<unknown> => queryCorpus(server, name, fields);
  const sendMutation = (field: string, values: object, selection?: string): Promise<void> =>
    runMutation(server, field, { corpus: name, ...values }, selection);

  const reads: Record<string, () => Promise<unknown>> = {
    term: () => sendQuery(`term(text: ${pickLiteral(terms)}) { chi2Max informationGain }`),
    terms: () => sendQuery('terms { nodes { text chi2Max } }'),
    'Group.terms': () =>
      sendQuery(`labelScheme { group(name: ${pickLiteral(corpus.labelNames)}) { terms { nodes { chi2 } } } }`),
    'Term.documents': () =>
      sendQuery(`term(text: ${pickLiteral(terms)}) { documents(first: 5) { nodes { snippet } } }`),
    document: () => sendQuery(`document(key: ${pickLiteral(corpus.keys)}) { text groups { name } }`),
    vMeasure: () => sendQuery(`run(name: ${pickLiteral(runs)}) { vMeasure(beta: ${2 * random()}) }`),
    leaderboard: () => sendQuery('leaderboard { nodes { score run { name } } }'),
  };

  const clientName = `client-${client}`;
  const pickLabel = (): string => pickRandom(corpus.labelNames, random);
  const runKeys = corpus.keys.slice(0, RUN_SIZE);
  const writes: Record<string, () => Promise<unknown>> = {
    addDocuments() {
      const text = toLiteral(
        createRange(100)
          .map(() => pickRandom(terms, random))
          .join(' '),
      );
      const document = `{ key: "${clientName}", text: ${text}, labels: [{ names: [${toLiteral(pickLabel())}] }] }`;
      return server.graphql(`mutation { addDocuments(corpus: "${name}", documents: [${document}]) { added } }`);
    },
    setLabels: () =>
      sendMutation(
        'setLabels',
        { scheme: corpus.scheme, keys: [pickRandom(corpus.keys, random)], labels: [[pickLabel()]] },
        '{ id }',
      ),
    createRun: () =>
      sendMutation('createRun', { name: clientName, keys: runKeys, clusters: runKeys.map(pickLabel) }, '{ id }'),
    deleteDocuments: () => sendMutation('deleteDocuments', { keys: [clientName] }, '{ deleted }'),
    deleteRun: () => sendMutation('deleteRun', { name: clientName }),
  };

  for (;;) {
    for (const [name, send] of Object.entries(writes)) {
      while (random() > WRITE_FRACTION) {
        const [name, send] = pickRandom(Object.entries(reads), random);
        yield { name, send };
      }
      yield { name, send };
    }
  }
}
