import { afterAll, describe, expect, test } from '@jest/globals';
import { getOperationAST, parse } from 'graphql';
import { execFile } from 'node:child_process';
import { globSync, readFileSync } from 'node:fs';
import { promisify } from 'node:util';
import { formatLikeExample, extractQueries } from './docs/pages.ts';
import { useServer } from './support/use-server.ts';

const server = useServer({ args: ['--demo'] });

const readText = (path) => readFileSync(path, 'utf8');
const pages = globSync(['README.md', 'CONTRIBUTING.md', 'docs/*.md'])
  .sort()
  .map((path) => ({ path, queries: extractQueries(readText(path)) }))
  .filter(({ queries }) => queries.length > 0);

/** A server started with --demo loads the demo's corpora if they are missing. */
async function reloadDemo() {
  const { corpora } = await server.graphql('{ corpora(first: 1000) { nodes { name } } }');
  for (const { name } of corpora.nodes) {
    await server.graphql('mutation ($name: String!) { deleteCorpus(name: $name) }', { name });
  }
  await server.stop();
  await server.start();
}

describe.each(pages)('$path', ({ queries }) => {
  let hasWritten = false;
  afterAll(async () => {
    if (hasWritten) await reloadDemo();
  });

  test.each(queries)('the query on line $line', async ({ query, response }) => {
    hasWritten ||= getOperationAST(parse(query))?.operation === 'mutation';
    const data = await server.graphql(query);
    // A lookup of a misspelled corpus returns null instead of an error.
    if (response === undefined) expect(Object.values(data)).not.toContain(null);
    else expect(formatLikeExample(data, response)).toEqual(JSON.parse(response));
  });
});

describe('examples', () => {
  test.each(globSync('examples/**/*.graphql'))('%s', async (path) => {
    expect(JSON.stringify(await server.graphql(readText(path)))).not.toMatch(/"(corpus|run)":null|:\[\]/);
  });

  test('examples/dashboard.ts prints the three best runs', async () => {
    const { stdout } = await promisify(execFile)(process.execPath, ['examples/dashboard.ts'], {
      env: { CORPUSCOPE_URL: server.url },
    });
    expect(stdout).toMatch(/^(?:[1-3]\. kmeans-\S+: AMI 0\.\d{3}, V-measure 0\.\d{3}\n){3}$/);
  });
});
