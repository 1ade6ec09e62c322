// The cells of a comparison, and the documents in them.
import { crc32 } from 'node:zlib';
import { intersectPositions, type PositionList } from '../../collections/position-list.ts';
import {
  buildMatrix,
  checkMislabelOptions,
  checkRegroupingOptions,
  getCell,
  type CellList,
  type Contingency,
  type ContingencyCell,
  type ContingencyMatrix,
  type MislabelOptions,
  type Regrouping,
  type RegroupingOptions,
} from '../../metrics/agreement/index.ts';
import { Filter, getFilterPositionsOrAll, type Condition } from '../counts/filter.ts';
import { getMatchingPositions } from '../documents/document-filter.ts';
import type { Document } from '../documents/document.ts';
import { getGroupPositions, loadGroupIndexByPosition } from '../groupings/group-documents.ts';
import type { GroupIndex } from '../groupings/group-index.ts';
import { toGroup, type Group } from '../groupings/group.ts';
import { createConstantFunction, createPageResult, type PageRange, type RankedPageResult } from '../pagination.ts';
import type { SharedContext } from '../runtime/corpus-reader.ts';
import { memoizePerRequest } from '../runtime/corpus-view.ts';
import { defineDerivedValue } from '../runtime/derived-value.ts';
import { runCooperatively, shouldYield, yieldToEventLoop } from '../runtime/scheduler.ts';
import { listGroupNames, type Comparison, type ComparisonSpec } from './comparison.ts';
import { hasManyCells, hasManyGroupPairs, runTask } from './contingency.ts';

export interface Cell extends ContingencyCell {
  readonly comparison: Comparison;
}

export interface SuspectedMislabel {
  readonly document: Document;
  readonly label: Group;
  readonly suggestedLabel: Group;
  readonly cluster: Group;
  readonly share: number;
  readonly support: number;
}

/** The number of positions that are scanned between two checks of the time slice. */
const SCAN_CHUNK_SIZE = 2 ** 16;

const nameChecksumsByGroups = new WeakMap<GroupIndex, number>();

const optimalMatches = defineDerivedValue<{ spec: ComparisonSpec; table: Contingency }, CellList>({
  name: 'matches',
  getKey: ({ spec }) => spec.key,
  getInputs: ({ spec }) => spec.inputs,
  getByteSize: ({ buffer }) => buffer.byteLength,
  compute: (shared, { table }) => runTask(shared, true, 'listMatches', table),
});

const mismatchedPositions = defineDerivedValue<{ spec: ComparisonSpec; columnByRow: Int32Array }, PositionList>({
  name: 'mismatched-positions',
  getKey: ({ spec }) => spec.key,
  getInputs: ({ spec }) => spec.inputs,
  getByteSize: ({ buffer }) => buffer.byteLength,
  compute: (shared, { spec, columnByRow }) => selectMismatchedPositions(shared, spec, columnByRow),
});

/** The filter that the documents of the table pass: `scored`, without the documents that have several labels. */
const getTableFilter = memoizePerRequest((view, { reference, candidate, scored }: Comparison) => {
  const conditions = [reference, candidate]
    .filter(({ grouping }) => grouping.isMultiLabel)
    .map(({ grouping }): Condition => ({ kind: 'singleLabel', grouping: grouping.number }));
  return scored.and(view.snapshot, conditions);
});

/** A page of the non-zero cells, optionally of the groups named `reference` and `candidate`. */
export async function getCellPage(
  comparison: Comparison,
  names: { readonly reference?: string | null; readonly candidate?: string | null },
  range: PageRange,
): Promise<RankedPageResult<Cell>> {
  const row = names.reference == null ? null : comparison.reference.get(names.reference).index;
  const column = names.candidate == null ? null : comparison.candidate.get(names.candidate).index;
  return comparison.contingency.use(async (table) => {
    const cells = await runTask(comparison.view, hasManyCells(table), 'listCells', table, { row, column });
    return createCellPage(comparison, table, cells, range);
  });
}

/** A page of the cells of matched groups. */
export async function getMatchPage(comparison: Comparison, range: PageRange): Promise<RankedPageResult<Cell>> {
  return comparison.contingency.use(async (table) =>
    createCellPage(comparison, table, await getMatches(comparison, table), range),
  );
}

export async function getMatrix(
  comparison: Comparison,
  limits: { readonly maxRows: number; readonly maxColumns: number },
): Promise<ContingencyMatrix> {
  return comparison.contingency.use(async (table) => {
    const matches = await getMatches(comparison, table);
    return runCooperatively(comparison.view.signal, () => buildMatrix(table, limits, matches));
  });
}

export async function getRegroupings(
  { view, contingency }: Comparison,
  task: 'listSplits' | 'listMerges',
  options: RegroupingOptions,
): Promise<Regrouping[]> {
  checkRegroupingOptions(options);
  return contingency.use((table) => runTask(view, hasManyCells(table), task, table, options));
}

export async function getCellPositions(
  comparison: Comparison,
  { row, column }: Pick<ContingencyCell, 'row' | 'column'>,
): Promise<PositionList> {
  const { view, reference, candidate } = comparison;
  const [rowPositions, columnPositions, tablePositions] = await Promise.all([
    getGroupPositions(toGroup(view, reference.at(row)), Filter.NONE),
    getGroupPositions(toGroup(view, candidate.at(column)), Filter.NONE),
    getMatchingPositions(view, getTableFilter(view, comparison)),
  ]);
  return runCooperatively(view.signal, () =>
    intersectPositions(intersectPositions(rowPositions, columnPositions), tablePositions),
  );
}

/** The documents of the table that are outside the cells of matched groups. */
export async function getMismatchedPositions(comparison: Comparison): Promise<PositionList> {
  const columnByRow = new Int32Array(comparison.reference.count).fill(-1);
  await comparison.contingency.use(async (table) => {
    for (const cellIndex of await getMatches(comparison, table)) {
      const { row, column } = getCell(table, cellIndex);
      columnByRow[row] = column;
    }
  });
  return mismatchedPositions.get(comparison.view, { spec: comparison, columnByRow });
}

async function selectMismatchedPositions(
  shared: SharedContext,
  { reference, candidate, scored, noise }: ComparisonSpec,
  columnByRow: Int32Array,
): Promise<PositionList> {
  const [excludedRow, excludedColumn] = noise === 'EXCLUDE' ? [reference.noise?.index, candidate.noise?.index] : [];
  const [rows, columns, scoredPositions] = await Promise.all([
    loadGroupIndexByPosition(shared, reference),
    loadGroupIndexByPosition(shared, candidate),
    getFilterPositionsOrAll(shared, scored),
  ]);
  const positions = new Int32Array(rows.length);
  let positionCount = 0;
  for (let position = 0; position < rows.length; position++) {
    if (position % SCAN_CHUNK_SIZE === 0 && shouldYield()) await yieldToEventLoop(shared.signal);
    const row = rows[position];
    const column = columns[position];
    const isInTable = row >= 0 && column >= 0 && row !== excludedRow && column !== excludedColumn;
    if (isInTable && columnByRow[row] !== column) positions[positionCount++] = position;
  }
  return intersectPositions(positions.slice(0, positionCount), scoredPositions);
}

export async function listSuspectedMislabels(
  comparison: Comparison,
  options: MislabelOptions,
): Promise<SuspectedMislabel[]> {
  checkMislabelOptions(options);
  const { view, reference, candidate, contingency } = comparison;
  const tiers = await contingency.use((table) =>
    runTask(view, hasManyCells(table), 'listSuspectTiers', table, options),
  );
  const suspects: SuspectedMislabel[] = [];
  for (const { share, support, cells } of tiers) {
    const remainingCount = options.first - suspects.length;
    const cellByPosition = new Map<number, (typeof cells)[number]>();
    for (const cell of cells) {
      const positions = await getCellPositions(comparison, cell);
      for (const position of positions.subarray(0, remainingCount)) cellByPosition.set(position, cell);
    }
    for (const position of Int32Array.from(cellByPosition.keys()).sort().subarray(0, remainingCount)) {
      const { row, column, suggestedRow } = cellByPosition.get(position)!;
      suspects.push({
        document: { view, position },
        label: toGroup(view, reference.at(row)),
        suggestedLabel: toGroup(view, reference.at(suggestedRow)),
        cluster: toGroup(view, candidate.at(column)),
        share,
        support,
      });
    }
  }
  return suspects;
}

function getMatches(spec: Comparison, table: Contingency): Promise<CellList> {
  if (!hasManyGroupPairs(table)) return runTask(spec.view, false, 'listMatches', table);
  return optimalMatches.get(spec.view, { spec, table });
}

function createCellPage(
  comparison: Comparison,
  table: Contingency,
  cells: CellList,
  range: PageRange,
): RankedPageResult<Cell> {
  const { items } = createPageResult(cells, range, (cellIndex) => ({ ...getCell(table, cellIndex), comparison }));
  // Cell indexes identify the same pairs of groups only while the group names and the table's structure are unchanged.
  const nameChecksums = Uint32Array.from([comparison.reference, comparison.candidate], getNameChecksum);
  const version = [nameChecksums, table.table.offsets, table.table.columns, cells].reduce(
    (checksum, array) => (array.length > 0 ? crc32(array, checksum) : checksum),
    0,
  );
  // The result must not refer to `table` or `cells`, which the working memory may no longer account for.
  const ranking = { ids: cells.slice(0, range.offset + range.length), version };
  return { items, countAll: createConstantFunction(cells.length), ranking };
}

function getNameChecksum(groups: GroupIndex): number {
  return nameChecksumsByGroups.getOrInsertComputed(groups, () => crc32(JSON.stringify(listGroupNames(groups))));
}
