import { describe, expect, test } from '@jest/globals';
import * as fc from 'fast-check';
import { replaceNonFiniteLiterals } from '../../src/files/python-json.ts';
import { openTestTable, readAllDocuments, toJsonLines, useTemporaryDirectory } from './support.ts';

const { write } = useTemporaryDirectory();

/** Reads `cells` as the column `heading` of a delimited file, and returns its values and summary notes. */
async function readColumn(heading, cells, { separator = ';', ...options } = {}) {
  const rows = cells.map((cell) => `t${separator}"${cell.replaceAll('"', '""')}"`);
  const path = write('a.csv', [`text${separator}${heading}`, ...rows].join('\n'));
  const documents = await readAllDocuments(path, options);
  const { notes } = (await openTestTable(path, options)).columns[1];
  return {
    values: documents.map(({ labels, metadata }) => labels?.label ?? metadata?.x),
    notes: [...notes.all, ...(heading === 'label' ? notes.names : notes.metadata)].join('\n'),
  };
}

describe('numbers', () => {
  test.each([
    [
      ['12,5', '3', '1.234,5', '−0,75'],
      [12.5, 3, 1234.5, -0.75],
    ],
    [
      ['1,000', '2,5'],
      [1, 2.5],
    ],
    [
      ['1,000', '2.5'],
      [1000, 2.5],
    ],
    [
      ['1,234,567', '1,000'],
      [1234567, 1000],
    ],
    [['1\u00a0234,5'], [1234.5]],
    [
      ['1.200', '5'],
      [1.2, 5],
    ],
    [
      ['1', 'NA', 'NaN', 'nan', '<NA>'],
      [1, undefined, undefined, undefined, undefined],
    ],
    [
      ['1.7e18', '1e+20'],
      [1.7e18, 1e20],
    ],
    [
      ['90210', '02134'],
      ['90210', '02134'],
    ],
    [
      ['5', '9007199254740993'],
      ['5', '9007199254740993'],
    ],
  ])('%j is read as %j', async (cells, expected) => {
    expect((await readColumn('x', cells)).values).toEqual(expected);
  });

  test.each([
    [['1,000', '5'], ';', ',', [1, 5]],
    [['1,000', '5'], ';', '.', [1000, 5]],
    [['12,5'], ',', ',', [12.5]],
  ])('%j, separated by %j, requires --decimal %s', async (cells, separator, decimal, expected) => {
    expect(await readColumn('x', cells, { separator })).toEqual({
      values: cells,
      notes: expect.stringContaining(`--decimal ${decimal}`),
    });
    expect((await readColumn('x', cells, { separator, decimal })).values).toEqual(expected);
  });

  test("another column's decimal mark resolves an ambiguous column", async () => {
    expect(await readAllDocuments(write('a.csv', 'text;price;count\na;12,5;1.200\n'))).toEqual([
      { text: 'a', metadata: { price: 12.5, count: 1200 } },
    ]);
  });

  test('numbers formatted by Intl are read back', async () => {
    const cents = fc.array(fc.integer({ min: -1e12, max: 1e12 }), { minLength: 1 });
    const property = fc.asyncProperty(
      cents,
      fc.constantFrom('en', 'de', 'fr', 'sv', 'de-CH'),
      async (integers, locale) => {
        const expected = integers.map((integer) => integer / 100);
        const cells = expected.map((value) => value.toLocaleString(locale, { minimumFractionDigits: 2 }));
        expect((await readColumn('x', cells)).values).toEqual(expected);
      },
    );
    await fc.assert(property, { seed: 1, numRuns: 40 });
  });

  test('a key that Excel has rounded is rejected', async () => {
    await expect(readAllDocuments(write('a.csv', 'id,text\n1.23457E+17,a\n'))).rejects.toThrow(
      'row 2: expected an exact key in column "id"',
    );
  });
});

describe('dates', () => {
  test.each([
    [
      ['1/31/2024', '2/1/2024'],
      ['2024-01-31', '2024-02-01'],
    ],
    [
      ['01.02.2024', '31.01.2024', '2024-03-05', 'NA'],
      ['2024-02-01', '2024-01-31', '2024-03-05', undefined],
    ],
    [
      ['2024/1/2', '2024年1月3日'],
      ['2024-01-02', '2024-01-03'],
    ],
    [
      ['31 Jan 2024', 'March 5, 2024', '02-Sep-2024'],
      ['2024-01-31', '2024-03-05', '2024-09-02'],
    ],
    [
      ['1/31/2024 12:05 AM', '1/31/2024 1:05:09 pm'],
      ['2024-01-31T00:05:00', '2024-01-31T13:05:09'],
    ],
    [['01/01/2024'], ['2024-01-01']],
  ])('%j is read as %j', async (cells, expected) => {
    expect(await readColumn('x', cells)).toEqual({ values: expected, notes: expect.stringContaining('ISO 8601') });
  });

  test.each([
    [['01/02/2024', '03/04/2024'], 'dmy', ['2024-02-01', '2024-04-03']],
    [['01/02/2024', '03/04/2024'], 'mdy', ['2024-01-02', '2024-03-04']],
    [['25/02/99', '01/02/03'], 'dmy', ['1999-02-25', '2003-02-01']],
  ])('%j requires --date-order %s', async (cells, dateOrder, expected) => {
    expect(await readColumn('x', cells)).toEqual({
      values: cells,
      notes: expect.stringContaining(`--date-order ${dateOrder}`),
    });
    expect((await readColumn('x', cells, { dateOrder })).values).toEqual(expected);
  });

  test.each(['02/25/2024', '30/02/2024', 'unknown'])('a column stays text if it contains %j', async (other) => {
    const cells = ['25/02/2024', other];
    expect(await readColumn('x', cells)).toEqual({
      values: cells,
      notes: expect.stringContaining(`"${other}" is not a date`),
    });
  });

  test('in JSON, a value at the end of the file determines the order for the first record', async () => {
    const records = [...Array(20_000).fill({ text: 'a', day: '01/02/2024' }), { text: 'b', day: '25/02/2024' }];
    expect((await readAllDocuments(write('a.jsonl', toJsonLines(records))))[0].metadata).toEqual({ day: '2024-02-01' });
  });

  test('the fields of a metadata object are never converted', async () => {
    const record = { text: 'a', day: '25/02/2024', metadata: { raw: '25/02/2024' } };
    expect((await readAllDocuments(write('a.jsonl', toJsonLines([record]))))[0].metadata).toEqual({
      day: '2024-02-25',
      raw: '25/02/2024',
    });
  });
});

describe('labels', () => {
  test('every notation of -1 is the noise cluster, and other values among integers are reported', async () => {
    expect((await readColumn('label', ['-1', '−1', '-1.0', '-1E+00', '-1.000000e+00'])).values).toEqual(
      Array(5).fill(['-1']),
    );
    expect((await readColumn('label', ['0', '1', '(1)'])).notes).toContain(
      'most values are integers, but "(1)" is not',
    );
  });

  test('NA among strings is a label, unless --missing names it', async () => {
    expect(await readColumn('label', ['EU', 'NA'])).toEqual({
      values: [['EU'], ['NA']],
      notes: expect.stringContaining('--missing NA'),
    });
    expect(await readColumn('label', ['EU', 'NA'], { missing: ['NA'] })).toEqual({
      values: [['EU'], []],
      notes: '"NA" is read as missing',
    });
  });

  test.each([
    ['"text","label"\n"a","NA"\n"b",NA\n', [['NA'], []]],
    ['"text","label"\n"a",EU\n"b",NA\n', [['EU'], ['NA']]],
    ['"text",label\n"a","EU"\n"b",NA\n', [['EU'], ['NA']]],
  ])('only an unquoted NA in a fully quoted column is missing: %j', async (content, expected) => {
    expect((await readAllDocuments(write('a.csv', content))).map(({ labels }) => labels.label)).toEqual(expected);
  });

  test.each([
    [
      ["['a', \"it's\"]", '[]', String.raw`['\xe9\'"']`, 'b'],
      [['a', "it's"], [], [`é'"`], ['b']],
    ],
    [["['a' 'b']"], [['a', 'b']]],
    [
      ['[1, 20]', '[3 4]'],
      [
        ['1', '20'],
        ['3', '4'],
      ],
    ],
    [
      ['[1]', 'b', '[draft]'],
      [['[1]'], ['b'], ['[draft]']],
    ],
    [
      ['caf\u00e9', 'cafe\u0301'],
      [['caf\u00e9'], ['caf\u00e9']],
    ],
  ])('%j is read as %j', async (cells, expected) => {
    expect((await readColumn('label', cells)).values).toEqual(expected);
  });
});

test("Python's non-finite literals are replaced outside strings, at any chunk boundary", async () => {
  const json = String.raw`[{"a":NaN,"NaN\"NaN":[-Infinity,Infinity,-1,true],"b":"x\\","c":"abcdefghijkl\\\"NaN"},NaN]`;
  const expected = [
    { a: null, 'NaN"NaN': ['-Infinity', 'Infinity', -1, true], b: 'x\\', c: 'abcdefghijkl\\"NaN' },
    null,
  ];
  for (let chunkLength = 1; chunkLength <= json.length; chunkLength++) {
    const chunks = json.match(new RegExp(`.{1,${chunkLength}}`, 'g'));
    expect(JSON.parse((await Array.fromAsync(replaceNonFiniteLiterals(chunks))).join(''))).toEqual(expected);
  }
});
