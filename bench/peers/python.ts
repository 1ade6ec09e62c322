import { type ChildProcessByStdio, spawn } from 'node:child_process';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import type { Readable, Writable } from 'node:stream';
import type { Measurement } from '../support/measure.ts';
import { endProcess } from '../support/processes.ts';
import { getPeerPath } from './prefix.ts';

/** A Python process that keeps its data between calls and times each call itself, so the time excludes the pipe. */
export class Python implements AsyncDisposable {
  readonly #child: ChildProcessByStdio<Writable, Readable, null>;
  readonly #lines: AsyncIterator<string>;

  constructor() {
    // An empty environment: a setting such as OPENBLAS_CORETYPE or OMP_NUM_THREADS could slow the peer down.
    this.#child = spawn(getPeerPath('bin/python'), ['-B', '-X', 'utf8', join(import.meta.dirname, 'worker.py')], {
      env: {},
      stdio: ['pipe', 'pipe', 'inherit'],
    });
    this.#lines = createInterface(this.#child.stdout)[Symbol.asyncIterator]();
  }

  get pid(): number {
    return this.#child.pid!;
  }

  /** Calls a function of a module in this directory, named as in `terms.numpy_chi2`. */
  async call<Output>(name: `${string}.${string}`, ...values: unknown[]): Promise<Measurement<Output>> {
    this.#child.stdin.write(`${JSON.stringify([...name.split('.'), values])}\n`);
    const { done, value } = await this.#lines.next();
    if (done) throw new Error(`Python failed in ${name}.`);
    return JSON.parse(value);
  }

  [Symbol.asyncDispose](): Promise<void> {
    return endProcess(this.#child);
  }
}
