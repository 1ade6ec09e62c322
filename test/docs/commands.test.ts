// Runs the `corpuscope` commands of each page in order, on a new server with the demo.
import { expect, test } from '@jest/globals';
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, globSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { text } from 'node:stream/consumers';
import { BIN, startServer } from '../support/server.ts';
import { createTemporaryDirectory } from '../support/temporary-directory.ts';
import { extractCommandBlocks, matchesOutput } from './pages.ts';

/** The last is labelled as sport, so that it is a suspected mislabel. */
const ARTICLES = ['goal match team', 'team wins match', 'vote party election', 'party wins election', 'election vote'];
/** The files that the pages ask the reader to bring. */
const INPUT_FILES = {
  'articles.csv': `id,label,text\n${ARTICLES.map((article, index) => `a${index},${index % 4 < 2 ? 'sport' : 'politics'},${article}\n`).join('')}`,
  'new-passages.csv': 'id,text\nnew-1,The treaty with Spain was ratified.\nnew-2,We will cut taxes and the deficit.\n',
};

const pages = globSync(['README.md', 'docs/*.md'])
  .sort()
  .map((path) => ({ path, blocks: extractCommandBlocks(readFileSync(path, 'utf8')) }))
  .filter(({ blocks }) => blocks.length > 0);

async function runCommand(command, cwd, url) {
  const script = `corpuscope() { "$NODE" "$BIN" "$@"; }\n${command}`;
  const env = { PATH: process.env.PATH, NODE: process.execPath, BIN, CORPUSCOPE_URL: url };
  const child = spawn('bash', ['-o', 'pipefail', '-c', script], { cwd, env, stdio: ['ignore', 'pipe', 'pipe'] });
  const [stdout, stderr, [status]] = await Promise.all([text(child.stdout), text(child.stderr), once(child, 'close')]);
  return { command, status, stdout, stderr };
}

/** Whether the corpus and the input files that `command` names exist. */
async function hasInputs(command, directory, server) {
  const [, name, corpus] = command.split(/\s+/);
  const inputFiles = command
    .replace(/(>|--out) \S+|#.*/g, '')
    .match(/[\w./-]+\.(csv|jsonl?|xlsx|parquet|gz|graphql)\b/g);
  if (inputFiles?.some((file) => !existsSync(join(directory, file)))) return false;
  if (['import', 'restore', 'list', 'query'].includes(name)) return true;
  return (
    (await server.graphql('query ($corpus: String!) { corpus(name: $corpus) { name } }', { corpus })).corpus !== null
  );
}

test.each(pages)(
  '$path',
  async ({ blocks }) => {
    await using server = await startServer({ args: ['--demo'] });
    using directory = createTemporaryDirectory();
    symlinkSync(resolve('examples'), join(directory.path, 'examples'));
    for (const [name, content] of Object.entries(INPUT_FILES)) writeFileSync(join(directory.path, name), content);

    for (const { commands, output } of blocks) {
      let printed = '';
      let isComplete = true;
      for (const command of commands) {
        const isRunnable = await hasInputs(command, directory.path, server);
        const result = await runCommand(command, directory.path, server.url);
        // Without its inputs a command fails, but only after its arguments have been accepted.
        const expected = isRunnable ? { status: 0 } : { stderr: expect.not.stringContaining('to see the usage') };
        expect(result).toEqual({ ...result, ...expected });
        printed += result.stdout;
        isComplete &&= isRunnable;
      }
      if (output !== undefined && isComplete) expect(matchesOutput(printed, output) ? output : printed).toBe(output);
    }
  },
  300_000,
);
