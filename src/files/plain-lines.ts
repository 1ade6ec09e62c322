// Formats with one document on each line and no quoting.
import { createGridTable } from './grid.ts';
import type { Input } from './input.ts';
import { createRecordTable } from './records.ts';
import type { ReadOptions, Table } from './table.ts';
import { mapLines } from './text.ts';

const FASTTEXT_LABEL = /(?:^|\s)__label__(\S+)/g;

export async function readPlainLines(input: Input, options: ReadOptions): Promise<Table> {
  const table = await createGridTable({
    name: input.name,
    format: 'one row on each line',
    options,
    header: { row: { number: 1, cells: [''] }, isHeader: options.header ?? false, knownNameCount: 0 },
    readRows: () => mapLines(input, options, (line, number) => ({ number, cells: [line] })),
  });
  table.columns[0].name = 'text';
  return table;
}

export function readFastText(input: Input, options: ReadOptions): Promise<Table> {
  return createRecordTable(input.name, 'fastText', options, () =>
    mapLines(input, options, (line, number) => ({
      number,
      value: {
        text: line.replace(FASTTEXT_LABEL, '').trim(),
        label: Array.from(line.matchAll(FASTTEXT_LABEL), ([, name]) => name),
      },
    })),
  );
}
