// Inputs whose values are easily stored wrongly.
import { describe, expect, test } from '@jest/globals';
import { getFixturePath, readAllDocuments, toJsonLines, useTemporaryDirectory } from './support.ts';

const { write, directory } = useTemporaryDirectory();
const readFixture = (name, options) => readAllDocuments(getFixturePath(name), options);
const readDocuments = (name, content, options) => readAllDocuments(write(name, content), options);
const listTexts = (documents) => documents.map(({ text }) => text);
const listLabels = (documents) => documents.map(({ labels }) => Object.values(labels)[0]);

describe('texts and keys', () => {
  test.each([
    ['cp949.csv', { encoding: 'cp949' }, ['똠양꿍 맛집']],
    ['cp949.csv', { encoding: 'EUC-KR' }, ['똠양꿍 맛집']],
    ['big5.csv', { encoding: 'big5' }, ['我哋嘅嘢']],
    ['survey.csv', { text: ['Q1'] }, ['Faster delivery', 'Lower fees']],
    ['chat.jsonl', { text: ['messages.*.content'] }, ['Be kind\nparcel late', 'refund please\nSorry']],
  ])('%s with %j', async (name, options, expected) => {
    expect(listTexts(await readFixture(name, options))).toEqual(expected);
  });

  test('the questions of a Qualtrics export without import ids are not a document', async () => {
    const content = 'ResponseId,Q1\nResponse ID,Why?\nR_1,Because\n';
    expect(listTexts(await readDocuments('a.csv', content, { text: ['Q1'] }))).toEqual(['Because']);
  });

  test('a damaged zip archive is rejected', async () => {
    await expect(readFixture('damaged.zip')).rejects.toThrow(/damaged\.zip .*CRC/);
  });

  test('U+FEFF inside a JSON string is kept', async () => {
    expect((await readFixture('feff.json')).map(({ key }) => key)).toEqual(['a\ufeffb', 'ab']);
    expect(listTexts(await readDocuments('a.json', '[{"text":"\\ufeffa\\n\ufeffb"}]'))).toEqual(['\ufeffa\n\ufeffb']);
  });

  test('an omitted text is empty if most records have the field', async () => {
    const records = [{ id: 1 }, { id: 2, text: 'a' }, { id: 3, text: 'b' }];
    expect(listTexts(await readDocuments('a.json', JSON.stringify(records)))).toEqual(['', 'a', 'b']);
    await expect(readDocuments('a.json', JSON.stringify([...records, { id: 4 }]))).rejects.toThrow(
      'row 1: the field "text" is missing, as in 2 of 4 rows',
    );
  });

  test('a path selects a nested field in a directory of files', async () => {
    write('chats/0.jsonl', toJsonLines([{ turns: [{ text: 'a' }, { tool: 1 }, { text: 'b' }] }, { turns: [] }]));
    write('chats/1.jsonl', toJsonLines([{ turns: [{ text: 'c' }] }, { turns: null }]));
    expect(await readAllDocuments(`${directory}/chats`, { text: ['turns.*.text'] })).toEqual([
      { text: 'a\nb', metadata: { turns: [{}, { tool: 1 }, {}] } },
      { text: '' },
      { text: 'c' },
      { text: '' },
    ]);
  });

  test('without a path, the error suggests one', async () => {
    await expect(readFixture('chat.jsonl')).rejects.toThrow("--text 'messages.*.content'");
    await expect(readFixture('chat.jsonl', { text: ['messages'] })).rejects.toThrow("--text 'messages.*.content'");
    await expect(readFixture('object-labels.json', { text: ['title'] })).rejects.toThrow("--label 'labels.*.name'");
  });
});

describe('labels', () => {
  const readColumn = async (cells, options) =>
    listLabels(await readDocuments('a.csv', `text,label\n${cells.map((cell) => `a,"${cell}"\n`).join('')}`, options));

  test('a wildcard path reads a list of objects', async () => {
    const [{ labels }] = await readFixture('object-labels.json', { text: ['title'], label: ['labels.*.name'] });
    expect(labels).toEqual({ labels: ['bug', 'ui'] });
  });

  test.each([
    [['4', '4,27', '12'], ','],
    [['3,27', '12'], ','],
    [['action| comedy', 'drama', 'comedy'], '|'],
    [['tax', 'law;tax'], ';'],
  ])('%j needs a flag', async (cells, separator) => {
    await expect(readColumn(cells)).rejects.toThrow(
      new RegExp(`row \\d.*--label-separator '[${separator}]'.*--no-label-separator`),
    );
    expect(await readColumn(cells, { labelSeparator: false })).toEqual(cells.map((cell) => [cell]));
    expect(await readColumn(cells, { labelSeparator: separator })).toEqual(
      cells.map((cell) => cell.split(separator).map((label) => label.trim())),
    );
  });

  test('a comma inside a label needs no flag', async () => {
    expect(await readColumn(['Salem, OR', 'Bend, OR', 'Paris'])).toEqual([['Salem, OR'], ['Bend, OR'], ['Paris']]);
  });

  test('a text such as 1,1 is one label with --no-label-separator, and in a labels object', async () => {
    const [row] = await readAllDocuments(write('grades.csv', 'text;label\na;1,1\n'), { labelSeparator: false });
    const [record] = await readAllDocuments(write('grades.jsonl', '{"text":"a","labels":{"label":"1,1"}}'));
    expect([row.labels, record.labels]).toEqual([{ label: ['1,1'] }, { label: ['1,1'] }]);
  });

  test('0/1 vectors are rejected, unless --one-hot names their items', async () => {
    await expect(readFixture('multi-hot.jsonl')).rejects.toThrow('--one-hot labels=NAME1,NAME2,NAME3');
    const readVectors = (columns) => readFixture('multi-hot.jsonl', { oneHot: [{ scheme: 'labels', columns }] });
    expect(await readVectors(['rude', 'threat', 'spam'])).toEqual([
      { text: 'rude words', labels: { labels: ['rude'] } },
      { text: 'spam threat', labels: { labels: ['threat', 'spam'] } },
      { text: 'spam offer', labels: { labels: ['spam'] } },
    ]);
    await expect(readVectors(['rude', 'threat'])).rejects.toThrow('row 1: expected a list of 2 values');
  });

  test.each([[['[1, 0]', '[0, 1]']], [['[0. 1. 0.]']], [['[True, False, False]']], [['0 0 1']]])(
    'so are the vectors %j in a CSV file',
    async (cells) => {
      await expect(readColumn(cells)).rejects.toThrow('--one-hot label=NAME1,NAME2');
    },
  );

  test('lists of class numbers are labels', async () => {
    expect(await readColumn(['[0, 1]', '[1]', '[2, 0]'])).toEqual([['0', '1'], ['1'], ['2', '0']]);
  });
});

test.each(['types-pyarrow.parquet', 'types-polars.parquet'])('%s has exact values', async (name) => {
  expect(await readFixture(name)).toEqual([
    {
      text: 'a',
      labels: { label: ['0.1'] },
      metadata: {
        order: { id: '12345678901234567891', prices: [19.99, null, '-12345678901.123456789'], delay: '-PT1.5S' },
        opens: '07:30:00.25',
        wait: 'PT25H30M',
        zoned: '2024-01-01T00:00:00+01:00',
        utc: '2024-01-01T00:00:00Z',
        naive: '2024-05-06T07:30:00.000000001',
        day: '2024-05-06',
      },
    },
    { text: '', labels: { label: [] }, metadata: { wait: 'PT0S', naive: '2024-05-06' } },
  ]);
});

describe('dates', () => {
  const readDate = async (cell, format) => {
    const options = { dateFormat: format && [{ column: 'at', format }] };
    return (await readDocuments('a.csv', `text,at\na,"${cell}"\n`, options))[0].metadata?.at;
  };

  test("a time from R's writexl", async () => {
    expect((await readFixture('utc-format.xlsx'))[0].metadata).toEqual({ at: '2024-05-06T07:30:00' });
  });

  test.each([
    ['2024-01-01T00:00:00+01:00', undefined, '2024-01-01T00:00:00+01:00'],
    ['2024-01-01 00:00:00 +0100', undefined, '2024-01-01T00:00:00+01:00'],
    ['2024-01-01 00:00:00.25 UTC', undefined, '2024-01-01T00:00:00.25Z'],
    ['31/12/2023 23:30 -05:00', undefined, '2023-12-31T23:30:00-05:00'],
    ['25/Oct/25 12:53 PM', 'dd/MMM/yy h:mm a', '2025-10-25T12:53:00'],
    ['01.02.68', 'dd.MM.yy', '2068-02-01'],
    ['01.02.69', 'dd.MM.yy', '1969-02-01'],
    ['20240105', 'yyyyMMdd', '2024-01-05'],
    ['Mon Jan 01 00:00:00 +0530 2024', 'EEE MMM dd HH:mm:ss ZZZ yyyy', '2024-01-01T00:00:00+05:30'],
    ['Mon, 14 May 2001 16:39:00 -0700 (PDT)', 'rfc2822', '2001-05-14T16:39:00-07:00'],
    ['1700000000', 'epoch-s', '2023-11-14T22:13:20Z'],
    ['1700000000.5', 'epoch-s', '2023-11-14T22:13:20.500Z'],
    ['1.7e+12', 'epoch-ms', '2023-11-14T22:13:20Z'],
    ['2024-03-01', 'dd/MM/yyyy', '2024-03-01'],
    ['NA', 'epoch-s', undefined],
  ])('%s in the format %s', async (cell, format, expected) => {
    expect(await readDate(cell, format)).toBe(expected);
  });

  test('a format applies to JSON numbers', async () => {
    const options = { dateFormat: [{ column: 'at', format: 'epoch-ms' }] };
    const [{ metadata }] = await readDocuments('a.jsonl', '{"text":"a","at":86400000}', options);
    expect(metadata).toEqual({ at: '1970-01-02T00:00:00Z' });
  });

  test.each([
    ['31/02/2024', 'dd/MM/yyyy', 'row 2: expected a date in the format "dd/MM/yyyy" in column "at"'],
    ['1700000000000', 'epoch-s', 'row 2: expected a date'],
    ['01/02/2024', 'dd/mm/yyyy', 'M the month and m the minute'],
    ['01/02/2024 10:05', 'dd/MM/yyyy HH:MM', 'M the month and m the minute'],
    ['01/02/2024', '%d/%m/%Y', 'a Luxon pattern'],
    ['01/02', 'dd/MM', 'y is the year'],
  ])('%s in the format %s is rejected', async (cell, format, message) => {
    await expect(readDate(cell, format)).rejects.toThrow(message);
  });
});
