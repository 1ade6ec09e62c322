// Finds the group of another grouping that continues each group.
import { getColumnTotals, getCount, getRowTotals, type SparseTable } from '../../collections/sparse-table.ts';
import type { Steps } from '../../common/steps.ts';
import { listNearestGroupsInSteps, type GroupVectors } from './nearest-groups.ts';

/** The value, in an array of columns by row, for a row without a counterpart. */
export const NO_COUNTERPART = -1;

/** One of the two groupings, indexed like its axis of the table. */
export interface CounterpartSide {
  /** The size of each group, including the documents that the other grouping does not assign. */
  readonly sizes: ArrayLike<number>;
  readonly noise: number | undefined;
}

/** A row (side 0) or a column (side 1). */
export interface SideGroup {
  readonly side: number;
  readonly group: number;
}

/** The documents that both groupings assign, noise included. */
export class GroupOverlap {
  readonly #table: SparseTable;
  readonly #rows: CounterpartSide;
  readonly #columns: CounterpartSide;
  readonly #rowTotals: Float64Array;
  readonly #columnTotals: Float64Array;

  /** `table` may be indexed by code or by group index. It must have no cell for unassigned documents. */
  constructor(table: SparseTable, rows: CounterpartSide, columns: CounterpartSide) {
    this.#table = table;
    this.#rows = rows;
    this.#columns = columns;
    this.#rowTotals = getRowTotals(table);
    this.#columnTotals = getColumnTotals(table);
  }

  getJaccardIndex(row: number, column: number): number {
    const sharedCount = getCount(this.#table, row, column);
    return sharedCount && sharedCount / (this.#rowTotals[row] + this.#columnTotals[column] - sharedCount);
  }

  /**
   * Returns each row's counterpart by documents: the column whose Jaccard index with it is above ½, if they share at
   * least half of the smaller group. No column occurs twice. Noise has no counterpart and is none.
   */
  matchByDocuments(): Int32Array {
    const { rowCount, offsets, columns, counts } = this.#table;
    const columnByRow = new Int32Array(rowCount).fill(NO_COUNTERPART);
    for (let row = 0; row < rowCount; row++) {
      if (row === this.#rows.noise) continue;
      for (let cell = offsets[row]; cell < offsets[row + 1]; cell++) {
        const column = columns[cell];
        const isMajority = 3 * counts[cell] > this.#rowTotals[row] + this.#columnTotals[column];
        const smallerSize = Math.min(this.#rows.sizes[row], this.#columns.sizes[column]);
        if (isMajority && 2 * counts[cell] >= smallerSize && column !== this.#columns.noise) columnByRow[row] = column;
      }
    }
    return columnByRow;
  }

  /** Returns the groups, other than noise, of whose documents the other grouping assigns fewer than half. */
  listUncoveredGroups(): SideGroup[] {
    return [this.#rows, this.#columns].flatMap(({ sizes, noise }, side) =>
      (side === 0 ? this.#rowTotals : this.#columnTotals)
        .entries()
        .filter(([group, coveredCount]) => group !== noise && 2 * coveredCount < sizes[group])
        .map(([group]) => ({ side, group }))
        .toArray(),
    );
  }
}

/**
 * Pairs each of `candidates` with its mutually nearest group, if they share a term and neither has a counterpart yet.
 * `vectors` and `counterparts` have an element for each side. The latter is updated.
 */
export function* addCounterpartsByTermsInSteps(
  vectors: readonly GroupVectors[],
  candidates: readonly SideGroup[],
  counterparts: readonly Int32Array[],
): Steps<void> {
  for (const { side, group } of candidates) {
    if (counterparts[side][group] !== NO_COUNTERPART) continue;
    const [nearest] = yield* listNearestGroupsInSteps(vectors[side], group, vectors[1 - side], 1);
    yield;
    if (!nearest?.similarity || counterparts[1 - side][nearest.group] !== NO_COUNTERPART) continue;
    const [reverse] = yield* listNearestGroupsInSteps(vectors[1 - side], nearest.group, vectors[side], 1);
    if (reverse.group !== group) continue;
    counterparts[side][group] = nearest.group;
    counterparts[1 - side][nearest.group] = group;
  }
}
