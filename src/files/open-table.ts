// Detects a file's format. Each reader is imported on demand, to keep start-up fast.
import { stat } from 'node:fs/promises';
import { createBadInputError } from '../common/errors.ts';
import { type Input, openInput, readSignature } from './input.ts';
import type { InputFormat, ReadOptions, Table } from './table.ts';
import { readHead } from './text.ts';

const ZIP_SIGNATURE = 'PK\x03\x04';

/** Binary formats that have no reader: the signature, the format's name, and how to convert it. */
const UNSUPPORTED_FORMATS: [signatures: string[], format: string, advice: string][] = [
  [['\xd0\xcf\x11\xe0'], 'an xls or a password-protected workbook', 'Save it as plain xlsx or CSV'],
  [['\x93NUMPY'], 'a NumPy .npy array', 'Convert it with numpy.savetxt("out.txt", numpy.load(path), fmt="%s")'],
  [
    ['ARROW1\0', 'FEA1'],
    'a Feather (Arrow) file',
    'Convert it with pandas.read_feather(path).to_parquet("out.parquet")',
  ],
  [
    ['\xff\xff\xff\xff'],
    'an Arrow stream',
    'Convert it with pyarrow.ipc.open_stream(path).read_pandas().to_parquet("out.parquet")',
  ],
  [
    ['\x80\x02', '\x80\x03', '\x80\x04', '\x80\x05'],
    'a Python pickle',
    'Convert it with pandas.read_pickle(path).to_parquet("out.parquet")',
  ],
  [['\x89HDF'], 'an HDF5 file', 'Convert it with pandas.read_hdf(path).to_parquet("out.parquet")'],
  [['SQLite format 3\0'], 'an SQLite database', 'Export a table with sqlite3 -header -csv'],
  [['BZh91AY&SY'], 'a bzip2 file', 'Decompress it with bunzip2'],
  [['\xfd7zXZ'], 'an xz file', 'Decompress it with unxz'],
  [['\x28\xb5\x2f\xfd'], 'a Zstandard file', 'Decompress it with unzstd'],
  [['7z\xbc\xaf', 'Rar!\x1a'], 'a 7z or RAR archive', 'Extract it first'],
  [['%PDF-'], 'a PDF file', 'Extract its text first'],
  [[ZIP_SIGNATURE], 'a nested zip archive', 'Extract it first'],
];

/** Opens a file, a directory, or standard input if `path` is `-`. */
export async function openTable(path: string, options: ReadOptions): Promise<Table> {
  const stats = await stat(path).catch(() => undefined);
  if (stats?.isDirectory()) return (await import('./directory.ts')).readDirectory(path, options, openTable);
  return readTable(await openInput(path), options, false);
}

async function readTable(input: Input, options: ReadOptions, isArchiveEntry: boolean): Promise<Table> {
  const signature = await readSignature(input);
  if (signature.startsWith('PAR1')) return (await import('./parquet.ts')).readParquet(input, options);
  if (signature.startsWith(ZIP_SIGNATURE)) {
    const archive = await (await import('./zip.ts')).openZipArchive(input, options.limits);
    if (archive.isWorkbook) return (await import('./xlsx.ts')).readXlsx(archive, options);
    if (!isArchiveEntry) return readTable(await archive.openOnlyEntry(), options, true);
  }
  for (const [signatures, format, advice] of UNSUPPORTED_FORMATS) {
    if (!signatures.some((prefix) => signature.startsWith(prefix))) continue;
    throw createBadInputError(`${input.name} is ${format}, which is not supported. ${advice}.`);
  }

  const head = await readHead(input, options);
  switch (options.inputFormat ?? detectTextFormat(input.name, head, options)) {
    case 'json':
      if (/^\s*\[/.test(head)) return (await import('./json-array.ts')).readJsonArray(input, options);
      return (await import('./json-lines.ts')).readJsonLines(input, options);
    case 'lines':
      return (await import('./plain-lines.ts')).readPlainLines(input, options);
    case 'fasttext':
      return (await import('./plain-lines.ts')).readFastText(input, options);
    case 'csv':
      return (await import('./delimited.ts')).readDelimited(input, head, options);
  }
}

function detectTextFormat(name: string, head: string, { delimiter }: ReadOptions): InputFormat {
  if (/\.(jsonl?|ndjson)(\.gz)?$/i.test(name)) return 'json';
  if (/\.[ct]sv(\.gz)?$/i.test(name) || delimiter) return 'csv';
  if (/^\s*(\{|\[\s*([{"]|-?\d+\s*,))/.test(head)) return 'json';
  return /^([^\n]*[ ])?__label__[^\s,]+\s/.test(head.trimStart()) ? 'fasttext' : 'csv';
}
