import { createBadInputError, quoteText, UserError } from '../../common/errors.ts';
import { type Input, openInput, readBytes } from '../../files/input.ts';
import { readFirstItem, type ReadOptions } from '../../files/table.ts';
import { readLines } from '../../files/text.ts';
import { formatCount } from '../../common/text-format.ts';
import { getCorpusPath } from '../client.ts';
import { connectToServer, type ConnectOptions } from '../connect.ts';
import type { ExportHeader } from '../export-stream.ts';
import { InputReader } from '../input-reader.ts';
import { printLine } from '../terminal.ts';

interface RestoreResult {
  name: string;
  documentCount: number;
  groupingCount: number;
}

export async function restoreCorpus(file: string, options: ConnectOptions & { as?: string }): Promise<void> {
  const reader = new InputReader({});
  const input = await openInput(file);
  const { corpus } = await readHeader(input, reader.options);
  const path = getCorpusPath(options.as ?? corpus.name);

  await using connection = await connectToServer(options, { create: true });
  try {
    const { name, documentCount, groupingCount } = await reader.runPhase('Restoring', () =>
      connection.client.upload<RestoreResult>('PUT', path, readBytes(input, reader.options)),
    );
    printLine(
      `Restored ${quoteText(name)}, with ${formatCount(documentCount, 'document')} and ${formatCount(groupingCount, 'grouping')}.`,
    );
  } catch (error) {
    if (!(error instanceof UserError)) throw error;
    if (error.code === 'CONFLICT') error.message += ' Restore it under another name with --as.';
    else if (error.line !== undefined) error.message = `${input.name}, line ${error.line}: ${error.message}`;
    throw error;
  }
}

async function readHeader(input: Input, options: ReadOptions): Promise<ExportHeader> {
  try {
    const [, [line]] = (await readFirstItem(readLines(input, options))) ?? [1, ['']];
    const header: ExportHeader | null = JSON.parse(line);
    if (header?.format === 'corpuscope' && typeof header.corpus?.name === 'string') return header;
  } catch (error) {
    if (!(error instanceof SyntaxError)) throw error;
  }
  throw createBadInputError(
    `Expected ${input.name} to start with the header that "corpuscope export" writes. For other files, use "import".`,
  );
}
