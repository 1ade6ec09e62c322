import { shouldYield, yieldToEventLoop } from './scheduler.ts';

/** Runs a resumable computation to its end, and yields to the event loop between steps when the time slice expires. */
export async function runSteps<T>(signal: AbortSignal, steps: Iterator<void, T>): Promise<T> {
  for (;;) {
    if (shouldYield()) await yieldToEventLoop(signal);
    const step = steps.next();
    if (step.done) return step.value;
  }
}
