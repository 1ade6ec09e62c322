import DataLoader from 'dataloader';
import { waitForDeferredTasks } from './scheduler.ts';

/** Creates a DataLoader whose batches are not split where the request yields to the event loop. */
export function createBatchLoader<Key, Value, CacheKey = Key>(
  loadBatch: DataLoader.BatchLoadFn<Key, Value>,
  options?: DataLoader.Options<Key, Value, CacheKey>,
): DataLoader<Key, Value, CacheKey> {
  return new DataLoader(loadBatch, {
    ...options,
    batchScheduleFn: (dispatch) => void waitForDeferredTasks().then(dispatch),
  });
}
