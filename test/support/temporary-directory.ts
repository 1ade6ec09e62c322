import { mkdtempDisposableSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';

/** Creates a directory that is removed on disposal. */
export function createTemporaryDirectory() {
  return mkdtempDisposableSync(join(tmpdir(), 'corpuscope-test-'));
}
