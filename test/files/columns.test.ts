import { describe, expect, test } from '@jest/globals';
import { readAllDocuments, toJsonLines, useTemporaryDirectory } from './support.ts';

const { write } = useTemporaryDirectory();
const readCsv = (content, options) => readAllDocuments(write('a.csv', content), options);
const getKeys = (documents) => documents.map(({ key }) => key);
const getLabels = (documents) => documents.map((document) => document.labels.label);

describe('column roles', () => {
  test.each([
    ['id,text,label', 'label'],
    ['key,text,labels', 'labels'],
    [' ID , Text ,CATEGORY ', 'category'],
    ['Key,TEXT,Class', 'class'],
  ])('%s needs no flags', async (header, scheme) => {
    expect(await readCsv(`${header}\nk,hello,A\n`)).toEqual([{ key: 'k', text: 'hello', labels: { [scheme]: ['A'] } }]);
  });

  test('flags select columns by name in any letter case, or by number, and the default columns become metadata', async () => {
    expect(await readCsv('Ref,Body,Topic,label\nk,hello,A,x\n', { key: 'ref', text: ['2'], label: ['Topic'] })).toEqual(
      [{ key: 'k', text: 'hello', labels: { topic: ['A'] }, metadata: { label: 'x' } }],
    );
  });

  test('key takes precedence over id', async () => {
    expect(await readCsv('id,key,text\n7,k,a\n')).toEqual([{ key: 'k', text: 'a', metadata: { id: 7 } }]);
  });

  test('other columns are metadata, and only plain numbers become numbers', async () => {
    const cells = ['12', '-3.5', '1e-05', '007', '9007199254740993', '12e3', '"1,5"', 'none'];
    const documents = await readCsv(`text,x\n${cells.map((cell) => `a,${cell}`).join('\n')}`);
    const values = documents.map(({ metadata }) => metadata.x);
    expect(values).toEqual([12, -3.5, 0.00001, '007', '9007199254740993', '12e3', '1,5', 'none']);
  });

  test('unnamed columns are named by their number, and omitted where empty', async () => {
    expect(await readCsv('text,,\na,,\nb,,spilt\n')).toEqual([{ text: 'a' }, { text: 'b', metadata: { 3: 'spilt' } }]);
  });

  test('no metadata is lost to a duplicate heading or to one that JavaScript reserves', async () => {
    const [{ metadata }] = await readCsv('text,x,x,__proto__\na,1,2,3\n');
    expect(JSON.stringify(metadata)).toBe('{"x":1,"x (3)":2,"__proto__":3}');
  });

  test('without a text column, the error lists the columns with samples, and the flag', async () => {
    await expect(readCsv('v1,v2\nham,"Go on, then"\n')).rejects.toThrow(
      /a\.csv has no column named "text".*--text COLUMN.*\n {2}1\. "v1": "ham"\n {2}2\. "v2": "Go on, then"/,
    );
    await expect(readCsv('text\na\n', { label: ['topic'] })).rejects.toThrow(/no column "topic".*--label/);
  });

  test('two columns for one role are rejected', async () => {
    await expect(readCsv('text,Text\na,b\n')).rejects.toThrow(/2 columns named "text".*--text/);
    await expect(readCsv('text,label,Label\na,b,c\n')).rejects.toThrow(/two columns for "label".*--label/);
  });

  test('several text columns are joined with a line break', async () => {
    expect(await readCsv('body,title\nb,t\n', { text: ['title', 'body'] })).toEqual([{ text: 't\nb' }]);
  });

  test('with no header, columns are named 1, 2, 3', async () => {
    expect(await readCsv('x,text,5\n', { header: false, text: ['2'], label: ['1'] })).toEqual([
      { text: 'text', labels: { 1: ['x'] }, metadata: { 3: 5 } },
    ]);
  });
});

describe("pandas's index", () => {
  test.each([',text', 'Unnamed: 0,text', '"","text"'])('is the key under the header %s', async (header) => {
    expect(getKeys(await readCsv(`${header}\n5,a\n2,b\n`))).toEqual(['5', '2']);
  });

  test('is metadata if there is another key, or when a value repeats', async () => {
    expect(await readCsv(',id,text\n0,k,a\n')).toEqual([{ key: 'k', text: 'a', metadata: { 1: 0 } }]);
    expect(getKeys(await readCsv(',text\n0,a\n0,b\n'))).toEqual([undefined, undefined]);
  });

  test('is not a key when it repeats from one file to the next', async () => {
    const files = [write('train.csv', ',text\n0,a\n'), write('test.csv', ',text\n0,b\n')];
    expect(getKeys(await readAllDocuments(files))).toEqual([undefined, undefined]);
  });
});

describe('labels and keys', () => {
  const readLabelColumn = async (cells, options) =>
    getLabels(await readCsv(`text,label\n${cells.map((cell) => `t,${cell}`).join('\n')}`, options));

  test('integers in float notation become digits', async () => {
    const cells = ['1', '1.0', '', '1.000000000000000000e+00', '-1.000000000000000000e+00', '1.200000000000000000e+01'];
    expect(await readLabelColumn(cells)).toEqual([['1'], ['1'], [], ['1'], ['-1'], ['12']]);
  });

  test.each(['1.10', '007', 'two'])(
    'a single %s at the end of the file keeps the whole column unchanged',
    async (other) => {
      const labels = await readLabelColumn([...Array(60_000).fill('1.0'), other]);
      expect([labels[0], labels.at(-1)]).toEqual([['1.0'], [other]]);
    },
  );

  test('keys in a spreadsheet are normalized like labels, but strings in JSON are exact', async () => {
    expect(getKeys(await readCsv('key,text\n1.0,a\n 2 ,b\n'))).toEqual(['1', '2']);
    expect(getKeys(await readAllDocuments(write('a.jsonl', toJsonLines([{ key: ' 1.0', text: 'a' }]))))).toEqual([
      ' 1.0',
    ]);
  });

  test('long numeric keys are unchanged', async () => {
    const keys = ['12345678901234567890', '12345678901234567891', '1.234567890123456789e+18', '007'];
    expect(getKeys(await readCsv(`id,text\n${keys.map((key) => `${key},t`).join('\n')}`))).toEqual(keys);
  });

  test('an empty cell is unlabelled; NA, null and 0 are labels; spaces are trimmed', async () => {
    expect(await readLabelColumn(['', ' ', 'NA', 'null', '0', ' a b '])).toEqual([
      [],
      [],
      ['NA'],
      ['null'],
      ['0'],
      ['a b'],
    ]);
  });

  test('a separator makes several labels, and without one a cell is one label', async () => {
    expect(await readLabelColumn(['a| b|a|', 'c'], { labelSeparator: '|' })).toEqual([['a', 'b'], ['c']]);
    expect(await readLabelColumn(['a|b', '"[""a"",""b""]"'])).toEqual([['a|b'], ['a', 'b']]);
  });

  test('an empty text is a document', async () => {
    expect((await readCsv('text,label\n,a\nb,\n')).map(({ text }) => text)).toEqual(['', 'b']);
    expect(await readCsv('text\na\n""\n\nb\n')).toEqual([{ text: 'a' }, { text: '' }, { text: 'b' }]);
    expect(await readAllDocuments(write('a.jsonl', toJsonLines([{ text: null }])))).toEqual([{ text: '' }]);
  });

  test('an empty or duplicate key names its file and row', async () => {
    await expect(readCsv('id,text\n1,a\n,b\n')).rejects.toThrow('a.csv, row 3: the key in column "id" is missing');
    await expect(readCsv('id,text\n1,a\n01,b\n\n1,c\n')).rejects.toThrow(
      'a.csv, row 5: duplicate key "1" in column "id"',
    );
  });
});
