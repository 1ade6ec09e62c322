/** A computation that yields after each bounded amount of work. The caller may interleave others, or abandon it. */
export type Steps<Result> = Generator<void, Result, void>;

/** Runs `steps` without yielding to the event loop. */
export function runToCompletion<Result>(steps: Steps<Result>): Result {
  for (;;) {
    const step = steps.next();
    if (step.done) return step.value;
  }
}

/** Calls `visit` on consecutive ranges that cover `[0, length)`, one in each step. */
export function* forEachRangeInSteps(
  length: number,
  rangeLength: number,
  visit: (start: number, end: number) => void,
): Steps<void> {
  for (let start = 0; start < length; start += rangeLength) {
    if (start > 0) yield;
    visit(start, Math.min(length, start + rangeLength));
  }
}
