import { writeFile } from 'node:fs/promises';
import { parse } from 'csv-parse/sync';
import { indexDocuments } from '../peers/opensearch-terms.ts';
import { OpenSearch } from '../peers/opensearch.ts';
import { MissingPeerError } from '../peers/prefix.ts';
import { Python } from '../peers/python.ts';
import { type Corpus, encodeJsonLines, readText } from '../support/corpus.ts';
import { createRange } from '../support/measure.ts';
import { waitUntilIdle } from '../support/processes.ts';
import { createTemporaryPath, createTemporaryDirectory } from '../support/temporary-files.ts';
import { importCorpus, readTerms, type Server } from '../support/server.ts';
import { createNoisyCopy, renumberGroups } from '../support/synthetic.ts';

/** The name of the fixture's corpus on the server. */
export const TEXTS = 'texts';
const SYNTHETIC_RUNS = 5;

/** The state that the jobs share. Each part is created on first use, so a job needs only its own peers. */
export class Fixture implements AsyncDisposable {
  readonly server: Server;
  readonly corpus: Corpus;
  /** Runs of the corpus with about as many clusters as it has labels. */
  readonly runs: Int32Array[];
  readonly scale: number;
  /** The checkout of an earlier commit to compare with. */
  readonly baseline: string | undefined;
  readonly versions: string[] = [];
  readonly #realRuns: Int32Array[];
  readonly #peers = new AsyncDisposableStack();
  readonly #processes = new Set<{ pid?: number }>();

  constructor(
    server: Server,
    corpus: Corpus,
    { runs, scale, baseline }: { runs?: string; baseline?: string; scale: number },
  ) {
    this.server = server;
    this.corpus = corpus;
    this.scale = scale;
    this.baseline = baseline;
    this.#realRuns = runs ? readRuns(runs, corpus) : [];
    this.runs = runs
      ? selectNearestRuns(this.#realRuns, corpus.labelNames.length)
      : createRange(SYNTHETIC_RUNS).map((seed) => createNoisyCopy(corpus.labels, corpus.labelNames.length, seed));
    this.#processes.add(server);
  }

  readonly getPython = createLazy(async () => {
    const python = this.#peers.use(new Python());
    const { output } = await python.call<string>('versions.describe_versions').catch(() => {
      throw new MissingPeerError("The peers' Python lacks a library.");
    });
    this.versions.push(output);
    this.#processes.add(python);
    return python;
  });

  /** Imports the corpus, and returns each document's terms. */
  readonly getTerms = createLazy(async () => {
    await importCorpus(this.server, TEXTS, this.corpus);
    return Array.fromAsync(readTerms(this.server, TEXTS));
  });

  /** Python, with the corpus as a ready matrix. */
  readonly getMatrixPython = createLazy(async () => {
    const python = await this.getPython();
    const path = createTemporaryPath('terms.jsonl');
    await writeFile(
      path,
      encodeJsonLines((await this.getTerms()).map((terms, i) => ({ terms, label: this.corpus.labels[i] }))),
    );
    await python.call('terms.load_terms', path);
    return python;
  });

  /** OpenSearch, with the corpus and its runs indexed. */
  readonly getOpenSearch = createLazy(async () => {
    const peer = this.#peers.use(await OpenSearch.install(createTemporaryDirectory()));
    await peer.start();
    const documents = (await this.getTerms()).map((terms, i) => {
      return { terms, label: this.corpus.labels[i], clusters: this.runs.map((run) => run[i]) };
    });
    await indexDocuments(peer, documents);
    this.versions.push(await peer.describe());
    this.#processes.add(peer);
    return peer;
  });

  /** Returns the run of `--runs` whose number of clusters is nearest to `clusterCount`. */
  findRun(clusterCount: number): Int32Array | undefined {
    return selectNearestRuns(this.#realRuns, clusterCount).at(0);
  }

  /** Makes `waitUntilIdle` wait for one more process, until disposal. */
  watch(process: { pid?: number }): Disposable {
    this.#processes.add(process);
    return { [Symbol.dispose]: () => void this.#processes.delete(process) };
  }

  waitUntilIdle(): Promise<void> {
    return waitUntilIdle(...[...this.#processes].map(({ pid }) => pid!));
  }

  [Symbol.asyncDispose](): Promise<void> {
    return this.#peers.disposeAsync();
  }
}

function createLazy<Value>(create: () => Promise<Value>): () => Promise<Value> {
  let value: Promise<Value> | undefined;
  return () => (value ??= create());
}

/** The file's first column contains the keys. */
function readRuns(path: string, { keys }: Corpus): Int32Array[] {
  const [header, ...rows]: string[][] = parse(readText(path));
  const rowsByKey = new Map(rows.map((row) => [row[0], row]));
  const missing = keys.find((key) => !rowsByKey.has(key));
  if (missing !== undefined)
    throw new Error(`Expected a row for every document in ${path}, but "${missing}" has none.`);
  return header.slice(1).map((_, run) => renumberGroups(keys.map((key) => rowsByKey.get(key)![run + 1])));
}

function selectNearestRuns(runs: Int32Array[], clusterCount: number): Int32Array[] {
  const distances = runs.map((run) => Math.abs(new Set(run).size - clusterCount));
  return runs.filter((_, run) => distances[run] === Math.min(...distances));
}
