import { selectRowsInSteps, sumCellsInSteps } from '../../collections/sparse-operations.ts';
import { allocateCells, type SparseTable } from '../../collections/sparse-table.ts';
import { quoteText } from '../../common/errors.ts';
import type { GroupingRecord } from '../../store/catalog.ts';
import { enforceCellLimit } from '../../store/counting/cell-limit.ts';
import { compareCodePoints, compareNames, getNumericValue } from '../name-ordering.ts';
import { createNotFoundError } from '../name-validation.ts';
import type { CorpusReader } from '../runtime/corpus-reader.ts';
import { runSteps } from '../runtime/run-steps.ts';
import { shouldYield, yieldToEventLoop } from '../runtime/scheduler.ts';
import { getLabelSizes, type Codebook } from './codebook.ts';
import { loadCodebook } from './load-codebook.ts';

/** A label or a cluster. The metrics identify it by `index`, its rank by name within its grouping. */
export interface GroupInfo {
  readonly grouping: GroupingRecord;
  readonly index: number;
  readonly code: number;
  readonly name: string;
  readonly title: string | null;
  readonly size: number;
}

interface GroupOrder {
  readonly codes: Int32Array;
  readonly indexByCode: Int32Array;
  readonly sizes: Float64Array;
  indexesBySize?: Int32Array;
}

const ordersByCodebook = new WeakMap<Codebook, GroupOrder>();

export async function loadGroupIndex(reader: CorpusReader, grouping: GroupingRecord): Promise<GroupIndex> {
  return new GroupIndex(grouping, await loadCodebook(reader, grouping));
}

/** The non-empty groups of a grouping, sorted by name, and the mapping from its codes to them. */
export class GroupIndex {
  readonly grouping: GroupingRecord;
  readonly codebook: Codebook;
  readonly noise: GroupInfo | undefined;
  readonly #order: GroupOrder;

  constructor(grouping: GroupingRecord, codebook: Codebook) {
    this.grouping = grouping;
    this.codebook = codebook;
    this.#order = ordersByCodebook.getOrInsertComputed(codebook, orderGroups);
    this.noise = grouping.run?.noise == null ? undefined : this.find(grouping.run.noise);
  }

  get count(): number {
    return this.#order.codes.length;
  }

  /** The code of each group, by index. */
  get codes(): Int32Array {
    return this.#order.codes;
  }

  /** −1 for a set of labels, and for a group without documents. */
  get indexByCode(): Int32Array {
    return this.#order.indexByCode;
  }

  /** Largest first. */
  get indexesBySize(): Int32Array {
    return (this.#order.indexesBySize ??= sortIndexesByCount(this.#order.sizes));
  }

  at(index: number): GroupInfo {
    const code = this.#order.codes[index];
    const { names, titles } = this.codebook;
    const size = this.#order.sizes[index];
    return { grouping: this.grouping, index, code, name: names[code], title: titles.get(code) ?? null, size };
  }

  find(name: string): GroupInfo | undefined {
    for (let low = 0, high = this.count; low < high;) {
      const middle = (low + high) >>> 1;
      const order = compareNames(this.codebook.names[this.#order.codes[middle]], name);
      if (order === 0) return this.at(middle);
      if (order < 0) low = middle + 1;
      else high = middle;
    }
    return undefined;
  }

  /** Like `find`, but throws NOT_FOUND if there is no such group. */
  get(name: string): GroupInfo {
    const group = this.find(name);
    if (group) return group;
    const knownNames = Array.from(this.#order.codes, (code) => this.codebook.names[code]);
    throw createNotFoundError(`group of ${quoteText(this.grouping.name)}`, name, knownNames);
  }

  /** Returns the ascending indexes of the groups that `code` stands for. */
  getGroupIndexes(code: number): number[] {
    const labels = this.codebook.sets.get(code) ?? [code];
    const indexes = labels.map((label) => this.indexByCode[label] ?? -1).filter((index) => index >= 0);
    return indexes.sort((a, b) => a - b);
  }

  /** Converts counts by code to counts by group index. */
  toGroupCounts(countsByCode: ArrayLike<number>): Float64Array {
    const countsByLabel = getLabelSizes(this.codebook, countsByCode);
    return Float64Array.from(this.#order.codes, (code) => countsByLabel[code]);
  }

  /**
   * Converts a table with a row for each code to one with a row for each group. The row of a label set is added to that
   * of each of its labels, which is why term counts, whose rows are long, are expanded in SQL instead.
   */
  async expandToGroupRows({ signal, limits }: CorpusReader, table: SparseTable): Promise<SparseTable> {
    if (!this.grouping.isMultiLabel) return runSteps(signal, selectRowsInSteps(table, this.#order.codes));
    const { rowCount, columnCount, offsets, columns, counts } = table;
    const countLabels = (code: number): number => this.codebook.sets.get(code)?.length ?? 1;
    let cellCount = 0;
    for (let code = 0; code < rowCount; code++) cellCount += countLabels(code) * (offsets[code + 1] - offsets[code]);
    enforceCellLimit(limits, cellCount);

    // A cell that is not filled has the count 0, so the sum omits it.
    const cells = allocateCells(cellCount);
    for (let code = 0, cellIndex = 0; code < rowCount; code++) {
      if (offsets[code] === offsets[code + 1]) continue;
      if (shouldYield()) await yieldToEventLoop(signal);
      for (const index of this.getGroupIndexes(code)) {
        for (let offset = offsets[code]; offset < offsets[code + 1]; offset++) {
          cells.rows[cellIndex] = index;
          cells.columns[cellIndex] = columns[offset];
          cells.counts[cellIndex++] = counts[offset];
        }
      }
    }
    return runSteps(signal, sumCellsInSteps([cells], this.count, columnCount));
  }
}

/** Returns the indexes of the positive counts, largest count first, with ties in index order. */
export function sortIndexesByCount(counts: Float64Array): Int32Array {
  const indexes: number[] = [];
  for (let index = 0; index < counts.length; index++) if (counts[index] > 0) indexes.push(index);
  return new Int32Array(indexes.sort((a, b) => counts[b] - counts[a]));
}

function orderGroups(codebook: Codebook): GroupOrder {
  const { names } = codebook;
  const sizes = getLabelSizes(codebook, codebook.sizes);
  const values = Float64Array.from(names, getNumericValue);
  const usedCodes = Array.from(names.keys()).filter((code) => sizes[code] > 0);
  const codes = Int32Array.from(
    usedCodes.sort((a, b) => values[a] - values[b] || compareCodePoints(names[a], names[b])),
  );
  const indexByCode = new Int32Array(names.length).fill(-1);
  codes.forEach((code, index) => (indexByCode[code] = index));
  return { codes, indexByCode, sizes: Float64Array.from(codes, (code) => sizes[code]) };
}
