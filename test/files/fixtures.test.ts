// Small files as pandas, R, NumPy, Spark and other tools write them. test/cli/import-fixtures.test.ts has those that need a server.
import { cpSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from '@jest/globals';
import { planLabels, planRuns } from '../../src/files/groupings.ts';
import { getFixturePath, openTestTable, readAllDocuments, readPlan, useTemporaryDirectory } from './support.ts';

const { directory, write } = useTemporaryDirectory();
const readFixture = (name, options) => readAllDocuments(getFixturePath(name), options);
const readField = async (name, select, options) => (await readFixture(name, options)).map(select);
const readRuns = async (name, options = {}) =>
  readPlan(await planRuns(await openTestTable(getFixturePath(name), options), options));
const readLabels = async (name, options = {}) =>
  readPlan(await planLabels(await openTestTable(getFixturePath(name), options), options, []));

const FRUITS = [
  { key: '1', text: 'one apple', labels: { label: ['a'] } },
  { key: '2', text: 'two pears', labels: { label: ['a'] } },
  { key: '3', text: 'three plums', labels: { label: ['b'] } },
  { key: '4', text: 'four figs', labels: { label: ['b'] } },
];

test.each(['setindex.parquet', 'merged.xlsx', 'partitioned-csv', 'partitioned-parquet'])(
  '%s has four labelled documents with the keys 1 to 4',
  async (name) => {
    expect(await readFixture(name)).toEqual(FRUITS);
  },
);

test("Spark's markers and empty partitions are skipped, and partition values are decoded", async () => {
  cpSync(getFixturePath('partitioned-csv'), join(directory, 'spark'), { recursive: true });
  write('spark/_SUCCESS', '');
  write('spark/label=a/.data_0.csv.crc', 'x');
  write('spark/label=a/data_1.csv', '');
  write('spark/label=c%2Fd/data_0.csv', 'text,id\nfive,5\n');
  write('spark/label=__HIVE_DEFAULT_PARTITION__/data_0.csv', 'id,text\n6,six\n');
  expect(await readAllDocuments(join(directory, 'spark'))).toEqual([
    { key: '6', text: 'six', labels: { label: [] } },
    ...FRUITS,
    { key: '5', text: 'five', labels: { label: ['c/d'] } },
  ]);
});

test('a directory of tables has one type for each column, and errors name the file', async () => {
  write('dates/a.csv', 'id,text,day\n1,a,01/02/2020\n');
  write('dates/b.csv', 'id,text,day\n2,b,25/02/2020\n');
  const documents = await readAllDocuments(join(directory, 'dates'));
  expect(documents.map(({ metadata }) => metadata.day)).toEqual(['2020-02-01', '2020-02-25']);
  write('dates/c.csv', 'id,text\n3,c\n1,d\n');
  await expect(readAllDocuments(join(directory, 'dates'))).rejects.toThrow('c.csv, row 3: duplicate key "1"');
});

describe('exact values', () => {
  test('Parquet decimals keep their digits', async () => {
    expect(await readField('decimal-38-9.parquet', ({ key }) => key)).toEqual([
      '123456789012',
      '987654321987',
      '555555555557',
      '5000000001',
      '98765432109',
    ]);
  });

  test.each([
    ['times.xlsx', ['2021-03-04', '2021-03-04T23:30:00']],
    ['dayfirst.csv', ['1999-02-25', '2010-02-08']],
  ])('the dates of %s', async (name, expected) => {
    expect(await readField(name, ({ metadata }) => metadata.date)).toEqual(expected);
  });

  test('decimal commas', async () => {
    expect(await readField('decimal-comma.csv', ({ metadata }) => metadata.price)).toEqual([12.5, 3.25]);
  });

  test("Python's NaN is null", async () => {
    expect(await readFixture('nan.jsonl')).toEqual([
      { text: 'red apple', metadata: { score: 1.5 } },
      { text: 'old van' },
    ]);
  });
});

describe('workbook cells without a value', () => {
  test('an error value and a formula without a result never remove labels', async () => {
    await expect(readLabels('fix-errors.xlsx')).rejects.toThrow(/row 2: cell B2 in column "label" .*#N\/A/);
    await expect(readLabels('fix-errors.xlsx', { missing: ['#N/A'] })).rejects.toThrow(
      'row 3: cell B3 in column "label" is a formula with no stored result',
    );
  });

  test('a text that was saved as a formula is not imported as empty', async () => {
    await expect(readFixture('equals.xlsx')).rejects.toThrow('row 2: cell B2 in column "text" is a formula');
  });
});

describe('files from R', () => {
  test('NA is missing in a numeric column', async () => {
    expect((await readRuns('r-na-clusters.csv')).rows.map(([, cluster]) => cluster)).toEqual([
      '1',
      '1',
      '2',
      '2',
      null,
      null,
    ]);
  });

  test('unquoted NA is missing among quoted strings', async () => {
    expect(await readField('r-na-labels.csv', ({ text, labels }) => [text, labels.label])).toEqual([
      ['red apple', ['fruit']],
      ['fast car', ['auto']],
      ['old van', []],
      ['', ['fruit']],
    ]);
  });

  test('a key with an exponent becomes digits', async () => {
    expect(await readFixture('r-exponent-key.csv')).toEqual([
      { key: '99999', text: 'a', labels: { label: ['x'] }, metadata: { 1: 1, year: 2001 } },
      { key: '100000', text: '', labels: { label: [] }, metadata: { 1: 2 } },
    ]);
  });

  test('write.table has spaces, and row numbers that are not keys', async () => {
    const clusters = ['1', '1', '2', '2', '1', '2'];
    expect(await readRuns('r-write-table.txt')).toEqual({
      names: ['x'],
      rows: clusters.map((cluster) => [undefined, cluster]),
    });
  });
});

describe('runs', () => {
  test("savetxt's columns are runs", async () => {
    const { names, rows } = await readRuns('savetxt-2d.txt');
    expect(names).toEqual(['1', '2']);
    expect(rows.map(([, ...clusters]) => clusters.join('|'))).toEqual(['0|0', '0|1', '1|2', '1|2', '0|1', '1|2']);
    expect((await readRuns('savetxt-2d.txt', { name: 'k' })).names).toEqual(['k-1', 'k-2']);
  });

  test("BERTopic's document table requires --run", async () => {
    await expect(readRuns('bertopic.csv')).rejects.toThrow(/column "Probability" contains fractions.*--run Topic\.$/);
    expect((await readRuns('bertopic.csv', { run: ['Topic'] })).names).toEqual(['Topic']);
  });
});

describe('several labels', () => {
  test('as Python lists', async () => {
    expect(await readField('python-list-labels.csv', ({ labels }) => labels.label)).toEqual([
      ['cocoa', 'trade'],
      ['trade'],
      ['cocoa'],
    ]);
  });

  test('as fastText tokens', async () => {
    expect(await readFixture('fasttext.txt')).toEqual([
      { text: 'red apple', labels: { label: ['fruit'] } },
      { text: 'rusty van', labels: { label: ['auto', 'old'] } },
    ]);
  });

  test('as one-hot columns, for documents and for labels', async () => {
    const oneHot = [{ scheme: 'tags', columns: ['rude', 'threat'] }];
    expect(await readFixture('onehot.csv', { oneHot })).toEqual([
      { key: 'a', text: 'you fool', labels: { tags: ['rude'] } },
      { key: 'b', text: 'watch out fool', labels: { tags: ['rude', 'threat'] } },
      { key: 'c', text: 'thanks', labels: { tags: [] } },
    ]);
    expect(await readLabels('onehot.csv', { oneHot })).toEqual({
      names: ['tags'],
      rows: [
        ['a', 'rude'],
        ['b', ['rude', 'threat']],
        ['c', null],
      ],
    });
    await expect(readFixture('onehot.csv', { oneHot: [{ scheme: 'tags', columns: ['text'] }] })).rejects.toThrow(
      'row 2: expected 0, 1, true or false in column "text", but found "you fool".',
    );
  });
});

describe('one document on each line', () => {
  test.each([
    ['lines-quotes.txt', ['Good hotel', '"It starts well', 'The lift broke', 'The screen is 32"', 'Would return']],
    ['lines-tab.txt', ['First title', 'Second\ttitle', 'Third title']],
    ['lines-commas.txt', ['Nice room, kind staff', 'Cold soup, rude waiter', 'Fine', 'Good bed, quiet street']],
  ])('%s requires --input-format lines', async (name, expected) => {
    expect(await readField(name, ({ text }) => text, { inputFormat: 'lines' })).toEqual(expected);
    await expect(readFixture(name)).rejects.toThrow('--input-format lines');
    await expect(readFixture(name, { header: false, text: ['1'] })).rejects.toThrow('--input-format lines');
  });

  test('joined lines in a single-column CSV file are reported', async () => {
    const { warnings } = await openTestTable(write('joined.csv', 'text\n"a\nb"\n'));
    expect(warnings).toEqual([expect.stringMatching(/row 2, quotation marks join several lines.*--quote off/)]);
  });
});

test('a path selects a nested field, which is then not metadata', async () => {
  const options = { text: ['data.text'], label: ['annotations.0.result.0.value.choices'] };
  const [{ key, text, labels, metadata }] = await readFixture('label-studio.json', options);
  expect([key, text, Object.values(labels), Object.keys(metadata)]).toEqual([
    '1',
    'red apple',
    [['fruit']],
    ['annotations'],
  ]);
  await expect(readFixture('label-studio.json')).rejects.toThrow('--text data.text');
});

test('a zip archive is read as its only file', async () => {
  const documents = await readFixture('one-csv.zip');
  expect(documents).toHaveLength(6);
  expect(documents).toEqual(await readFixture('six.csv'));
});

test.each([
  ['pandas-default.json', 'orient="records"'],
  ['splits.json', 'is one JSON object, not a list of records. Its keys are "train".'],
  ['clusters.npy', /is a NumPy \.npy array.*numpy\.savetxt/],
  ['table.feather', /is a Feather.*pandas\.read_feather/],
])('the error for %s names the conversion', async (name, message) => {
  await expect(readFixture(name)).rejects.toThrow(message);
});
