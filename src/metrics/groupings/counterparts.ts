// Finds the group of another grouping that continues each group.
import { getColumnTotals, getCount, getRowTotals, type SparseTable } from '../../collections/sparse-table.ts';

/** The value, in an array of columns by row, for a row without a counterpart. */
export const NO_COUNTERPART = -1;

/** One of the two groupings, indexed like its axis of the table. */
export interface CounterpartSide {
  /** The size of each group, including the documents that the other grouping does not assign. */
  readonly sizes: ArrayLike<number>;
  readonly noise: number | undefined;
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

  /** Whether, for either group, the other grouping assigns fewer than half of its documents. */
  hasLowCoverage(row: number, column: number): boolean {
    return (
      2 * this.#rowTotals[row] < this.#rows.sizes[row] || 2 * this.#columnTotals[column] < this.#columns.sizes[column]
    );
  }
}
