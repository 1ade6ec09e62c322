import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';

/** Creates a directory that is removed when this process exits. */
export function createTemporaryDirectory(): string {
  const directory = mkdtempSync(join(tmpdir(), 'corpuscope-bench-'));
  process.once('exit', () => rmSync(directory, { recursive: true, force: true }));
  return directory;
}

const directory = createTemporaryDirectory();
let fileCount = 0;

/** Returns an unused path. */
export function createTemporaryPath(name: string): string {
  return join(directory, `${fileCount++}-${name}`);
}
