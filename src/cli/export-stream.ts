import { stringify } from 'node:querystring';
import { UserError } from '../common/errors.ts';
import { type Client, getCorpusPath } from './client.ts';

/** The fields of an export's first line that the command line reads. */
export interface ExportHeader {
  format: string;
  /** Present with the query parameter `revisionId=true`. */
  revisionId?: string;
  corpus: { name: string; defaultLabelScheme: string | null };
  groupings: { kind: 'run' | 'labels'; name: string; titles: [group: string, title: string][] }[];
}

/** Yields the lines of a corpus's export or keys in batches. Throws if they lack the `documentCount` trailer. */
export async function* readExportLines(
  client: Client,
  corpus: string,
  query: Record<string, string> = {},
  route: 'export' | 'keys' = 'export',
): AsyncGenerator<string[]> {
  const decoder = new TextDecoder();
  let lastLine = '';
  let partialLine = '';
  for await (const bytes of client.download(`${getCorpusPath(corpus, route)}?${stringify(query)}`)) {
    const lines = decoder.decode(bytes, { stream: true }).split('\n');
    lines[0] = partialLine + lines[0];
    partialLine = lines.pop()!;
    lastLine = lines.at(-1) ?? lastLine;
    if (lines.length > 0) yield lines;
  }
  if (partialLine !== '' || parseTrailer(lastLine) === undefined) {
    throw new UserError('UNAVAILABLE', "The export is truncated: it has no trailer. The server's log has the cause.");
  }
}

/** Returns the `documentCount` of an export's trailer, or undefined if `line` is not the trailer. */
export function parseTrailer(line: string): number | undefined {
  return line.startsWith('{"documentCount"') ? JSON.parse(line).documentCount : undefined;
}
