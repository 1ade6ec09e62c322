// Documents per second and the command's peak memory, for each format that `corpuscope import` reads.
import { execFile } from 'node:child_process';
import { mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { gzipSync } from 'node:zlib';
import { program } from 'commander';
import { stringify } from 'csv-stringify/sync';
import { parquetWriteFile } from 'hyparquet-writer';
import writeWorkbook from 'write-excel-file/node';
import { BIN } from '../test/support/server.ts';
import {
  formatBytes,
  formatCount,
  formatRatio,
  formatTime,
  printMachine,
  printParagraph,
  printTable,
} from './support/markdown.ts';
import { measureTime } from './support/measure.ts';
import { scaleOption } from './support/options.ts';
import { createTemporaryDirectory } from './support/temporary-files.ts';
import { queryCorpus, openServer } from './support/server.ts';
import { HEADLINES, generateZipfianDocuments } from './support/synthetic.ts';

type Row = [id: string, text: string, label: string];

interface Format {
  file: string;
  write: (path: string, rows: Row[]) => unknown;
  /** Writing the file at the larger size would take too long. */
  isSmallOnly?: boolean;
}

interface Result {
  format: string;
  documentCount: number;
  milliseconds: number;
  peakBytes: number;
}

const HEADER = ['id', 'text', 'label'];
const MAX_BYTES = 300e6;
const MAX_GROWTH = 12;
/** Prints VmHWM. `resourceUsage().maxRSS` can be inherited from the parent process, which has all rows in memory. */
const PRINT_STATUS = `data:text/javascript,import { readFileSync } from 'node:fs';
  process.on('exit', () => console.error(readFileSync('/proc/self/status', 'utf8')));`;

const toJson = ([id, text, label]: Row): string => JSON.stringify({ id, text, label });
const toCsv = (rows: Row[], delimiter = ','): string => stringify([HEADER, ...rows], { delimiter });

const FORMATS: Record<string, Format> = {
  CSV: { file: 'a.csv', write: (path, rows) => writeFileSync(path, toCsv(rows)) },
  'CSV, gzipped': { file: 'a.csv.gz', write: (path, rows) => writeFileSync(path, gzipSync(toCsv(rows))) },
  TSV: { file: 'a.tsv', write: (path, rows) => writeFileSync(path, toCsv(rows, '\t')) },
  'JSON Lines': { file: 'a.jsonl', write: (path, rows) => writeFileSync(path, rows.map(toJson).join('\n')) },
  'JSON array': { file: 'a.json', write: (path, rows) => writeFileSync(path, `[${rows.map(toJson).join(',')}]`) },
  Parquet: {
    file: 'a.parquet',
    write: (filename, rows) =>
      parquetWriteFile({
        filename,
        columnData: HEADER.map((name, index) => ({ name, data: rows.map((row) => row[index]) })),
      }),
  },
  xlsx: { file: 'a.xlsx', write: (path, rows) => writeWorkbook([HEADER, ...rows]).toFile(path), isSmallOnly: true },
  Directory: {
    file: 'texts',
    write: (path, rows) => {
      for (const label of new Set(rows.map((row) => row[2]))) mkdirSync(join(path, label), { recursive: true });
      for (const [id, text, label] of rows) writeFileSync(join(path, label, `${id}.txt`), text);
    },
    isSmallOnly: true,
  },
};

const { scale, only } = program
  .addOption(scaleOption)
  .option('--only <format...>', `some of: ${Object.keys(FORMATS).join('; ')}`)
  .parse()
  .opts<{ scale: number; only?: string[] }>();

const directory = createTemporaryDirectory();
const allRows = generateZipfianDocuments({ ...HEADLINES, documentCount: Math.ceil(HEADLINES.documentCount * scale) })
  .map(({ id, text, labels }): Row => [id, text, String(Object.values(labels)[0])])
  .toArray();

const results: Result[] = [];
for (const [name, format] of Object.entries(FORMATS)) {
  if (only && !only.includes(name)) continue;
  results.push(await measureImport(name, format, allRows.slice(0, Math.ceil(allRows.length / 10))));
  if (!format.isSmallOnly) results.push(await measureImport(name, format, allRows));
}

printMachine();
printTable(
  ['Format', 'Documents', 'Time', 'Documents per second', "The command's peak memory"],
  results.map(({ format, documentCount, milliseconds, peakBytes }) => [
    format,
    formatCount(documentCount),
    formatTime(milliseconds),
    formatCount((1000 * documentCount) / milliseconds),
    formatBytes(peakBytes),
  ]),
);
const [small, large] = results.filter(({ format }) => format === 'CSV');
if (large) {
  const growth = large.milliseconds / small.milliseconds;
  printParagraph(
    `From CSV, ten times the documents took ${formatRatio(growth)} the time (target: at most ${MAX_GROWTH}x) ` +
      `and ${formatBytes(large.peakBytes)} (target: under ${formatBytes(MAX_BYTES)}).`,
  );
  if (growth > MAX_GROWTH || large.peakBytes >= MAX_BYTES) process.exitCode = 1;
}

/** Uses a new server for each import, so that maintenance after one import does not slow the next. */
async function measureImport(name: string, { file, write }: Format, rows: Row[]): Promise<Result> {
  console.error(`${name}, ${formatCount(rows.length)} documents`);
  const path = join(directory, file);
  await write(path, rows);
  await using server = await openServer();
  const args = ['--import', PRINT_STATUS, BIN, 'import', 'bench', path, '--url', server.url];
  const { value, output } = await measureTime(() =>
    promisify(execFile)(process.execPath, args, { cwd: directory, env: server.env }),
  );
  rmSync(path, { recursive: true });

  const { documentCount } = await queryCorpus<{ documentCount: number }>(server, 'bench', 'documentCount');
  if (documentCount !== rows.length) throw new Error(`${name}: stored ${documentCount} of ${rows.length} documents.`);
  const peakKibibytes = Number(/VmHWM:\s*(\d+)/.exec(output.stderr)![1]);
  return { format: name, documentCount, milliseconds: value, peakBytes: peakKibibytes * 1024 };
}
