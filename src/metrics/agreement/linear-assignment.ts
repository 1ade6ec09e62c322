import { transposeTable } from '../../collections/sparse-operations.ts';
import type { SparseTable } from '../../collections/sparse-table.ts';
import { UNMATCHED } from './contingency.ts';

const EPSILON_SCALING_FACTOR = 8;
/** The smallest ε, as a fraction of the largest weight. It is well above the rounding error of a price. */
const MIN_RELATIVE_EPSILON = 2 ** -46;
/** `isOptimal` stops after this many passes over the cells, when another auction round is cheaper. */
const MAX_OPTIMALITY_CHECK_PASSES = 6;

/** One side of the bipartite graph (rows or columns), which bids for the objects of the other side. */
interface Bidders {
  /** One row for each bidder; `counts` contains the edge weights. */
  readonly edges: SparseTable;
  readonly assignments: Int32Array;
  /** Each bidder's dual variable. Seen from the other side, it is that object's price. */
  readonly profits: Float64Array;
}

/**
 * Finds a maximum-weight one-to-one matching of rows to columns, and returns its cell indexes in ascending order. Cells
 * of weight 0 are never matched.
 *
 * This is the forward/reverse auction algorithm of Bertsekas and Castañón with ε-scaling. Each round ends within ε per
 * match of the optimum, and ε shrinks until the matching is proved optimal or ε reaches the rounding error. Shortest
 * augmenting paths are slow on contingency tables, because their many ties and near ties make every search revisit the
 * same large subgraph.
 */
export function solveLinearAssignment(table: SparseTable, weights: Float64Array): Int32Array {
  const rows = createBidders({ ...table, counts: weights });
  const columns = createBidders(transposeTable(rows.edges));
  // The smaller side bids first; otherwise the surplus bidders would raise every price to its maximum.
  const [smallerSide, largerSide] = table.rowCount <= table.columnCount ? [rows, columns] : [columns, rows];
  let maxWeight = 0;
  for (let cellIndex = 0; cellIndex < weights.length; cellIndex++) maxWeight = Math.max(maxWeight, weights[cellIndex]);

  const tolerance = maxWeight * MIN_RELATIVE_EPSILON;
  for (let epsilon = maxWeight / EPSILON_SCALING_FACTOR; epsilon > tolerance; epsilon /= EPSILON_SCALING_FACTOR) {
    unassignSlackViolators(smallerSide, largerSide, epsilon);
    runAuction(smallerSide, largerSide, epsilon);
    runAuction(largerSide, smallerSide, epsilon);
    if (isOptimal(smallerSide, largerSide, tolerance)) break;
  }
  return getMatchedCells(rows).filter((cellIndex) => cellIndex !== UNMATCHED);
}

function createBidders(edges: SparseTable): Bidders {
  const { rowCount } = edges;
  return { edges, assignments: new Int32Array(rowCount).fill(UNMATCHED), profits: new Float64Array(rowCount) };
}

function getMatchedCells({ edges, assignments }: Bidders): Int32Array {
  return assignments.map((object, bidder) =>
    object === UNMATCHED ? UNMATCHED : edges.columns.indexOf(object, edges.offsets[bidder]),
  );
}

/** Unassigns each bidder that violates ε-complementary slackness. */
function unassignSlackViolators({ edges, assignments, profits }: Bidders, objects: Bidders, epsilon: number): void {
  const { rowCount, offsets, columns, counts: weights } = edges;
  const prices = objects.profits;
  for (let bidder = 0; bidder < rowCount; bidder++) {
    let best = 0;
    for (let cellIndex = offsets[bidder], end = offsets[bidder + 1]; cellIndex < end; cellIndex++) {
      const gain = weights[cellIndex] - prices[columns[cellIndex]];
      if (gain > best) best = gain;
    }
    if (best <= profits[bidder] + epsilon / 2) continue;
    profits[bidder] = best;
    if (assignments[bidder] !== UNMATCHED) objects.assignments[assignments[bidder]] = UNMATCHED;
    assignments[bidder] = UNMATCHED;
  }
}

/** Runs until every bidder is assigned or has no profitable object. An assigned object never becomes unassigned. */
function runAuction({ edges, assignments, profits }: Bidders, objects: Bidders, epsilon: number): void {
  const { rowCount, offsets, columns, counts: weights } = edges;
  const { assignments: owners, profits: prices } = objects;
  const queue = new Int32Array(rowCount);
  let queueLength = 0;
  for (let bidder = 0; bidder < rowCount; bidder++) {
    if (assignments[bidder] === UNMATCHED && profits[bidder] > 0) queue[queueLength++] = bidder;
  }

  while (queueLength > 0) {
    const roundSize = queueLength;
    queueLength = 0;
    for (let queueIndex = 0; queueIndex < roundSize; queueIndex++) {
      const bidder = queue[queueIndex];
      let best = 0;
      let secondBest = 0;
      let bestCellIndex = 0;
      for (let cellIndex = offsets[bidder], end = offsets[bidder + 1]; cellIndex < end; cellIndex++) {
        const gain = weights[cellIndex] - prices[columns[cellIndex]];
        if (gain <= secondBest) continue;
        secondBest = Math.min(gain, best);
        if (gain <= best) continue;
        best = gain;
        bestCellIndex = cellIndex;
      }
      if (best <= epsilon / 2) {
        profits[bidder] = 0;
        continue;
      }
      const object = columns[bestCellIndex];
      const previousOwner = owners[object];
      profits[bidder] = previousOwner === UNMATCHED ? best : Math.max(0, secondBest - epsilon);
      prices[object] = weights[bestCellIndex] - profits[bidder];
      assignments[bidder] = object;
      owners[object] = bidder;
      if (previousOwner === UNMATCHED) continue;
      assignments[previousOwner] = UNMATCHED;
      queue[queueLength++] = previousOwner;
    }
  }
}

/**
 * Checks optimality by duality: there must be prices at which no bidder prefers another object, no profit is negative
 * and unmatched objects cost 0. Searches for the lowest such prices by Bellman–Ford relaxation. May return false for an
 * optimal matching, if the search exceeds `MAX_OPTIMALITY_CHECK_PASSES`.
 */
function isOptimal(bidders: Bidders, objects: Bidders, tolerance: number): boolean {
  const { rowCount, offsets, columns, counts: weights } = bidders.edges;
  const matched = getMatchedCells(bidders);
  const prices = new Float64Array(objects.assignments.length);
  const queue = Array.from(matched.keys());
  const isQueued = new Uint8Array(rowCount).fill(1);
  let remainingVisits = MAX_OPTIMALITY_CHECK_PASSES * weights.length;
  for (const bidder of queue) {
    isQueued[bidder] = 0;
    const cell = matched[bidder];
    const profit = cell === UNMATCHED ? 0 : weights[cell] - prices[columns[cell]];
    remainingVisits -= offsets[bidder + 1] - offsets[bidder];
    if (profit < -tolerance || remainingVisits < 0) return false;
    for (let cellIndex = offsets[bidder], end = offsets[bidder + 1]; cellIndex < end; cellIndex++) {
      const price = weights[cellIndex] - profit;
      if (price <= prices[columns[cellIndex]] + tolerance) continue;
      const owner = objects.assignments[columns[cellIndex]];
      if (owner === UNMATCHED) return false;
      prices[columns[cellIndex]] = price;
      if (isQueued[owner] === 0) queue.push(owner);
      isQueued[owner] = 1;
    }
  }
  return true;
}
