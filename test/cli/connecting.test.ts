import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from '@jest/globals';
import { useTemporaryDirectory } from '../files/support.ts';
import { startServer } from '../support/server.ts';
import { createCliRunner, runCli } from './support.ts';

const { directory, write: writeFile } = useTemporaryDirectory();
const { expectSuccess, expectFailure } = createCliRunner(() => ({ cwd: directory }));

writeFile('a.csv', 'id,text\n1,hello\n');

test('a query, a dry run and an invalid file create no data directory', async () => {
  expect(await expectFailure(['list'])).toContain('There is no data directory at');
  await expectSuccess(['import', 'a', 'a.csv', '--dry-run']);
  expect(await expectFailure(['import', 'a', 'a.csv', '--text', 'body'])).toContain('no column "body"');
  expect(await expectFailure(['restore', 'a.csv'])).toContain('corpuscope export');
  expect(existsSync(join(directory, 'corpuscope-data'))).toBe(false);
});

test('without a server, concurrent commands lock the DATA_DIR of .env in sequence', async () => {
  writeFile('project/.env', 'DATA_DIR=store\n');
  const cwd = join(directory, 'project');
  const imports = await Promise.all(['a', 'b'].map((name) => runCli(['import', name, '../a.csv'], { cwd })));
  for (const { status, stderr } of imports) {
    expect({ status, stderr }).toEqual({
      status: 0,
      stderr: expect.stringMatching(/Using the data directory .*store/),
    });
  }
  const corpora = JSON.parse(await expectSuccess(['list', '--format', 'json'], { cwd }));
  expect(corpora.map(({ corpus }) => corpus).sort()).toEqual(['a', 'b']);
});

test("a command finds the data directory's server, and sends the configured token", async () => {
  const server = await startServer({ database: 'embedded', env: { WRITE_TOKEN: 'a-token-for-writing' } });
  try {
    const { status, stderr } = await runCli(['import', 'a', 'a.csv'], { cwd: directory, env: server.env });
    expect({ status, stderr }).toEqual({ status: 0, stderr: `Using the server at ${server.url}\n` });
    expect(await expectFailure(['list', '--url', server.url])).toContain('--token');
    expect(await expectSuccess(['list', '--url', server.url, '--token', 'a-token-for-writing'])).toMatch(/^a +1 /m);
  } finally {
    await server.close();
  }
});

test("a private server's internal error is printed with its cause", async () => {
  const preload = writeFile(
    'fault.cjs',
    'Intl.Segmenter.prototype.segment = () => { throw new Error("injected fault"); };',
  );
  const env = { DATA_DIR: 'faulty', NODE_OPTIONS: `--require ${JSON.stringify(preload)}` };
  // Thai text is segmented by Intl.Segmenter.
  expect(await expectFailure('import thai -', { env, input: 'text\nภาษาไทย\n' })).toMatch(
    /^server log: .*injected fault/m,
  );
});
