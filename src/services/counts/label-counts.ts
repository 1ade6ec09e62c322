// Counts the terms of each label of a multi-label scheme. SQL expands each document's label set.
import type { PositionList } from '../../collections/position-list.ts';
import { sumCellsInSteps } from '../../collections/sparse-operations.ts';
import { allocateCells, toCells, type Cells } from '../../collections/sparse-table.ts';
import type { Steps } from '../../common/steps.ts';
import type { GroupingRecord } from '../../store/catalog.ts';
import { enforceCellLimit } from '../../store/counting/cell-limit.ts';
import type { TermCountSpec } from '../../store/counting/count-engine.ts';
import type { ReadContext } from '../../store/read-context.ts';
import { getPostingCount } from '../../store/scan-batches.ts';
import { getLabelSizes, type Codebook } from '../groupings/codebook.ts';
import { loadCodebook } from '../groupings/load-codebook.ts';
import type { SharedContext } from '../runtime/corpus-reader.ts';
import { runSteps } from '../runtime/run-steps.ts';
import { sumParts, type TableShape } from './count-table.ts';

/** Code 0 is no label, so its row is free to count each labelled document once. */
export const TOTAL_ROW = 0;

/** Bounds the result of one call to the engine, so that a table that is too large is detected early. */
const POSTINGS_PER_BATCH = 16_000_000;
const CODES_PER_STEP = 256;

/** Yields label codes × terms, and `TOTAL_ROW`. */
export async function* countLabelTerms(
  shared: SharedContext,
  store: ReadContext,
  { grouping, measure }: { grouping: GroupingRecord; measure: TermCountSpec['measure'] },
  shape: TableShape,
  within: PositionList | undefined,
): AsyncGenerator<Cells> {
  const { corpus, countEngine, limits, signal } = shared;
  const codebook = await loadCodebook(shared, grouping);
  const memberships = await runSteps(signal, listCodesByRowInSteps(codebook));
  const codesByRow = await runSteps(signal, sumCellsInSteps([memberships], shape.rowCount, shape.rowCount));
  const { rows, columns: codes } = toCells(codesByRow);
  const rowSizes = getLabelSizes(codebook, codebook.sizes);
  rowSizes[TOTAL_ROW] = grouping.documentCount;
  const documentCount = Math.max(1, corpus.documentCount);
  const postingsPerMember =
    (getPostingCount(corpus) / documentCount) * ((within?.length ?? documentCount) / documentCount);

  const batches: Cells[] = [];
  for (let start = 0, end = 0, cellCount = 0; start < rowSizes.length; start = end) {
    let postingCount = 0;
    while (end < rowSizes.length && postingCount < POSTINGS_PER_BATCH)
      postingCount += postingsPerMember * rowSizes[end++];
    const range = [codesByRow.offsets[start], codesByRow.offsets[end]];
    const expansion = { codes: codes.subarray(...range), rows: rows.subarray(...range) };
    const parts = countEngine.countTerms(store, { grouping: grouping.number, measure, expansion }, within);
    if (start === 0 && end === rowSizes.length) return yield* parts;
    const table = await sumParts(shared, parts, shape);
    enforceCellLimit(limits, (cellCount += table.columns.length));
    batches.push(toCells(table));
  }
  yield* batches;
}

/** Returns a cell for each row and each code that counts towards it. Unused codes are included, for older revisions. */
function* listCodesByRowInSteps({ names, sets }: Codebook): Steps<Cells> {
  const cells = allocateCells(sets.values().reduce((sum, { length }) => sum + length - 1, 2 * (names.length - 1)));
  for (let code = 1, index = 0; code < names.length; code++) {
    const labels = sets.get(code) ?? [code];
    cells.rows[index] = TOTAL_ROW;
    cells.rows.set(labels, index + 1);
    cells.counts.fill(1, index, index + labels.length + 1);
    cells.columns.fill(code, index, (index += labels.length + 1));
    if (code % CODES_PER_STEP === 0) yield;
  }
  return cells;
}
