// Creating an embedded database takes seconds, so the tests copy one.
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { startServer } from './server.ts';

export default async function createTemplateDatabase() {
  const directory = mkdtempSync(join(tmpdir(), 'corpuscope-template-'));
  process.on('exit', () => rmSync(directory, { recursive: true, force: true }));
  const server = await startServer({ env: { DATA_DIR: directory } });
  await server.stop();
  await server.close();
  process.env.TEST_TEMPLATE_DIR = directory;
}
