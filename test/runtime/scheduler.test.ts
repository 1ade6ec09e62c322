import { expect, test } from '@jest/globals';
import { currentRequest } from '../../src/common/current-request.ts';
import { runCooperatively, shouldYield, waitForDeferredTasks } from '../../src/services/runtime/scheduler.ts';

function exhaustTimeSlice() {
  while (!shouldYield());
}

test('suspended tasks resume in round-robin order by request, in their own async context', async () => {
  const requestIds: string[] = [];
  const recordRequestId = () => requestIds.push(currentRequest.getStore()!.id);
  const scheduleTasks = (id, length) =>
    currentRequest.run({ id }, () =>
      Array.from({ length }, () => runCooperatively(new AbortController().signal, recordRequestId)),
    );
  exhaustTimeSlice();
  await Promise.all([...scheduleTasks('a', 5), ...scheduleTasks('b', 2)]);
  expect(requestIds.join('')).toBe('ababaaa');
});

test('waitForDeferredTasks waits across time slices', async () => {
  await currentRequest.run({ id: 'a' }, async () => {
    let finishedCount = 0;
    exhaustTimeSlice();
    for (let index = 0; index < 4; index++) {
      void runCooperatively(new AbortController().signal, () => {
        exhaustTimeSlice();
        finishedCount++;
      });
    }
    await waitForDeferredTasks();
    expect(finishedCount).toBe(4);
  });
});

test('a suspended task does not run if its signal is aborted', async () => {
  const controller = new AbortController();
  let hasRun = false;
  exhaustTimeSlice();
  const result = runCooperatively(controller.signal, () => (hasRun = true));
  controller.abort(new Error('disconnected'));
  await expect(result).rejects.toThrow('disconnected');
  expect(hasRun).toBe(false);
});
