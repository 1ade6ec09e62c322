// Applies the same writes to a server and to the model, and compares their responses to the same queries.
import { getInternalErrors, SEED } from '../faults/support.ts';
import { createQueryView } from '../reference/corpus-view.ts';
import { applyMutation } from '../reference/mutations.ts';
import type { State } from '../reference/state.ts';
import type { TestServer } from '../support/server.ts';
import { checkResponse, IdRegistry, isNode, MismatchError, type Request } from './check.ts';
import { buildMutation } from './client.ts';
import { InputGenerator } from './inputs.ts';
import { drawDocument, MUTATION_INPUTS } from './mutation-inputs.ts';
import { Random } from './random.ts';
import { buildMutationRequest, buildRandomQuery, drawUncoveredArgs } from './requests.ts';
import { COORDINATES, schema } from './schema.ts';

/** Each seed is a separate test. `MODEL_SEEDS` is a comma-separated list of integers. */
export const MODEL_SEEDS = process.env.MODEL_SEEDS?.split(',').map(Number) ?? [SEED];

/** Generated queries nest lists more deeply than the default limits allow. */
export const SERVER_OPTIONS = { env: { MAX_COST: String(Number.MAX_SAFE_INTEGER), MAX_DEPTH: '40' } };

/** Every mutation, with repeats to weight those that change counts. */
const MUTATIONS = Object.keys(MUTATION_INPUTS).concat(
  ['addDocuments', 'addDocuments', 'addDocuments', 'setLabels', 'setLabels', 'deleteDocuments', 'labelDocuments'],
  ['createRun', 'createRun', 'assignClusters', 'updateCorpus', 'updateGroup', 'updateGroup', 'setTitles'],
  ['revertGrouping', 'revertGrouping'],
);

/** The mutation to run to cover a type that queries alone cannot cover. */
const MUTATION_BY_TYPE = {
  Analyzer: 'updateCorpus',
  AnalyzerInput: 'updateCorpus',
  Tokenizer: 'updateCorpus',
  GroupingKind: 'copyGrouping',
  DocumentChanges: 'addDocuments',
  DocumentInput: 'addDocuments',
  DuplicatePolicy: 'addDocuments',
  LabelInput: 'addDocuments',
  CalendarInterval: 'deriveLabelScheme',
  MetadataSource: 'deriveLabelScheme',
  MetadataSourceInput: 'deriveLabelScheme',
};

const STORED_STATE_QUERY = `{ corpora { nodes {
  id name description termCount documentCount
  analyzer { tokenizer lowercase minLength stopWords stopWordLanguages stemmer maxNgram dictionary language stripHtml stripUrls stripPatterns }
  metadataFields { name type documentCount }
  documents(first: 100) { nodes { id key text metadata } }
  groupings {
    id name unassignedCount revision
    history(first: 2) { totalCount nodes { revision operation changedDocumentCount changedTitleCount } }
    groups { nodes { id name title isNoise documents(first: 100) { totalCount nodes { key } } } }
    ... on LabelScheme { isDefault isMultiLabel source { field interval timeZone width } }
    ... on ClusteringRun { algorithm params metrics tags notes isEdited }
  }
} } }`;

/** Reads every cell of the count tables that the server caches and updates incrementally. */
const COUNTS_QUERY = `query ($name: String!, $by: String) { corpus(name: $name) {
  terms(by: $by, first: 1000) { documentCount nodes { text occurrences distribution { shares { group { name } count } } } }
  groupings { compare(multiLabel: EXCLUDE) { coverage cohenKappa cells { nodes { reference { name } candidate { name } count } } } }
} }`;

/** Reads the cached results that are computed from those tables. */
const SCORES_QUERY = `query ($name: String!, $by: String!) { corpus(name: $name) {
  leaderboard(rankBy: { metric: CONSENSUS }) { nodes { run { name } score } }
  byQuality: leaderboard(rankBy: { metric: QUALITY }) { nodes { run { name } score separability isPartial } }
  similarity(score: { metric: PURITY }) { scores }
  runs { nodes { groups { nodes { counterpart(in: $by) { group { name } jaccardIndex similarity } } } } }
  grouping(name: $by) {
    likelihoodGain coherence separability quality
    mismatched: predictions(subset: MISMATCHED) { nodes { document { key } predictedGroup { name } margin } }
    unassigned: predictions(subset: UNASSIGNED) { nodes { document { key } predictedGroup { name } margin } }
    groups { nodes { representativeDocuments { key } nearestGroups { group { name } similarity } } }
  }
} }`;

/** Reads the fields that are null in a corpus as small as `populate` makes by default. */
const LARGE_CORPUS_QUERY = `query ($name: String!, $where: DocumentFilter, $noise: NoisePolicy) { corpus(name: $name) {
  leaderboard(rankBy: { metric: QUALITY }, where: $where, noise: $noise) { nodes { rank run { name } score separability isPartial } }
  settings(rankBy: { metric: QUALITY }, where: $where, noise: $noise) { meanScore meanSeparability isPartial }
  runs { nodes {
    predictions(subset: MISMATCHED, first: 100) { nodes { document { key } } }
    compare(where: $where, noise: $noise, multiLabel: EXCLUDE) {
      confidenceInterval(score: { metric: PURITY }, bootstrap: { confidence: 0.9, resamples: 10, seed: 1 }) {
        estimate standardError low high
      }
    }
    advantage(
      over: "large0", against: "label", score: { metric: V_MEASURE }, where: $where, noise: $noise, multiLabel: EXCLUDE
      bootstrap: { resamples: 10 }
    ) { documentCount pValue difference { estimate low high } }
  } }
} }`;

const CHANGES_QUERY = `query ($name: String!, $by: String!, $since: Int) { corpus(name: $name) {
  grouping(name: $by) { changes(since: $since, first: 100) { totalCount nodes { document { key } before after } } }
} }`;

export class ModelHarness {
  state: State = { corpora: [], serials: 0 };
  readonly random: Random;
  /** The mutations that have been rejected at least once. */
  readonly rejectedMutations = new Set<string>();
  #server: TestServer;
  /** The schema coordinates that have had a checked, non-null value. */
  #covered = new Set<string>();
  #ids = new IdRegistry();
  #previousQueries: Request[] = [];
  #writeLog: string[] = [];

  constructor(server: TestServer, seed: number) {
    this.#server = server;
    this.random = new Random(seed);
  }

  /** Generates inputs for the corpus under test, which is the oldest. */
  get inputs() {
    return new InputGenerator(this.random, this.state.corpora[0]);
  }

  listUncoveredCoordinates() {
    return COORDINATES.filter((coordinate) => !this.#covered.has(coordinate));
  }

  /** Resolves to the requests for the next pages. */
  async #checkRequest(request: Request, root: object) {
    const response = await this.#server.request(request.query, request.variables);
    try {
      const { covered, nextPages } = checkResponse(request, response, root, this.#ids);
      for (const coordinate of covered) this.#covered.add(coordinate);
      return nextPages;
    } catch (error) {
      if (!(error instanceof MismatchError)) throw error;
      const serverErrors = error.message.includes('INTERNAL_SERVER_ERROR') ? getInternalErrors(this.#server) : [];
      const lines = [
        error.message,
        'Last writes:',
        ...this.#writeLog.slice(-3),
        ...serverErrors.slice(-1).map(({ err }) => err.stack),
      ];
      throw new MismatchError(lines.join('\n'), { cause: error });
    }
  }

  #checkQuery(request: Request) {
    return this.#checkRequest(request, createQueryView(this.state, this.#ids));
  }

  /** Resolves to whether the write succeeded. A rejected write leaves the model unchanged. */
  async #checkMutation(request: Request, mutation: string) {
    const previousState = this.state;
    const resolveMutation = (args) => {
      this.#writeLog.push(`${mutation} ${JSON.stringify(args).slice(0, 2000)}`);
      const nextState = JSON.parse(JSON.stringify(previousState));
      const result = applyMutation(nextState, mutation, args);
      this.state = nextState;
      this.#ids.deleteScopedIds();
      return result;
    };
    await this.#checkRequest(request, { [mutation]: resolveMutation });
    return this.state !== previousState;
  }

  runMutation(mutation: string, args: object) {
    const { inputs } = this;
    const request = buildMutationRequest(inputs, mutation, { corpus: inputs.corpus.name, ...args }, this.#covered);
    return this.#checkMutation(request, mutation);
  }

  async #runRandomMutation(mutation: string) {
    const field = schema.getMutationType()!.getFields()[mutation];
    const args = drawUncoveredArgs('Mutation', field, () => MUTATION_INPUTS[mutation](this.inputs), this.#covered, 10);
    if (!(await this.runMutation(mutation, args))) this.rejectedMutations.add(mutation);
  }

  /** Deletes all corpora from the server and the model, and creates an empty corpus to test. */
  async reset() {
    const { corpora } = await this.#server.graphql('{ corpora { nodes { name } } }');
    for (const { name } of corpora.nodes)
      await this.#server.graphql('mutation ($name: String!) { deleteCorpus(name: $name) }', { name });
    this.state = { ...this.state, corpora: [] };
    await this.#checkMutation({ query: 'mutation { createCorpus(name: "news") { id } }' }, 'createCorpus');
  }

  /** Adds `documents`, some runs and a derived scheme. */
  async populate(documents: object[] = this.random.drawList(12, 30, () => drawDocument(this.inputs))) {
    await this.runMutation('addDocuments', { documents });
    for (const mutation of ['deriveLabelScheme', 'createRun', 'createRun', 'createRun', 'createRun', 'setTitles'])
      await this.#runRandomMutation(mutation);
  }

  /** Replaces the corpora with one whose tables are on both sides of the bounds for an interval, and checks it. */
  async checkLargeCorpus() {
    const { drawBoolean, drawInteger } = this.random;
    await this.reset();
    const keys = Array.from({ length: 110 }, (_, index) => `large${index}`);
    const documents = keys.map((key, index) => ({
      key,
      text: this.inputs.drawText(),
      labels: [{ names: [index % 3] }],
    }));
    await this.runMutation('addDocuments', { documents });
    for (const [index, clusterCount] of [3, 6, 16, 4].entries()) {
      const clusters = keys.map(() => (drawBoolean(index === 3 ? 0.4 : 0.02) ? null : drawInteger(-1, clusterCount)));
      await this.runMutation('createRun', { name: `large${index}`, clusters });
    }
    for (const noise of ['AS_CLUSTER', 'AS_SINGLETONS', 'EXCLUDE']) {
      const where = { keys: keys.slice(0, noise === 'AS_CLUSTER' ? undefined : drawInteger(60, 110)) };
      await this.#checkQuery({ query: LARGE_CORPUS_QUERY, variables: { name: 'news', where, noise } });
    }
  }

  /** Checks the stored state, some earlier queries whose results the server may have cached, and a new query. */
  async checkQueries() {
    const { drawBoolean, pick, sample } = this.random;
    const { name, groupings } = this.inputs.corpus;
    await this.#checkQuery({ query: STORED_STATE_QUERY });
    // These are skipped at random, so that a cached table can also be several revisions behind.
    if (drawBoolean(0.6))
      await this.#checkQuery({
        query: COUNTS_QUERY,
        variables: { name, by: pick([undefined, groupings.at(-1)?.name]) },
      });
    if (drawBoolean(0.6))
      await this.#checkQuery({
        query: SCORES_QUERY,
        variables: { name, by: groupings.at(pick([0, -1]))?.name ?? 'missing' },
      });
    for (const request of sample(this.#previousQueries.slice(-6), 2)) await this.#checkQuery(request);
    await this.#checkRandomQuery();
  }

  /** Checks a new query and some of its next pages. */
  async #checkRandomQuery() {
    const nodes = [...this.#ids].filter(([, id]) => isNode(id)).map(([id, { type }]): [string, string] => [id, type]);
    const request = buildRandomQuery(this.inputs, nodes, this.#covered);
    this.#previousQueries.push(request);
    const pagesByField = Map.groupBy(await this.#checkQuery(request), ({ continuation }) =>
      continuation!.path.replaceAll(/\/\d+/g, ''),
    );
    const pages = [...pagesByField.values()].map(this.random.pick);
    const uncoveredPages = pages.filter(({ continuation }) => !this.#covered.has(continuation!.coordinate));
    for (const page of [...uncoveredPages, ...this.random.sample(pages, 0, 1)]) await this.#checkQuery(page);
  }

  /** Runs each of `mutations` with random arguments, and checks the stored state and one grouping's changes after it. */
  async runHistorySteps(mutations: string[]) {
    for (const mutation of mutations) {
      const variables = { corpus: this.inputs.corpus.name, ...MUTATION_INPUTS[mutation](this.inputs) };
      await this.#checkMutation({ query: buildMutation(mutation), variables }, mutation);
      const { inputs } = this;
      const by = inputs.pickGrouping();
      await this.#checkQuery({ query: STORED_STATE_QUERY });
      await this.#checkQuery({
        query: CHANGES_QUERY,
        variables: { name: inputs.corpus.name, by, since: inputs.pickRevision(by) },
      });
    }
  }

  /** Runs `stepCount` random mutations, each followed by queries. The default runs every mutation at least once. */
  async runSteps(stepCount = MUTATIONS.length) {
    for (const mutation of this.random.sample(MUTATIONS, stepCount)) {
      await this.#runRandomMutation(mutation);
      await this.checkQueries();
    }
  }

  /** Sends requests that target the uncovered coordinates, until none is left or after `maxAttempts`. */
  async coverRemainingCoordinates(maxAttempts: number) {
    for (let attempt = 0; attempt < maxAttempts && this.listUncoveredCoordinates().length > 0; attempt++) {
      const [type, field] = this.random.pick(this.listUncoveredCoordinates()).split(/[.(]/);
      const mutation = type === 'Mutation' ? field : MUTATION_BY_TYPE[type];
      // Some fields are null until the corpus changes.
      if (mutation || this.random.drawBoolean(0.2))
        await this.#runRandomMutation(mutation ?? this.random.pick(MUTATIONS));
      await (mutation ? this.#checkQuery({ query: STORED_STATE_QUERY }) : this.#checkRandomQuery());
    }
  }
}
