import { quoteText } from '../../common/errors.ts';
import { writeFileAtomically } from '../../files/write-file.ts';
import { formatCount } from '../../common/text-format.ts';
import type { Client } from '../client.ts';
import { requireCorpus } from '../corpus.ts';
import { parseTrailer, readExportLines } from '../export-stream.ts';
import { showProgress } from '../progress.ts';
import { printLine, printData } from '../terminal.ts';

export async function exportCorpus(client: Client, corpus: string, { out }: { out: string }): Promise<void> {
  let { documentCount } = await requireCorpus(client, corpus);

  async function* generateChunks(): AsyncGenerator<string> {
    using progress = out === '-' ? undefined : await showProgress('Exporting');
    let lineCount = 0;
    for await (const lines of readExportLines(client, corpus)) {
      lineCount += lines.length;
      progress?.update(out, Math.min(1, lineCount / documentCount));
      documentCount = parseTrailer(lines.at(-1)!) ?? documentCount;
      yield `${lines.join('\n')}\n`;
    }
  }

  if (out === '-') return printData(generateChunks());
  await writeFileAtomically(out, generateChunks());
  printLine(`Exported ${quoteText(corpus)}, with ${formatCount(documentCount, 'document')}, to ${out}.`);
}
