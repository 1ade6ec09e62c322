import { globSync, readFileSync } from 'node:fs';
import { describe, expect, test } from '@jest/globals';
import { getIntrospectionQuery, parse, print, separateOperations } from 'graphql';
import { uploadDocuments, uploadRuns } from './http/support.ts';
import { describeInBrowser } from './support/browser.ts';
import { useServer } from './support/use-server.ts';

const TOKEN = 'a-token-for-reading-and-writing';
const TOUR = globSync('examples/tour/*')
  .sort()
  .map((path) => readFileSync(path, 'utf8'))
  .join('\n');
const local = useServer();
const demo = useServer({ args: ['--demo'] });
const production = useServer({ env: { NODE_ENV: 'production', WRITE_TOKEN: TOKEN } });

async function fetchSandboxConfig(server) {
  const response = await fetch(server.url, { headers: { accept: 'text/html' } });
  expect([response.status, response.url]).toEqual([200, `${server.url}/graphql`]);
  return JSON.parse(/embeddedSandboxConfig = (.*);/.exec(await response.text())![1]);
}

/** Returns the data of each operation that Apollo Sandbox opens with, by name. */
async function runOpeningOperations(server) {
  const results: Record<string, any> = {};
  const { document } = (await fetchSandboxConfig(server)).initialState;
  for (const [name, operation] of Object.entries(separateOperations(parse(document)))) {
    results[name] = await server.graphql(print(operation));
  }
  return results;
}

describe('Apollo Sandbox', () => {
  test('opens the demo on the tour, whose operations answer their questions', async () => {
    expect(await fetchSandboxConfig(demo)).toMatchObject({ runTelemetry: false, initialState: { document: TOUR } });
    const results = await runOpeningOperations(demo);

    expect(results.WordAndPhrase.corpus.phrase.documents.nodes[0].snippet).toContain('Soviet Union');
    expect(results.WhichRunIsBest.corpus.leaderboard.nodes[0].run.name).toBe('kmeans-5-seed0');
    expect(results.WhatAreItsClusters.corpus.run.groups.nodes).toContainEqual(
      expect.objectContaining({ title: 'Treaties and diplomacy', keywords: expect.arrayContaining(['treaty']) }),
    );
    expect(results.WhatChangedBetweenRuns.corpus.run.groups.nodes).toContainEqual(
      expect.objectContaining({
        title: 'Treaties with Europe',
        counterpart: expect.objectContaining({ group: { name: '4', title: 'Treaties and diplomacy' } }),
      }),
    );
    const { run, term, labelScheme } = results.TextbookVariants.corpus;
    expect(run.vMeasure).toBeGreaterThan(0);
    expect(run.joint).toBeGreaterThan(run.vMeasure);
    expect(term.favoured).toBeGreaterThan(0);
    expect(term.chi2Max).toBeGreaterThan(term.favoured);
    const { symmetricKl, jensenShannon } = labelScheme.group.divergence;
    expect(symmetricKl).toBeGreaterThan(jensenShannon);
  });

  test('opens any other server on the operations that suit its newest corpus', async () => {
    expect(await runOpeningOperations(local)).toEqual({ Corpora: { corpora: { nodes: [] } } });
    const documents = ['red fox', 'red hen', 'blue jay', 'blue tit'].map((text) => ({ text }));
    await uploadDocuments(local, 'unlabelled', documents);
    await uploadRuns(local, 'unlabelled', 1, documents, (index) => index >> 1);
    expect(Object.keys(await runOpeningOperations(local))).toEqual(['WhatAreItsClusters', 'Corpora']);

    const name = encodeURIComponent('</script>"$&\\');
    await uploadDocuments(
      local,
      name,
      documents.map(({ text }) => ({ text, labels: { 'a"b': text.split(' ')[0] } })),
    );
    await uploadRuns(local, name, 2, documents, (index, run) => index >> run);
    const results = await runOpeningOperations(local);
    expect(Object.keys(results)).toEqual([
      'WhatMarksEachLabel',
      'WhichRunIsBest',
      'WhatAreItsClusters',
      'WhatChangedBetweenRuns',
      'Corpora',
    ]);
    expect(results.WhichRunIsBest.corpus.leaderboard.nodes[0].run).toEqual({ name: 'r1', vMeasure: 1 });
  });

  test('opens without a token in production, and then names no corpus', async () => {
    await uploadDocuments(local, 'private-name', [{ text: 'a', labels: { label: 'a' } }]);
    await local.stop();
    local.env.READ_TOKEN = TOKEN;
    await local.start();
    expect((await fetchSandboxConfig(local)).initialState.document).toMatch(/^#.*\nquery Corpora/);
    expect(await (await fetch(`${local.url}/graphiql/opening-query`)).text()).not.toContain('private-name');

    const config = await fetchSandboxConfig(production);
    expect(config).toMatchObject({ runTelemetry: false });
    expect(await production.request(config.initialState.document)).toEqual({ data: { corpora: { nodes: [] } } });
    expect(await production.request(getIntrospectionQuery())).toHaveProperty('data.__schema.queryType.name', 'Query');
  });
});

describeInBrowser('GraphiQL', (newPage) => {
  async function openGraphiql(server) {
    const page = await newPage();
    const origins = new Set();
    const pageErrors: string[] = [];
    page.context().on('request', (request) => origins.add(new URL(request.url()).origin));
    page.on('pageerror', (error) => pageErrors.push(error.message));
    // A request that the Content-Security-Policy blocks appears only as a console error.
    page.on('console', (message) => message.type() === 'error' && pageErrors.push(message.text()));
    await page.goto(`${server.url}/graphiql`);
    await page.getByRole('region', { name: 'Operation Editor' }).getByText('query').first().waitFor();

    // Monaco renders only the visible lines, so the text is read from the editor's model.
    const getEditorText = (file) =>
      page.evaluate(`__MONACO.editor.getModels().find(({ uri }) => uri.path.endsWith('${file}')).getValue()`);
    async function runOperation(expectedText) {
      await page.getByRole('button', { name: 'Run operation' }).click();
      await page.getByRole('region', { name: 'Result Window' }).getByText(expectedText).first().waitFor();
      return JSON.parse(await getEditorText('response.json'));
    }
    return { page, origins, pageErrors, getEditorText, runOperation };
  }

  test('opens on the same query and runs it, with no request to another host', async () => {
    const { page, origins, pageErrors, getEditorText, runOperation } = await openGraphiql(demo);
    await page.getByText(/\d+ types/).waitFor();
    expect(await getEditorText('operation.graphql')).toBe(TOUR);
    expect(await runOperation('keywords')).toEqual({ data: (await runOpeningOperations(demo)).WhatMarksEachLabel });
    expect([...origins]).toEqual([demo.url]);
    expect(pageErrors).toEqual([]);
    await page.close();
  });

  test('is linked from / when Apollo Sandbox cannot be loaded', async () => {
    const page = await newPage();
    await page.route(
      (url) => url.origin !== demo.url,
      (route) => route.abort(),
    );
    await page.goto(demo.url);
    await page.getByRole('link', { name: 'Open GraphiQL' }).click();
    await page.getByRole('region', { name: 'Operation Editor' }).waitFor();
    expect(page.url()).toBe(`${demo.url}/graphiql/`);
    await page.close();
  });

  test('takes a token in its headers editor, and then loads the schema', async () => {
    const { page, runOperation } = await openGraphiql(production);
    expect(await runOperation('UNAUTHENTICATED')).not.toHaveProperty('data.corpora');

    await page.getByRole('region', { name: 'Variables and Headers' }).getByRole('code').click();
    await page.keyboard.type(JSON.stringify({ Authorization: `Bearer ${TOKEN}` }));
    await page.getByText(/\d+ types/).waitFor();
    expect(await runOperation('nodes')).toEqual({ data: { corpora: { nodes: [] } } });
    await page.close();
  });
});
