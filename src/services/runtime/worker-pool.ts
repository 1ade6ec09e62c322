import { availableParallelism } from 'node:os';
import { extname } from 'node:path';
import pLimit, { type LimitFunction } from 'p-limit';
import type { Piscina } from 'piscina';
import { currentRequest } from '../../common/current-request.ts';
import type * as tasks from './worker-tasks.ts';

type Tasks = typeof tasks;

const WORKER_URL = new URL(`worker-tasks${extname(import.meta.filename)}`, import.meta.url);
const IDLE_TIMEOUT_MS = 30_000;
const THREADS_PER_REQUEST = Math.max(2, availableParallelism() - 1);
/** Tasks are not preempted, so the pool has more threads than one request may use. */
const MAX_THREADS = THREADS_PER_REQUEST + 2;

/** Threads for resampling and large matchings. They start on demand, and aborting a task terminates its thread. */
export class WorkerPool {
  #pool: Promise<Piscina> | undefined;
  readonly #requestLimiters: WeakMap<object, LimitFunction> = new WeakMap();
  /** Tasks queue here, because Piscina starts no thread for its own queue after aborts have terminated all of them. */
  readonly #poolLimiter: LimitFunction = pLimit(MAX_THREADS);

  /** Validate `args` first: an error thrown in a worker loses its class and its code. */
  run<Task extends keyof Tasks>(
    signal: AbortSignal,
    task: Task,
    ...args: Parameters<Tasks[Task]>[0]
  ): Promise<ReturnType<Tasks[Task]>> {
    const owner = currentRequest.getStore() ?? signal;
    const requestLimiter = this.#requestLimiters.getOrInsertComputed(owner, () => pLimit(THREADS_PER_REQUEST));
    return requestLimiter(() =>
      this.#poolLimiter(async () => {
        try {
          signal.throwIfAborted();
          return await (await this.#getPool()).run(args, { name: task, signal });
        } catch (error) {
          signal.throwIfAborted();
          throw error;
        }
      }),
    );
  }

  async close(): Promise<void> {
    await (await this.#pool)?.destroy();
  }

  #getPool(): Promise<Piscina> {
    return (this.#pool ??= import('piscina').then(
      ({ Piscina }) =>
        new Piscina({
          filename: WORKER_URL.href,
          minThreads: 0,
          maxThreads: MAX_THREADS,
          idleTimeout: IDLE_TIMEOUT_MS,
        }),
    ));
  }
}
