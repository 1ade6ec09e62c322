import { describe, expect, test } from '@jest/globals';
import { getIntrospectionQuery } from 'graphql';
import { CORPORA_QUERY, DEMO_QUERY } from '../src/graphql/default-query.ts';
import { describeInBrowser } from './support/browser.ts';
import { useServer } from './support/use-server.ts';

const TOKEN = 'a-token-for-reading-and-writing';
const demo = useServer({ args: ['--demo'] });
const production = useServer({ env: { NODE_ENV: 'production', WRITE_TOKEN: TOKEN } });

async function fetchSandboxConfig(server) {
  const response = await fetch(server.url, { headers: { accept: 'text/html' } });
  expect([response.status, response.url]).toEqual([200, `${server.url}/graphql`]);
  return JSON.parse(/embeddedSandboxConfig = (.*);/.exec(await response.text())![1]);
}

describe('Apollo Sandbox', () => {
  test('opens the demo with a query whose textbook variants differ from the defaults', async () => {
    const config = await fetchSandboxConfig(demo);
    expect(config).toMatchObject({ runTelemetry: false, initialState: { document: DEMO_QUERY } });

    const { run, term, labelScheme } = (await demo.graphql(config.initialState.document)).corpus;
    expect(run.vMeasure).toBeGreaterThan(0);
    expect(run.joint).toBeGreaterThan(run.vMeasure);
    expect(term.favoured).toBeGreaterThan(0);
    expect(term.chi2Max).toBeGreaterThan(term.favoured);
    const { symmetricKl, jensenShannon } = labelScheme.group.divergence;
    expect(symmetricKl).toBeGreaterThan(jensenShannon);
  });

  test('opens without a token in production, with a query that works on an empty server', async () => {
    const config = await fetchSandboxConfig(production);
    expect(config).toMatchObject({ runTelemetry: false, initialState: { document: CORPORA_QUERY } });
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
    await page.getByRole('region', { name: 'Operation Editor' }).getByText('query').waitFor();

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
    expect(await getEditorText('operation.graphql')).toBe(DEMO_QUERY);
    expect(await runOperation('vMeasure')).toEqual({ data: await demo.graphql(DEMO_QUERY) });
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
