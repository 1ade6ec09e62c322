import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { gunzipSync } from 'node:zlib';
import { UserError } from '../common/errors.ts';
import { Client, getCorpusPath } from './client.ts';
import { DemoStatusDocument } from './generated/operations.ts';

const DEMO_DIRECTORY = join(import.meta.dirname, '../../generated/demo');
const TITLED_RUNS = ['kmeans-5-seed0', 'kmeans-10-seed0'];

async function uploadDemoFile(
  client: Client,
  corpus: string,
  route: 'documents' | 'groupings' | 'titles',
  run?: string,
): Promise<void> {
  const body = gunzipSync(await readFile(join(DEMO_DIRECTORY, `${corpus}.${route}${run ? `.${run}` : ''}.jsonl.gz`)));
  try {
    await client.upload('POST', getCorpusPath(corpus, route) + (run ? `?grouping=${run}` : ''), [body]);
  } catch (error) {
    // CONFLICT: another server loaded the file concurrently. NOT_FOUND: the user created or edited this corpus.
    if (!(error instanceof UserError && ['CONFLICT', 'NOT_FOUND'].includes(error.code))) throw error;
  }
}

/** Uploads the parts of the demo that the server lacks. Each is atomic, so an interrupted load resumes at the next start. */
export async function loadDemo(url: string, token: string | undefined): Promise<void> {
  const client = new Client(url, token);
  const { sotu, chinese } = await client.graphql(DemoStatusDocument);
  if (!sotu) await uploadDemoFile(client, 'sotu', 'documents');
  if (!sotu?.runs.totalCount) {
    await uploadDemoFile(client, 'sotu', 'groupings');
    for (const run of TITLED_RUNS) await uploadDemoFile(client, 'sotu', 'titles', run);
  }
  if (!chinese) await uploadDemoFile(client, 'zh-demo', 'documents');
}
