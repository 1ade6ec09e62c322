import { describe, expect, test } from '@jest/globals';
import { planLabels, planRuns } from '../../src/files/groupings.ts';
import { toJsonLines, openTestTable, readPlan, useTemporaryDirectory } from './support.ts';

const { write } = useTemporaryDirectory();

const readRuns = async (content, options = {}) =>
  readPlan(await planRuns(await openTestTable(write('runs', content), options), options));
const readLabels = async (content, existingSchemes = [], options = {}) =>
  readPlan(await planLabels(await openTestTable(write('labels', content), options), options, existingSchemes));

describe('runs', () => {
  test('one for each column, named by its heading; an empty cell omits the document', async () => {
    expect(await readRuns('id,text,K5,label\na,t,1.0,0\nb,t,,-1\n')).toEqual({
      names: ['K5', 'label'],
      rows: [
        ['a', '1', '0'],
        ['b', null, '-1'],
      ],
    });
  });

  test("pandas's index is the key or is ignored, but is never a run", async () => {
    expect(await readRuns(',k5\n7,1\n')).toEqual({ names: ['k5'], rows: [['7', '1']] });
    expect(await readRuns(',id,k5\n7,a,1\n')).toEqual({ names: ['k5'], rows: [['a', '1']] });
    expect(await readRuns(',k5\n7,1\n', { key: false })).toEqual({ names: ['k5'], rows: [[undefined, '1']] });
    expect((await readRuns(',k5\n7,1\n7,1\n')).names).toEqual(['k5']);
  });

  test.each([
    ['NumPy', '1.000000000000000000e+00\n-1.000000000000000000e+00\n', {}],
    ['integers', '1\n-1\n', {}],
    ['a heading', 'cluster\n1\n-1\n', {}],
    ["a pandas Series' heading", '0\n1\n-1\n', { header: true }],
    ['a JSON list', '[1, -1]', {}],
  ])('a single column from %s', async (_, content, options) => {
    expect(await readRuns(content, { name: 'k', ...options })).toEqual({
      names: ['k'],
      rows: [
        [undefined, '1'],
        [undefined, '-1'],
      ],
    });
  });

  test('--run selects columns', async () => {
    expect((await readRuns('id,a,b\nx,1,2\n', { run: ['b'] })).rows).toEqual([['x', '2']]);
  });

  test('a run that only later records have is found', async () => {
    const content = toJsonLines([...Array(40_000).fill({ a: 1 }), { b: 2 }]);
    expect((await readRuns(content)).names).toEqual(['a', 'b']);
  });

  test.each([
    ['1\n2\n', {}, 'Name the run with --name'],
    ['id,a,b\nx,1,2\n', { name: 'k' }, '2 columns of clusters, but --name names one run'],
    ['id,a,a\nx,1,2\n', {}, 'two columns for "a"'],
    ['id,a\nx,0.5\n', {}, 'column "a" contains fractions such as 0.5'],
    [
      'Document,Topic\nred apple,0\n',
      {},
      'contains texts, not clusters. Select the columns of clusters with --run Topic.',
    ],
    [
      `id,theme\nx,${'A long sentence. '.repeat(20)}\n`,
      {},
      /^[^"]*"theme" is a run only with --run theme, .*texts, not clusters/,
    ],
    ['  0  1\n 10  2\n', { name: 'k' }, 'expected one cluster'],
    ['id\nx\n', {}, 'no column of clusters'],
    ['{"id":"x","a":[1,2]}\n', {}, 'row 1: expected one cluster in column "a", but found "1", "2"'],
  ])('%j is rejected', async (content, options, message) => {
    await expect(readRuns(content, options)).rejects.toThrow(message);
  });
});

describe('labels', () => {
  test("the default columns and the corpus's schemes need no flags", async () => {
    expect(await readLabels('id,text,TOPIC,Class,note\na,t,x|y,,n\n', ['Topic'], { labelSeparator: '|' })).toEqual({
      names: ['Topic', 'class'],
      rows: [['a', ['x', 'y'], null]],
    });
  });

  test('only an explicit null removes stored labels', async () => {
    const records = [
      { id: 'a', labels: null },
      { id: 'b', labels: ['x'] },
    ];
    expect((await readLabels(toJsonLines(records), ['labels'])).rows).toEqual([
      ['a', null],
      ['b', 'x'],
    ]);
    await expect(readLabels(toJsonLines([...records, { id: 'c', lables: 'y' }]), ['labels'])).rejects.toThrow(
      'row 3: the field "labels" is missing',
    );
  });

  test('the only other column needs no flag', async () => {
    expect((await readLabels('id,Mood\na,glad\n')).names).toEqual(['mood']);
  });

  test('a missing key column or an ambiguous label column is rejected', async () => {
    await expect(readLabels('label\nx\n')).rejects.toThrow(/no key column.*--no-key.*--key/);
    await expect(readLabels('id,a,b\nk,x,y\n')).rejects.toThrow('--label');
  });
});
