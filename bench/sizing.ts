// What a large corpus costs in time, memory and disk. A posting is one distinct term of one document.
import { existsSync } from 'node:fs';
import { readdir, stat } from 'node:fs/promises';
import { join } from 'node:path';
import { Option, program } from 'commander';
import { runSql } from '../test/support/server.ts';
import { type Corpus, readDocuments, writeCorpus } from './support/corpus.ts';
import { formatBytes, formatCount, formatTime, printMachine, printParagraph, printTable } from './support/markdown.ts';
import { measureTime } from './support/measure.ts';
import { FILE_HELP, parsePositiveInteger, scaleOption } from './support/options.ts';
import { waitForMaintenance, getPeakBytes, getResidentBytes, waitUntilIdle } from './support/processes.ts';
import { generateRuns } from './support/runs.ts';
import { queryCorpus, importCorpus, openServer, readTerms, type Server, storeGroupings } from './support/server.ts';
import { type Document, HEADLINES, scaleShape, generateZipfianDocuments } from './support/synthetic.ts';

/** What was measured, how to print it, and whether it grows with the postings. */
type Figure = [name: string, value: number, format: (value: number) => string, byPostings?: boolean];

const NAME = 'large';
const RUN_COUNT = 100;

async function measureTexts(server: Server, corpus: Corpus): Promise<Figure[]> {
  const [idleMemory, emptyDisk] = [getResidentBytes(server.pid), await getDiskBytes(server)];
  const importTime = await measureUntilIdle(server, () => importCorpus(server, NAME, corpus));
  const importPeak = getPeakBytes(server.pid);
  const countTime = await measureUntilIdle(server, () =>
    queryCorpus(server, NAME, 'terms(first: 100) { nodes { text } }'),
  );
  const [countPeak, disk] = [getPeakBytes(server.pid), await getDiskBytes(server)];
  return [
    ['Import', importTime, formatTime, true],
    ['First count of terms × labels, and ranking', countTime, formatTime, true],
    ['Memory with no data', idleMemory, formatBytes],
    ['Peak memory by the end of the import', importPeak, formatBytes],
    ['Peak memory by the end of the count', countPeak, formatBytes],
    ['The same, less the memory with no data', countPeak - idleMemory, formatBytes, true],
    ['Disk with no data', emptyDisk, formatBytes],
    ['Disk added, with the DuckDB copy', disk - emptyDisk, formatBytes, true],
  ];
}

async function measureRuns(server: Server, { labels, labelNames }: Corpus): Promise<Figure[]> {
  const runs = generateRuns(labels, RUN_COUNT, labelNames.length);
  const before = await getDiskBytes(server);
  const storeTime = await measureUntilIdle(server, () => storeGroupings(server, NAME, runs));
  const countTime = await measureUntilIdle(server, () => queryCorpus(server, NAME, 'leaderboard { nodes { score } }'));
  return [
    [`Storing ${RUN_COUNT} runs`, storeTime, formatTime],
    ['First leaderboard', countTime, formatTime],
    ['Peak memory by the end of the leaderboard', getPeakBytes(server.pid), formatBytes],
    ['Disk added by the runs', (await getDiskBytes(server)) - before, formatBytes],
  ];
}

async function printSizing(
  title: string,
  documents: Iterable<Document>,
  copyCount: number,
  parts: (typeof measureTexts)[],
): Promise<void> {
  const corpus = await writeCorpus(documents);
  await using server = await openServer();
  const figures: Figure[] = [];
  for (const measure of parts) figures.push(...(await measure(server, corpus)));
  if (!server.env.DATABASE_URL)
    figures.push(['Write-ahead log, beside that', await getLogBytes(server.env.DATA_DIR), formatBytes]);

  const postings = await countPostings(server, corpus, copyCount);
  printParagraph(`## ${title}: ${formatCount(corpus.keys.length)} documents, ${formatCount(postings)} postings`);
  printTable(
    ['', 'In total', 'For each million postings'],
    figures.map(([name, value, format, byPostings]) => [
      name,
      format(value),
      byPostings ? format((value / postings) * 1e6) : '',
    ]),
  );
}

/** Reads only the first of `copyCount` equal copies. */
async function countPostings(server: Server, { keys }: Corpus, copyCount: number): Promise<number> {
  let [postingCount, documentCount] = [0, 0];
  for await (const terms of readTerms(server, NAME)) {
    postingCount += terms.length;
    if (++documentCount === keys.length / copyCount) break;
  }
  return postingCount * copyCount;
}

async function measureUntilIdle(server: Server, runTask: () => Promise<unknown>): Promise<number> {
  const { value } = await measureTime(runTask);
  await waitForMaintenance();
  await waitUntilIdle(server.pid);
  return value;
}

/** Without the write-ahead log, which is reused and so does not grow with the data. */
async function getDiskBytes({ env }: Server): Promise<number> {
  if (!env.DATABASE_URL) return (await getDirectoryBytes(env.DATA_DIR)) - (await getLogBytes(env.DATA_DIR));
  const rows = await runSql(env.DATABASE_URL, 'SELECT pg_database_size(current_database()) AS size');
  return Number(rows[0].size) + (existsSync(env.CACHE_DIR) ? await getDirectoryBytes(env.CACHE_DIR) : 0);
}

function getLogBytes(dataDir: string): Promise<number> {
  return getDirectoryBytes(dataDir, (path) => path.includes('pg_wal'));
}

async function getDirectoryBytes(
  directory: string,
  isIncluded: (path: string) => boolean = () => true,
): Promise<number> {
  const paths = (await readdir(directory, { recursive: true })).filter(isIncluded);
  const files = await Promise.all(paths.map((path) => stat(join(directory, path))));
  return files.reduce((sum, { size }) => sum + size, 0);
}

/** The vocabulary stays that of one copy; in a real corpus it would go on growing. */
function* repeatDocuments(documents: Document[]): Generator<Document> {
  for (let copy = 0; copy < copies; copy++)
    yield* documents.map((document) => ({ ...document, id: `${copy}/${document.id}` }));
}

const { scale, copies, only } = program
  .description(
    'Sizes many copies of a corpus, and a million documents with 100 runs. TEST_DATABASE_URL selects PostgreSQL.',
  )
  .argument('[file]', FILE_HELP)
  .option('--copies <count>', 'the number of copies', parsePositiveInteger, 10)
  .addOption(new Option('--only <part>', 'just one of the two corpora').choices(['copies', 'runs']))
  .addOption(scaleOption)
  .parse()
  .opts<{ scale: number; copies: number; only?: string }>();

printMachine();
if (process.env.TEST_DATABASE_URL) printParagraph("Memory is Corpuscope's own, without the database server's.");
if (only !== 'runs')
  await printSizing(`${copies} copies of the corpus`, repeatDocuments(readDocuments(program.args[0], scale)), copies, [
    measureTexts,
  ]);
if (only !== 'copies')
  await printSizing('Short documents with runs', generateZipfianDocuments(scaleShape(HEADLINES, scale)), 1, [
    measureTexts,
    measureRuns,
  ]);
