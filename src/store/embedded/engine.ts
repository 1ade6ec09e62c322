import { extname } from 'node:path';
import { Duplex } from 'node:stream';
import { Worker } from 'node:worker_threads';
import { UserError } from '../../common/errors.ts';
import { prepareDatabaseDirectory } from './database-directory.ts';
import type { Reply, Request } from './worker.ts';

const WORKER_URL = new URL(`worker${extname(import.meta.filename)}`, import.meta.url);
const TERMINATE_MESSAGE_TYPE = 'X'.charCodeAt(0);

/** PGlite in a worker thread, which is restarted by the next connection if it has exited. */
export class EmbeddedEngine {
  readonly #directory: string;
  #worker: Worker | undefined;

  private constructor(directory: string) {
    this.#directory = directory;
  }

  static async open(dataDir: string): Promise<EmbeddedEngine> {
    // A separate thread creates the database, so that the memory that initdb uses is released.
    const directory = await prepareDatabaseDirectory(dataDir, async (newDirectory) => {
      if ((await stopWorker(startWorker(newDirectory))) === 0) return;
      throw new UserError('UNAVAILABLE', `Could not create a database in ${dataDir}. Check whether its disk is full.`);
    });
    return new EmbeddedEngine(directory);
  }

  /** Returns a stream that `pg` uses in place of a TCP socket. Only one may be open at a time. */
  createSocket(): Duplex {
    this.#worker ??= startWorker(this.#directory).once('exit', () => (this.#worker = undefined));
    return new WorkerSocket(this.#worker);
  }

  async close(): Promise<void> {
    if (this.#worker) await stopWorker(this.#worker);
  }
}

class WorkerSocket extends Duplex {
  readonly #worker: Worker;
  #isReady: boolean = false;

  constructor(worker: Worker) {
    super();
    this.#worker = worker
      .on('message', this.#handleReply)
      .on('error', this.#handleFailure)
      .on('exit', this.#handleFailure);
  }

  /** Rolls back any transaction that the previous connection left open. */
  connect(): void {
    this.#worker.postMessage('reset' satisfies Request);
  }

  setNoDelay(): void {}
  ref(): void {}
  unref(): void {}
  override _read(): void {}

  /** `pg` writes complete protocol messages, as PGlite requires. */
  override _writev(writes: { chunk: Buffer }[], done: () => void): void {
    const message = Buffer.allocUnsafeSlow(writes.reduce((length, { chunk }) => length + chunk.length, 0));
    writes.reduce((offset, { chunk }) => offset + chunk.copy(message, offset), 0);
    if (message[0] !== TERMINATE_MESSAGE_TYPE) this.#worker.postMessage(message satisfies Request, [message.buffer]);
    done();
  }

  override _final(done: () => void): void {
    done();
    this.destroy();
  }

  override _destroy(error: Error | null, done: (error: Error | null) => void): void {
    this.#worker.off('message', this.#handleReply).off('error', this.#handleFailure).off('exit', this.#handleFailure);
    done(error);
  }

  readonly #handleReply = (reply: Reply): void => {
    if (reply === 'ready') {
      this.#isReady = true;
      this.emit('connect');
    } else if ('fatal' in reply) {
      this.destroy(new UserError('UNAVAILABLE', `The embedded database stopped: ${reply.fatal}.`));
    } else if (this.#isReady) {
      this.push(Buffer.from(reply.buffer, reply.byteOffset, reply.byteLength));
    }
  };

  readonly #handleFailure = (cause: unknown): void => {
    this.destroy(
      new UserError('UNAVAILABLE', 'The embedded database stopped. Check whether its disk is full.', { cause }),
    );
  };
}

function startWorker(directory: string): Worker {
  // An error is followed by an exit, which the callers handle.
  return new Worker(WORKER_URL, { workerData: directory }).on('error', () => {});
}

/** Resolves to the thread's exit code. */
function stopWorker(worker: Worker): Promise<number> {
  worker.postMessage('close' satisfies Request);
  return new Promise((resolve) => worker.once('exit', resolve));
}
