// The rules that compare a file with the stored corpus. test/files/identity.test.ts has the cases that need no server.
import { describe, expect, test } from '@jest/globals';
import { parquetWriteBuffer } from 'hyparquet-writer';
import { getFixturePath, useTemporaryDirectory } from '../files/support.ts';
import { useServer } from '../support/use-server.ts';
import { createCorpus } from './fixtures.ts';
import { createCliRunner } from './support.ts';

const server = useServer();
const { directory, write } = useTemporaryDirectory();
const { expectSuccess, expectFailure } = createCliRunner(() => ({
  cwd: directory,
  env: { CORPUSCOPE_URL: server.url },
}));

const listDocuments = async (corpus, fields) =>
  (await server.graphql(`{ corpus(name: "${corpus}") { documents { nodes { ${fields} } } } }`)).corpus.documents.nodes;
const listGroupNames = async (corpus, grouping) =>
  (await listDocuments(corpus, `groups(by: "${grouping}") { name }`)).map(({ groups }) =>
    groups.map(({ name }) => name).join(),
  );

/** Returns a file of one column, with the default index of pandas in its footer. */
function createIndexedParquet(name, data) {
  const pandas = { index_columns: [{ kind: 'range', name: null, start: 0, stop: data.length, step: 1 }] };
  const kvMetadata = [{ key: 'pandas', value: JSON.stringify(pandas) }];
  return Buffer.from(parquetWriteBuffer({ columnData: [{ name, data }], kvMetadata }));
}

describe('import-runs', () => {
  test('rejects the row numbers of a frame that lost a row', async () => {
    await expectSuccess(['import', 'dropped', getFixturePath('index-documents.csv')]);
    expect(await expectFailure(['import-runs', 'dropped', getFixturePath('index-runs.csv')])).toMatch(
      /row numbers 0 to 3, but "dropped" has 5 documents.*--key 1.*--no-key/,
    );
  });

  test('asks for the key column, and then matches by it', async () => {
    await expectSuccess(['import', 'tickets', getFixturePath('id-documents.csv'), '--key', 'doc_id']);
    const command = ['import-runs', 'tickets', getFixturePath('id-runs.csv')];
    expect(await expectFailure(command)).toContain('--key doc_id');
    await expectSuccess([...command, '--key', 'doc_id']);
    expect(await listGroupNames('tickets', 'cluster')).toEqual(['0', '1', '0', '1']);
  });

  test('compares the default index in a Parquet footer, and a text column, with the corpus', async () => {
    await createCorpus(
      server.url,
      'shuffled',
      ['2', '0', '1'].map((key) => ({ key, text: `text ${key}` })),
    );
    write('runs.parquet', createIndexedParquet('k', [7, 7, 8]));
    expect(await expectFailure('import-runs shuffled runs.parquet')).toMatch(/--key __index_level_0__.*--no-key/);
    const input = 'text,k\ntext 2,0\ntext 1,0\ntext 0,1\n';
    expect(await expectFailure('import-runs shuffled -', { input })).toContain('row 3: "text 1"');
  });
});

describe('a shuffled index without texts', () => {
  const input = ',k\n2,a\n0,a\n1,b\n';

  test('is rejected on generated keys, also after a later write and a restore', async () => {
    await createCorpus(server.url, 'numbered', [{ text: 'two' }, { text: 'zero' }, { text: 'one' }]);
    await expectSuccess('import-runs numbered - --no-key', { input });
    expect(await listGroupNames('numbered', 'k')).toEqual(['a', 'a', 'b']);
    const body = await (await fetch(`${server.url}/corpora/numbered/export`)).text();
    const headers = { 'Content-Type': 'application/x-ndjson' };
    expect((await fetch(`${server.url}/corpora/restored`, { method: 'PUT', headers, body })).status).toBe(200);
    expect(await expectFailure('import-labels restored -', { input })).toMatch(/generated keys.*--key 1.*--no-key/);
  });

  test.each([
    ['csv', ',text\n0,zero\n1,one\n2,two\n'],
    ['parquet', createIndexedParquet('text', ['zero', 'one', 'two'])],
  ])('is the key if the imported %s file had the index 0 to n-1', async (format, content) => {
    await expectSuccess(['import', format, write(`frame.${format}`, content)]);
    await expectSuccess(`import-runs ${format} -`, { input });
    expect(await listGroupNames(format, 'k')).toEqual(['a', 'b', 'a']);
    expect(await listDocuments(format, 'key metadata')).toEqual(
      ['0', '1', '2'].map((key) => ({ key, metadata: null })),
    );
  });
});

describe('import', () => {
  test("does not let a later frame's index replace stored documents", async () => {
    await createCorpus(server.url, 'batches', [{ text: 'old' }]);
    const input = ',text\n0,new\n';
    expect(await expectFailure('import batches - --on-duplicate replace', { input })).toMatch(
      /--key 1.*--no-key --append/,
    );
    expect(await listDocuments('batches', 'text')).toEqual([{ text: 'old' }]);
  });

  test('needs --date-order for ambiguous dates in a field that has dates', async () => {
    await createCorpus(server.url, 'dated', [{ key: 'a', text: 'a', metadata: { day: '2024-01-25' } }]);
    const input = '{"id":"b","text":"b","day":"01/02/2024","at":"25/Oct/25 1:05 PM"}\n';
    expect(await expectFailure('import dated -', { input })).toMatch(/"01\/02\/2024".*--date-order dmy/);
    await expectSuccess(['import', 'dated', '-', '--date-order', 'dmy', '--date-format', 'at=dd/MMM/yy h:mm a'], {
      input,
    });
    expect(await listDocuments('dated', 'metadata')).toEqual([
      { metadata: { day: '2024-01-25' } },
      { metadata: { day: '2024-02-01', at: '2025-10-25T13:05:00' } },
    ]);
  });
});

test('import-labels accepts a stored label with a comma, and asks about two stored labels in one cell', async () => {
  const labels = ['oil', 'oil, gas', 'tax'];
  await createCorpus(
    server.url,
    'topics',
    labels.map((topic) => ({ text: topic, labels: { topic } })),
  );
  await expectSuccess('import-labels topics -', { input: 'id,topic\n0,"oil, gas"\n1,oil\n' });
  const input = 'id,topic\n2,tax;oil\n';
  expect(await expectFailure('import-labels topics -', { input })).toContain("--label-separator ';'");
  await expectSuccess('import-labels topics - --no-label-separator', { input });
  expect(await listGroupNames('topics', 'topic')).toEqual(['oil, gas', 'oil', 'tax;oil']);
});
