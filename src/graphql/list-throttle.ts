// Paces the completion of a request's lists, to bound the memory of its unfinished fields and the length of its steps.
import { shouldYield, yieldToEventLoop } from '../services/runtime/scheduler.ts';
import type { ResponseBudget } from './response-budget.ts';
import type { QueuedResponse, ResponseQueue } from './response-queue.ts';

/** Lists pause above this number of unsettled resolvers, which bounds the work that one database result can release. */
const MAX_PENDING_RESOLVERS = 2000;
/** A response that has used less than this fraction of the limits never waits for another. */
const MIN_QUEUED_FRACTION = 0.1;

export class ListThrottle implements QueuedResponse, Disposable {
  readonly #budget: ResponseBudget;
  readonly #queue: ResponseQueue;
  readonly #signal: AbortSignal;
  /** A stack. The innermost list resumes first, so an item is finished and its state freed before the next one starts. */
  readonly #pausedLists: (() => void)[] = [];
  #pendingCount: number = 0;
  #isResuming: boolean = false;
  #isDisposed: boolean = false;

  constructor(budget: ResponseBudget, queue: ResponseQueue, signal: AbortSignal) {
    this.#budget = budget;
    this.#queue = queue;
    this.#signal = signal;
  }

  get limitFraction(): number {
    return this.#budget.limitFraction;
  }

  shouldPause(): boolean {
    if (this.#pendingCount > MAX_PENDING_RESOLVERS) return true;
    if (this.limitFraction < MIN_QUEUED_FRACTION || this.#isDisposed) return false;
    this.#queue.add(this);
    return this.#queue.mustWait(this);
  }

  addPendingResolver(): void {
    this.#pendingCount++;
  }

  removePendingResolver(): void {
    if (--this.#pendingCount <= MAX_PENDING_RESOLVERS / 2) this.resume();
  }

  /** graphql-js completes an array without interruption, but awaits each item of an async iterable. */
  async *iterateItems(items: ArrayLike<unknown>): AsyncGenerator {
    for (let index = 0; index < items.length; index++) {
      if (shouldYield()) await yieldToEventLoop(this.#signal).catch(createPendingPromise);
      if (this.shouldPause()) await new Promise<void>((resume) => this.#pausedLists.push(resume));
      yield items[index];
    }
  }

  [Symbol.dispose](): void {
    this.#isDisposed = true;
    this.#queue.delete(this);
  }

  resume(): void {
    if (this.#isResuming || this.#pausedLists.length === 0) return;
    this.#isResuming = true;
    void this.#resumeLists();
  }

  /** Resumes one list at a time. If all resumed at once, nearly all would pause again. */
  async #resumeLists(): Promise<void> {
    while (this.#pausedLists.length > 0 && !this.shouldPause() && !this.#signal.aborted) {
      this.#pausedLists.pop()!();
      await yieldToEventLoop(this.#signal).catch(() => {});
    }
    this.#isResuming = false;
  }
}

/**
 * An aborted request has its response already, so its unfinished fields are left to the garbage collector. If they
 * failed instead, graphql-js would build an error for each of them in one step.
 */
export function createPendingPromise(): Promise<never> {
  return new Promise(() => {});
}
