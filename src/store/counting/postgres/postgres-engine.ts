import { readTermVectors } from '../../term-index.ts';
import type { CountEngine } from '../count-engine.ts';
import { countCodes, countCooccurrences, countTerms, listMembers, listPostings } from './count-queries.ts';
import { selectPositions } from './filter-queries.ts';
import { countPairs } from './pair-queries.ts';

/** Counts in the tables of record. Citus runs the aggregates on its workers. */
export const postgresEngine: CountEngine = {
  countTerms,
  countCodes,
  countPairs,
  countCooccurrences,
  listMembers,
  listPostings,
  listTermVectors: readTermVectors,
  selectPositions,
  openFeed: () => undefined,
  runMaintenance: () => Promise.resolve(),
  duckDbCountTotal: 0,
  getMemoryUsage: () => Promise.resolve({ memoryBytes: 0, spilledBytes: 0 }),
  close: () => Promise.resolve(),
};
