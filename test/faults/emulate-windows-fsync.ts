// Preloaded with --import. Makes fsync fail as on Windows: with EPERM for a directory or a read-only handle.
import fs from 'node:fs';
import { open } from 'node:fs/promises';
import { syncBuiltinESMExports } from 'node:module';
import { isMainThread } from 'node:worker_threads';

function requireWritable(descriptor: number) {
  try {
    fs.writeSync(descriptor, Buffer.alloc(0));
  } catch {
    const kind = fs.fstatSync(descriptor).isDirectory() ? 'directory' : 'file';
    fs.appendFileSync(process.env.FSYNC_LOG!, `${isMainThread ? 'main' : 'worker'} ${kind}\n`);
    throw Object.assign(new Error('EPERM: operation not permitted, fsync'), { code: 'EPERM' });
  }
}

const { fsyncSync } = fs;
fs.fsyncSync = (descriptor) => {
  requireWritable(descriptor);
  fsyncSync(descriptor);
};
syncBuiltinESMExports();

await using handle = await open(import.meta.filename);
Object.getPrototypeOf(handle).sync = async function () {
  fs.fsyncSync(this.fd);
};
