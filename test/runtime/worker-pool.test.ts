import { setMaxListeners } from 'node:events';
import { availableParallelism } from 'node:os';
import { afterEach, beforeEach, expect, test } from '@jest/globals';
import { currentRequest } from '../../src/common/current-request.ts';
import { contingencyOfLabels } from '../../src/metrics/index.ts';
import { WorkerPool } from '../../src/services/runtime/worker-pool.ts';

const labels = Array.from({ length: 20_000 }, (_, index) => index);
const table = contingencyOfLabels(
  labels.map((index) => index % 101),
  labels.map((index) => index % 103),
);
const SCORE = { metric: 'ADJUSTED_MUTUAL_INFORMATION' };

let pool: WorkerPool;
beforeEach(() => void (pool = new WorkerPool()));
afterEach(() => pool.close());

/** Starts more tasks than the pool has threads, each far too long to finish during a test. Returns an abort function. */
function startLongRequest(id) {
  const controller = new AbortController();
  setMaxListeners(0, controller.signal);
  const results = currentRequest.run({ id }, () =>
    Promise.allSettled(
      Array.from({ length: availableParallelism() + 5 }, () =>
        // Work that requests share runs with a signal of its own.
        pool.run(AbortSignal.any([controller.signal]), 'computeConfidenceInterval', table, SCORE, {
          resamples: 10_000_000,
        }),
      ),
    ),
  );
  return async () => {
    controller.abort('disconnected');
    expect(new Set((await results).map(({ reason }) => reason))).toEqual(new Set(['disconnected']));
  };
}

function runShortTask() {
  const identicalTable = contingencyOfLabels([0, 1], [1, 0]);
  return currentRequest.run({ id: 'short' }, () =>
    pool.run(new AbortController().signal, 'scoreAgreement', identicalTable, SCORE),
  );
}

test('a request with many long tasks does not block another request', async () => {
  const abortRequest = startLongRequest('long');
  expect(await runShortTask()).toBe(1);
  await abortRequest();
});

test('a queued task runs after every running task is aborted', async () => {
  const abortFirst = startLongRequest('first');
  await runShortTask();
  const abortSecond = startLongRequest('second');
  const queuedResult = runShortTask();
  await new Promise(setImmediate);
  await Promise.all([abortFirst(), abortSecond()]);
  expect(await queuedResult).toBe(1);
});
