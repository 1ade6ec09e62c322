import type { Limits } from '../../../common/limits.ts';
import type { Database } from '../../database.ts';
import { readTermVectors } from '../../term-index.ts';
import type { CountEngine } from '../count-engine.ts';
import { countCodes, countCooccurrences, countTerms, listMembers, listPostings } from './count-queries.ts';
import { PostgresCountStore } from './count-store.ts';
import { selectPositions } from './filter-queries.ts';
import { countPairs } from './pair-queries.ts';

/** About 50 ms of counting. */
const MIN_STORED_WORK = 200_000;

/** Counts in the tables of record. Citus runs the aggregates on its workers. */
export function createPostgresEngine(database: Database, limits: Limits): CountEngine {
  const countStore = new PostgresCountStore(database, limits.storedCountBytes);
  return {
    maxIncrementalFraction: 1 / 2,
    selectCountStore: (work) => (work >= MIN_STORED_WORK ? countStore : undefined),
    countTerms,
    countCodes,
    countPairs,
    countCooccurrences,
    listMembers,
    listPostings,
    listTermVectors: readTermVectors,
    selectPositions,
    openFeed: () => undefined,
    runMaintenance: () => countStore.flush(),
    getMemoryUsage: () => Promise.resolve({ memoryBytes: 0, spilledBytes: 0 }),
    close: () => Promise.resolve(),
  };
}
