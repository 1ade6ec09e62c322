// Counts many contingency tables, either pair by pair or in packs, whichever is cheaper.
import pLimit from 'p-limit';
import type { PositionList } from '../../../collections/position-list.ts';
import { sumCells } from '../../../collections/sparse-operations.ts';
import { allocateCells, toCells, type Cells } from '../../../collections/sparse-table.ts';
import type { ReadContext } from '../../read-context.ts';
import type { GroupingShape, PairBatch, PairBatchCounts } from '../count-engine.ts';
import { countCodes } from './count-queries.ts';
import { countPackedPairs, countTotalCodes, type PackedGrouping } from './packed-pairs.ts';

/** These bound the duration of one statement. */
const MAX_PACK_CODES = 640;
const MAX_PACK_GROUPINGS = 32;

type Pack = readonly PackedGrouping[];
type PackMember = PackedGrouping & { readonly pack: Pack };

export async function* countPairs(
  context: ReadContext,
  batches: readonly PairBatch[],
  within?: PositionList,
): AsyncGenerator<PairBatchCounts> {
  const rowMembers = assignPacks(batches.map(({ first }) => first));
  const columnMembers = assignPacks(batches.flatMap(({ others }) => others));
  const limiter = pLimit(context.database.bulkConcurrency + 1);

  for (const [rowPack, entries] of Map.groupBy(
    batches.entries(),
    ([, { first }]) => rowMembers.get(first.number)?.pack,
  )) {
    const columnPacks = entries.flatMap(([, { others }]) =>
      others.map(({ number }) => columnMembers.get(number)?.pack),
    );
    const packedCounts = new Map<Pack, Float64Array>();
    for (const [columnPack, { length: pairCount }] of Map.groupBy(columnPacks, (pack) => pack)) {
      if (rowPack && columnPack && isPackingCheaper(rowPack, columnPack, pairCount)) {
        packedCounts.set(columnPack, await countPackedPairs(context, rowPack, columnPack, within));
      }
    }
    for (const [batchIndex, { first, others }] of entries) {
      const tables = await limiter.map(others, (other) => {
        const column = columnMembers.get(other.number);
        const counts = column && packedCounts.get(column.pack);
        return counts
          ? extractPairCells(counts, rowMembers.get(first.number)!, column)
          : countPair(context, first, other, within);
      });
      yield { batchIndex, tables };
    }
  }
}

async function countPair(
  context: ReadContext,
  first: GroupingShape,
  other: GroupingShape,
  within: PositionList | undefined,
): Promise<Cells> {
  const parts: Cells[] = [];
  for await (const records of countCodes(context, [first.number, other.number], within)) {
    const cells = allocateCells(records.length / 3);
    for (let index = 0; index < cells.rows.length; index++) {
      cells.rows[index] = records[3 * index];
      cells.columns[index] = records[3 * index + 1];
      cells.counts[index] = records[3 * index + 2];
    }
    parts.push(cells);
  }
  return parts.length === 1 ? parts[0] : toCells(sumCells(parts, first.codeCount, other.codeCount));
}

/** Groupings with many codes are in no pack. */
function assignPacks(groupings: readonly GroupingShape[]): Map<number, PackMember> {
  const members = new Map<number, PackMember>();
  let pack: PackedGrouping[] = [];
  for (const { number, codeCount } of groupings) {
    if (members.has(number) || codeCount > MAX_PACK_CODES / 4) continue;
    if (pack.length === MAX_PACK_GROUPINGS || countTotalCodes(pack) + codeCount > MAX_PACK_CODES) pack = [];
    const member = { number, codeCount, offset: countTotalCodes(pack), pack };
    pack.push(member);
    members.set(number, member);
  }
  return members;
}

/** Compares measured costs for each document, in units of counting one pair. */
function isPackingCheaper(rows: Pack, columns: Pack, pairCount: number): boolean {
  const counterCount = countTotalCodes(columns);
  const unnestCost = (rows.length + columns.length) / 4;
  return unnestCost + counterCount / 15 + rows.length * (1 + counterCount / 500) < 0.7 * pairCount;
}

/** Code 0, which means no group, is omitted. */
function extractPairCells(counts: Float64Array, row: PackMember, column: PackMember): Cells {
  const width = countTotalCodes(column.pack);
  const cells = allocateCells(row.codeCount * column.codeCount);
  let length = 0;
  for (let rowCode = 1; rowCode < row.codeCount; rowCode++) {
    for (let columnCode = 1; columnCode < column.codeCount; columnCode++) {
      const count = counts[(row.offset + rowCode) * width + column.offset + columnCode];
      if (count === 0) continue;
      cells.rows[length] = rowCode;
      cells.columns[length] = columnCode;
      cells.counts[length++] = count;
    }
  }
  return {
    rows: cells.rows.slice(0, length),
    columns: cells.columns.slice(0, length),
    counts: cells.counts.slice(0, length),
  };
}
