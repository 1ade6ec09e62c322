// Sheets with the column "corpuscope revision", from the command that writes them to the import of the edits.
import { describe, expect, test } from '@jest/globals';
import { parse } from 'csv-parse/sync';
import { stringify } from 'csv-stringify/sync';
import writeWorkbook from 'write-excel-file/node';
import { Client } from '../../src/cli/client.ts';
import { requireCorpus } from '../../src/cli/corpus.ts';
import { createRevisionColumn } from '../../src/cli/sheet-revision.ts';
import { readAllDocuments, useTemporaryDirectory } from '../files/support.ts';
import { useServer } from '../support/use-server.ts';
import { createCorpus, PET_DOCUMENTS, PET_RUNS } from './fixtures.ts';
import { createCliRunner } from './support.ts';

const server = useServer();
const { directory, write } = useTemporaryDirectory();
const { expectSuccess, expectFailure } = createCliRunner(() => ({
  cwd: directory,
  env: { CORPUSCOPE_URL: server.url },
}));
const REVISION = 'corpuscope revision';

const readSheet = async (command) => parse(await expectSuccess(command), { bom: true, columns: true });
/** Returns the rows of `sheet` with `column` set to `edits`, which are indexed by the value of the first column. */
const editRows = (sheet, column, edits) =>
  sheet.map((row) => ({ ...row, [column]: edits[Object.values(row)[0]] ?? row[column] }));
const writeSheet = (name, rows) => write(name, stringify(rows, { header: true }));

async function listGroupNames(corpus, grouping) {
  const query = `{ corpus(name: "${corpus}") { documents { nodes { groups(by: "${grouping}") { name } } } } }`;
  return (await server.graphql(query)).corpus.documents.nodes.map(({ groups }) => groups[0]?.name ?? null);
}

describe('two reviewers edit copies of one sheet', () => {
  let sheet;
  const listLabels = () => listGroupNames('pets', 'category');

  test("the second keeps the first one's edits", async () => {
    await createCorpus(server.url, 'pets', PET_DOCUMENTS, PET_RUNS);
    sheet = await readSheet('documents pets');
    expect(Object.keys(sheet[0]).at(-1)).toBe(REVISION);
    // A spreadsheet leaves such a value unchanged: it is no number, date or formula.
    expect(sheet[0][REVISION]).toMatch(/^r\d+-[\da-f]{8}-[\da-f]+$/);
    writeSheet('first.csv', editRows(sheet, 'category', { a: 'fish', b: '' }));
    const rows = editRows(sheet, 'category', { a: 'fish', d: 'wolf' }).reverse();
    write('second.xlsx', await writeWorkbook([Object.keys(rows[0]), ...rows.map(Object.values)]).toBuffer());

    expect(await expectSuccess('import-labels pets first.csv')).toContain('changed 1, removed 1');
    expect(await expectSuccess('import-labels pets second.xlsx --dry-run')).toMatch(
      /changed 1, removed 0.*\n {2}"d": "dog" -> "wolf"\n {2}Skipped 1 unedited cell .*delete the column "corpuscope revision"/,
    );
    expect(await listLabels()).toEqual(['fish', null, 'dog', 'dog']);
    await expectSuccess('import-labels pets second.xlsx');
    expect(await listLabels()).toEqual(['fish', null, 'dog', 'wolf']);
  });

  test('a conflict lists its rows, and --force still skips unedited cells', async () => {
    writeSheet('third.csv', editRows(sheet, 'category', { a: 'bird', c: 'fox', d: 'fox' }));
    expect(await expectFailure('import-labels pets third.csv')).toMatch(
      /\n {2}third\.csv, row 2: .*"a".*"cat".*"fish".*"bird".*\n {2}third\.csv, row 5: .*"d".*\n.*--force/,
    );
    expect(await listLabels()).toEqual(['fish', null, 'dog', 'wolf']);
    await expectSuccess('import-labels pets third.csv --force');
    expect(await listLabels()).toEqual(['bird', null, 'fox', 'fox']);
  });

  test('without the column, every cell applies', async () => {
    writeSheet(
      'plain.csv',
      sheet.map(({ key, category }) => ({ key, category })),
    );
    await expectSuccess('import-labels pets plain.csv');
    expect(await listLabels()).toEqual(['cat', 'cat', 'dog', 'dog']);
  });

  test('import-runs --append merges in the same way', async () => {
    await server.graphql(
      'mutation { assignClusters(corpus: "pets", run: "perfect", keys: ["a"], clusters: ["7"]) { name } }',
    );
    writeSheet('runs.csv', editRows(sheet, 'perfect', { d: '8' }));
    expect(await expectSuccess('import-runs pets runs.csv --append')).toContain('Skipped 1 unedited cell');
    expect(await listGroupNames('pets', 'perfect')).toEqual(['7', '0', '1', '8']);
  });

  test('in another corpus, every cell applies', async () => {
    await createCorpus(
      server.url,
      'other',
      PET_DOCUMENTS.map((document) => ({ ...document, labels: { category: 'x' } })),
    );
    expect(await expectSuccess('import-labels other first.csv')).toContain('from another corpus');
    expect(await listGroupNames('other', 'category')).toEqual(['fish', null, 'dog', 'dog']);
  });

  test('an unknown revision, or rows from two revisions, are rejected', async () => {
    const lostRevision = sheet[0][REVISION].replace(/[\da-f]+$/, (digits) => '0'.repeat(digits.length));
    writeSheet(
      'lost.csv',
      sheet.map((row) => ({ ...row, [REVISION]: lostRevision })),
    );
    expect(await expectFailure('import-labels pets lost.csv')).toContain('Delete the column "corpuscope revision"');
    writeSheet('mixed.csv', editRows(sheet, REVISION, { a: '', c: lostRevision }));
    expect(await expectFailure('import-labels pets mixed.csv')).toMatch(/mixed\.csv, row 4: .*each sheet separately/);
  });

  test('no import reads the column as data', async () => {
    const rows = [{ key: 'a', text: 'x', mood: 'glad', [REVISION]: sheet[0][REVISION] }];
    const expected = [{ key: 'a', text: 'x', metadata: { mood: 'glad' } }];
    expect(await readAllDocuments(writeSheet('moods.csv', rows))).toEqual(expected);
    expect(await readAllDocuments(write('moods.json', JSON.stringify(rows)))).toEqual(expected);
    expect(await expectSuccess('import-runs other moods.csv --dry-run')).toMatch(/runs: +"mood"\n/);
    expect(await expectSuccess('import-labels other moods.csv --dry-run')).toMatch(/labels: +"mood"\n/);
  });
});

test('import-titles merges two sheets, and reports a conflict', async () => {
  await createCorpus(server.url, 'titled', PET_DOCUMENTS, PET_RUNS);
  const sheet = await readSheet('clusters titled --run perfect --sort name --format csv');
  const importTitles = (edits, flags = '') => {
    writeSheet('titles.csv', editRows(sheet, 'title', edits));
    return `import-titles titled titles.csv --run perfect${flags}`;
  };
  await expectSuccess(importTitles({ 0: 'Cats' }));
  expect(await expectSuccess(importTitles({ 1: 'Hounds' }, ' --dry-run'))).toContain('"1": none -> "Hounds"');
  expect(await expectSuccess(importTitles({ 1: 'Dogs' }))).toMatch(
    /set 1 title, cleared 0.*\n.*Skipped 1 unedited cell/,
  );
  expect(await expectFailure(importTitles({ 1: 'Pups' }))).toMatch(/titles\.csv, row 3: .*"Dogs".*"Pups".*\n.*--force/);
  await expectSuccess(importTitles({ 1: 'Pups' }, ' --force'));
  const { corpus } = await server.graphql(
    '{ corpus(name: "titled") { run(name: "perfect") { groups(orderBy: NAME) { nodes { title } } } } }',
  );
  expect(corpus.run.groups.nodes).toEqual([{ title: 'Cats' }, { title: 'Pups' }]);
});

test('import-runs --replace names the titles and params that it drops', async () => {
  await createCorpus(server.url, 'refitted', PET_DOCUMENTS, PET_RUNS);
  await server.graphql(
    'mutation { setTitles(corpus: "refitted", grouping: "perfect", groups: ["0", "1"], titles: ["Cats", "Dogs"]) { name } }',
  );
  const summary = await expectSuccess('import-runs refitted - --replace', { input: 'id,perfect\na,5\nb,5\n' });
  expect(summary).toMatch(/Dropped the title "Dogs".*\n.*Dropped the params "k"/);
  expect(summary).not.toContain('Cats');
});

test('the rows of deleted documents are listed, and the sheet applies without them', async () => {
  await createCorpus(server.url, 'pruned', PET_DOCUMENTS);
  const rows = editRows(await readSheet('documents pruned'), 'category', { a: 'fish' });
  await server.graphql('mutation { deleteDocuments(corpus: "pruned", keys: ["b", "d"]) { __typename } }');
  writeSheet('pruned.csv', rows);
  expect(await expectFailure('import-labels pruned pruned.csv')).toMatch(
    /"b", "d".*may have been deleted.*delete its row.*unknown key: 3, 5\./,
  );
  writeSheet('pruned.csv', [rows[0], rows[2]]);
  await expectSuccess('import-labels pruned pruned.csv');
  expect(await listGroupNames('pruned', 'category')).toEqual(['fish', 'dog']);
});

test('a sheet is not written if its grouping changes between the reads of the revision and the rows', async () => {
  await createCorpus(server.url, 'busy', PET_DOCUMENTS, PET_RUNS);
  const client = new Client(server.url);
  const corpus = await requireCorpus(client, 'busy');
  await server.graphql(
    'mutation { setLabels(corpus: "busy", scheme: "category", keys: ["a"], labels: [["x"]]) { name } }',
  );
  const createColumn = (name) => createRevisionColumn('csv', { client, corpus, groupings: [name] });
  await expect(createColumn('category')).rejects.toThrow(/"category" changed.*again/);
  expect((await createColumn('perfect'))[REVISION]()).toBe(corpus.revisionId);
});

describe('with a small HISTORY_BYTES', () => {
  const smallServer = useServer({ env: { HISTORY_BYTES: '2000' } });

  test('an evicted revision is an error that says to delete the column', async () => {
    const overrides = { env: { CORPUSCOPE_URL: smallServer.url } };
    await createCorpus(smallServer.url, 'pets', PET_DOCUMENTS);
    const sheet = parse(await expectSuccess('documents pets', overrides), { bom: true, columns: true });
    writeSheet('evicted.csv', editRows(sheet, 'category', { d: 'wolf' }));
    expect(await expectSuccess('import-labels pets evicted.csv --dry-run', overrides)).toContain('changed 1');
    for (let index = 0; index < 10; index++) {
      await smallServer.graphql(
        `mutation { setLabels(corpus: "pets", scheme: "category", keys: ["a"], labels: [["${index}"]]) { name } }`,
      );
    }
    expect(await expectFailure('import-labels pets evicted.csv', overrides)).toMatch(
      /no longer kept.*Delete the column "corpuscope revision"/,
    );
  });
});
