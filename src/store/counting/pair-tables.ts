import { allocateCells, type Cells } from '../../collections/sparse-table.ts';

/** Splits `cells` into `tableCount` lists, where cell `i` belongs to the list `tableIndexes[i]`. */
export function partitionCells(cells: Cells, tableIndexes: Int32Array, tableCount: number): Cells[] {
  const offsets = new Int32Array(tableCount + 1);
  for (let index = 0; index < tableIndexes.length; index++) offsets[tableIndexes[index] + 1]++;
  for (let table = 0; table < tableCount; table++) offsets[table + 1] += offsets[table];
  const next = offsets.slice();
  const { rows, columns, counts } = allocateCells(tableIndexes.length);
  for (let index = 0; index < tableIndexes.length; index++) {
    const target = next[tableIndexes[index]]++;
    rows[target] = cells.rows[index];
    columns[target] = cells.columns[index];
    counts[target] = cells.counts[index];
  }
  return Array.from({ length: tableCount }, (_, table) => {
    const [start, end] = [offsets[table], offsets[table + 1]];
    return {
      rows: rows.subarray(start, end),
      columns: columns.subarray(start, end),
      counts: counts.subarray(start, end),
    };
  });
}
