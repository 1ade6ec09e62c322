import { createWriteStream, readFileSync } from 'node:fs';
import { basename } from 'node:path';
import { pipeline } from 'node:stream/promises';
import { createGzip, gunzipSync } from 'node:zlib';
import { formatCount } from './markdown.ts';
import { createRange } from './measure.ts';
import { createTemporaryPath } from './temporary-files.ts';
import {
  type Document,
  POSTS,
  renumberGroups,
  scaleShape,
  createRandom,
  generateZipfianDocuments,
} from './synthetic.ts';

/** A corpus file for Corpuscope and its peers, with its keys and labels. */
export interface Corpus {
  /** Gzipped JSON Lines. */
  path: string;
  keys: string[];
  /** The first label scheme, which becomes the default one. */
  scheme: string;
  /** Each document's first label in that scheme, as an index into `labelNames`. */
  labels: Int32Array;
  labelNames: string[];
}

export function readText(path: string): string {
  const bytes = readFileSync(path);
  return (path.endsWith('.gz') ? gunzipSync(bytes) : bytes).toString();
}

/** Shuffled, because a file sorted by label would favour block-wise algorithms. With no path, a synthetic corpus. */
export function readDocuments(path: string | undefined, scale = 1): Document[] {
  if (!path) return [...generateZipfianDocuments(scaleShape(POSTS, scale))];
  const lines = readText(path).trim().split('\n');
  const sortKeys = lines.map(createRandom(0));
  return createRange(lines.length)
    .sort((a, b) => sortKeys[a] - sortKeys[b])
    .map((i) => JSON.parse(lines[i]));
}

/** The documents that have exactly one label in the first scheme: the peers support no others. */
export function selectSingleLabelDocuments(documents: Document[]): Document[] {
  const [scheme] = Object.keys(documents[0].labels);
  return documents.flatMap((document) => {
    const names = getLabels(document, scheme);
    return names.length === 1 ? [{ ...document, labels: { ...document.labels, [scheme]: names[0] } }] : [];
  });
}

export async function writeCorpus(documents: Iterable<Document>): Promise<Corpus> {
  const path = createTemporaryPath('corpus.jsonl.gz');
  const keys: string[] = [];
  const names: string[] = [];
  let scheme: string | undefined;
  function* recordDocuments(): Generator<Document> {
    for (const document of documents) {
      scheme ??= Object.keys(document.labels)[0];
      keys.push(String(document.id));
      names.push(getLabels(document, scheme)[0] ?? '');
      yield document;
    }
  }
  await pipeline(encodeJsonLines(recordDocuments()), createGzip(), createWriteStream(path));
  return { path, keys, scheme: scheme!, labels: renumberGroups(names), labelNames: [...new Set(names)] };
}

/** In chunks of many lines, since a stream's cost is by the chunk. */
export function* encodeJsonLines(values: Iterable<unknown>): Generator<Buffer> {
  let chunk = '';
  for (const value of values) {
    chunk += `${JSON.stringify(value)}\n`;
    if (chunk.length < 2 ** 16) continue;
    yield Buffer.from(chunk);
    chunk = '';
  }
  if (chunk) yield Buffer.from(chunk);
}

export function describeCorpus(path: string | undefined, { keys, labelNames }: Corpus): string {
  const name = path ? basename(path) : 'synthetic';
  return `${name}, ${formatCount(keys.length)} documents with ${formatCount(labelNames.length)} labels`;
}

function getLabels(document: Document, scheme: string): string[] {
  return [document.labels[scheme] ?? []].flat().map(String);
}
