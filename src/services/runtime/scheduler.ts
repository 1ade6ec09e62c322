// Cooperative scheduling on the main thread: work yields after each time slice, and requests resume in round-robin order.
import { currentRequest } from '../../common/current-request.ts';

const TIME_SLICE_MS = 5;

interface Waiter {
  readonly resume: () => void;
  next?: Waiter;
}

/** A linked list of suspended tasks for each request. The iteration order of the map is the round-robin order. */
const queues = new Map<object, { head: Waiter; tail: Waiter }>();
let timeSliceEnd: number | undefined;

/** Whether the current time slice has expired. The first call in an event loop iteration starts the slice. */
export function shouldYield(): boolean {
  if (timeSliceEnd === undefined) {
    timeSliceEnd = performance.now() + TIME_SLICE_MS;
    setImmediate(() => void runNextTimeSlice());
  }
  return performance.now() > timeSliceEnd;
}

/** Calls `task` now if the time slice has not expired, and otherwise in a later one. Rejects if `signal` is aborted. */
export async function runCooperatively<T>(signal: AbortSignal, task: () => T): Promise<Awaited<T>> {
  if (shouldYield()) await waitForTimeSlice(currentRequest.getStore() ?? signal);
  signal.throwIfAborted();
  return await task();
}

/** For loops: `if (shouldYield()) await yieldToEventLoop(signal)`. */
export function yieldToEventLoop(signal: AbortSignal): Promise<void> {
  return runCooperatively(signal, () => {});
}

/**
 * Resolves in a later event loop iteration, once the current request has no suspended task. A batch that is dispatched
 * then does not depend on where time slices ended.
 */
export async function waitForDeferredTasks(): Promise<void> {
  const owner = currentRequest.getStore();
  do await new Promise(setImmediate);
  while (owner && queues.has(owner));
}

function waitForTimeSlice(owner: object): Promise<void> {
  return new Promise((resume) => {
    const waiter = { resume };
    const queue = queues.get(owner);
    if (queue) queue.tail = queue.tail.next = waiter;
    else queues.set(owner, { head: waiter, tail: waiter });
  });
}

async function runNextTimeSlice(): Promise<void> {
  timeSliceEnd = undefined;
  for (const [owner, queue] of queues) {
    if (shouldYield()) return;
    const { resume, next } = queue.head;
    queues.delete(owner);
    if (next) queues.set(owner, { head: next, tail: queue.tail });
    resume();
    // The resumed task runs in a microtask. Let it run before the clock is read again.
    await Promise.resolve();
  }
}
