// PGlite computes on the calling thread, so it runs in a worker. Messages carry PostgreSQL's wire protocol.
import { setFlagsFromString } from 'node:v8';
import { parentPort, workerData } from 'node:worker_threads';
import { PGlite, type Extension } from '@electric-sql/pglite';
import { syncDescriptor, toPrivateMode } from './file-system.ts';

export type Request = Uint8Array | 'reset' | 'close';
export type Reply = Uint8Array | 'ready' | { fatal: string };

interface Fs {
  lookupNode: (parent: object, name: string) => object;
  destroyNode: (node: object) => void;
}

interface NodeFs {
  node_ops: { mknod: (parent: object, name: string, mode: number) => object };
  stream_ops: { fsync?: (stream: { nfd: number; node: object }) => number };
  realPath: (node: object) => string;
  createNode: (parent: object, name: string, mode: number) => object;
  doSetAttr: (target: unknown, node: object, attributes: { mode?: number }, ...operations: unknown[]) => void;
  tryFSOperation: (operation: () => void) => void;
}

const SETTINGS = {
  // PGlite's fdatasync does nothing.
  wal_sync_method: 'fsync',
  wal_level: 'minimal',
  max_wal_senders: 0,
  wal_init_zero: 'off',
  // A checkpoint then removes old WAL segments, which may contain deleted text.
  wal_recycle: 'off',
  wal_buffers: '4MB',
  shared_buffers: '64MB',
  // The default of 1,000 would leave few of a process's usual 1,024 descriptors.
  max_files_per_process: 128,
  // Messages can quote users' text.
  log_min_messages: 'fatal',
  log_min_error_statement: 'panic',
};

/** Bounds the size of the WAL, the duration of recovery, and the time for which a checkpoint blocks queries. */
const CHECKPOINT_WAL_BYTES = 64 * 2 ** 20;
const CHECKPOINT_POLL_MS = 200;
/** The ReadyForQuery message of a connection that is in no transaction. */
const IDLE_MESSAGE = Buffer.from('Z\0\0\0\x05I');

const port = parentPort!;

/**
 * Patches Emscripten's file system. It has no fsync, which would leave acknowledged writes in the page cache, it
 * ignores PostgreSQL's umask, which would make files accessible to other users, and it remembers a file that it failed
 * to create, which would make every retry fail with EEXIST.
 */
function patchFileSystem({ FS, NODEFS }: { FS: Fs; NODEFS: NodeFs }): void {
  NODEFS.stream_ops.fsync = ({ nfd, node }) => {
    NODEFS.tryFSOperation(() => syncDescriptor(nfd, NODEFS.realPath(node)));
    return 0;
  };
  const { mknod } = NODEFS.node_ops;
  NODEFS.node_ops.mknod = (parent, name, mode) => {
    try {
      return mknod(parent, name, mode);
    } catch (error) {
      FS.destroyNode(FS.lookupNode(parent, name));
      throw error;
    }
  };
  const { createNode, doSetAttr } = NODEFS;
  NODEFS.createNode = (parent, name, mode) => createNode(parent, name, toPrivateMode(mode));
  NODEFS.doSetAttr = (target, node, { mode, ...attributes }, ...operations) =>
    doSetAttr(target, node, { ...attributes, mode: mode && toPrivateMode(mode) }, ...operations);
}

const fileSystemPatch: Extension = {
  name: 'file-system-patch',
  setup: (_database, options) =>
    Promise.resolve({ emscriptenOpts: { ...options, preRun: [...options.preRun, patchFileSystem] } }),
};

/** PGlite would continue after a panic, as on a full disk. Exiting lets a new thread recover from the WAL. */
function exitOnPanic(line: string): boolean {
  const fatal = /(?:PANIC|FATAL): +(.*)/.exec(line)?.[1];
  if (fatal === undefined) return false;
  port.postMessage({ fatal } satisfies Reply);
  return process.exit(1);
}

const database = await PGlite.create({
  dataDir: `file://${workerData as string}`,
  extensions: { fileSystemPatch },
  onStderr: exitOnPanic,
  startParams: [
    ...PGlite.defaultStartParams.filter((parameter) => parameter !== '-F'),
    ...Object.entries(SETTINGS).flatMap(([name, value]) => ['-c', `${name}=${value}`]),
  ],
});

// PostgreSQL makes many calls to small functions, so more inlining speeds up counting by about a sixth. The flags are
// set after the imports, because the compile cache is valid only for the flags that it was written with.
setFlagsFromString('--wasm-inlining-budget=50000');
setFlagsFromString('--wasm-inlining-factor=20');

async function handleRequest(request: Request): Promise<void> {
  if (request === 'close') {
    await database.close();
    port.close();
  } else if (request === 'reset') {
    await database.exec('ROLLBACK');
    port.postMessage('ready' satisfies Reply);
  } else {
    const chunks: Uint8Array[] = [];
    await database.execProtocolRawStream(request, { syncToFs: false, onRawData: (data) => chunks.push(data.slice()) });
    const reply = Buffer.concat(chunks);
    const isIdle = IDLE_MESSAGE.equals(reply.subarray(-IDLE_MESSAGE.length));
    if (reply.length > 0) port.postMessage(reply satisfies Reply);
    // After a failure, as on a full disk, the WAL is kept until the next checkpoint.
    if (isIdle) await checkpointIfDue().catch(() => {});
  }
}

let lastPolledAt = 0;

/** PGlite runs no checkpointer. Polling between statements bounds the WAL during a write of any length. */
async function checkpointIfDue(): Promise<void> {
  if (performance.now() - lastPolledAt < CHECKPOINT_POLL_MS) return;
  lastPolledAt = performance.now();
  const [{ rows }] = await database.exec(`
    SELECT 1 FROM pg_control_checkpoint() WHERE pg_current_wal_insert_lsn() - redo_lsn > ${CHECKPOINT_WAL_BYTES}`);
  if (rows.length > 0) await database.exec('CHECKPOINT');
}

let queue = Promise.resolve();
port.on('message', (request: Request) => {
  queue = queue.then(() => handleRequest(request));
});
