import { beforeAll, describe, expect, test } from '@jest/globals';
import { Command } from 'commander';
import { addAnalysisCommands } from '../../src/cli/analysis-commands.ts';
import { addExportCommands } from '../../src/cli/management-commands.ts';
import { useTemporaryDirectory } from '../files/support.ts';
import { useServer } from '../support/use-server.ts';
import { createCorpus } from './fixtures.ts';
import { createCliRunner } from './support.ts';

const server = useServer();
const { directory, write: writeFile } = useTemporaryDirectory();
const env = () => ({ CORPUSCOPE_URL: server.url });
const { expectSuccess, expectFailure, readJson } = createCliRunner(() => ({ cwd: directory, env: env() }));

describe('duplicates', () => {
  const ROWS = [
    ['a', 'red green blue', 'colour', 'train'],
    ['b', 'one two', 'number', 'train'],
    ['c', 'Blue, green, red!', 'number', 'train'],
    ['d', 'two one', 'number', 'test'],
    ['e', 'red green blue', 'colour', 'train'],
    ['f', 'red green blue cyan', 'colour', 'train'],
  ];
  const DOCUMENTS = ROWS.map(([key, text, topic, split]) => ({ key, text, labels: { topic, split } }));
  beforeAll(() => createCorpus(server.url, 'copies', DOCUMENTS));

  test('the table has a row for each set', async () => {
    expect((await expectSuccess('duplicates copies')).split('\n')).toEqual([
      'set  size  topic                   keys     text',
      '  1     3  colour (2), number (1)  a, c, …  red green blue',
      '  2     2  number (2)              b, d     one two',
      '',
    ]);
  });

  test.each([
    ['--threshold 0.75 --first 1', 'a c e f'],
    ['--spanning split', 'b d'],
    ['--where split=test', 'b d'],
  ])('%s', async (flags, expectedKeys) => {
    expect((await readJson(`duplicates copies ${flags}`)).rows.map(({ key }) => key).join(' ')).toBe(expectedKeys);
  });

  test('import-labels takes the CSV back, and applies only its edits', async () => {
    await createCorpus(server.url, 'corrected', DOCUMENTS);
    const csv = await expectSuccess('duplicates corrected --spanning topic --format csv');
    expect(csv).toMatch(
      /^\ufeffkey,topic,duplicateSet,setSize,text,corpuscope revision\na,colour,1,3,red green blue,r/,
    );
    await server.graphql(
      'mutation { setLabels(corpus: "corrected", scheme: "topic", keys: ["e"], labels: [["x"]]) { id } }',
    );
    await expectSuccess('import-labels corrected -', { input: csv.replace('c,number', 'c,colour') });
    const { rows } = await readJson('duplicates corrected --first 1');
    expect(rows.map(({ topic }) => topic)).toEqual([['colour'], ['colour'], ['x']]);
  });

  test('lists every document of sets that exceed a page', async () => {
    const sizes = [5003, 5001, 2600, 2, 2];
    const documents = sizes.flatMap((size, set) => Array(size).fill({ text: `word${set}` }));
    await createCorpus(server.url, 'repeated', documents);
    const { rows } = await readJson('duplicates repeated');
    expect(new Set(rows.map(({ key }) => key)).size).toBe(documents.length);
    expect(rows.map(({ duplicateSet, text }) => `${duplicateSet} ${text}`)).toEqual(
      sizes.flatMap((size, set) => Array(size).fill(`${set + 1} word${set}`)),
    );
  });

  test.each([
    ['--deduplicate', 'a b f'],
    ['--deduplicate 0.75 --where topic=colour', 'a'],
  ])('documents %s', async (flags, expectedKeys) => {
    const lines = (await expectSuccess(`documents copies --format jsonl ${flags}`)).trim().split('\n');
    expect(lines.map((line) => JSON.parse(line).key).join(' ')).toBe(expectedKeys);
  });

  test('every other command with --where has --deduplicate', () => {
    const program = new Command();
    addAnalysisCommands(program);
    addExportCommands(program);
    const listCommands = (flag) =>
      program.commands
        .filter(({ options }) => options.some(({ long }) => long === flag))
        .map((command) => command.name());
    expect(listCommands('--deduplicate')).toEqual(listCommands('--where').filter((name) => name !== 'duplicates'));
  });
});

describe('terms and phrases', () => {
  const TEXTS = {
    politics: ['the general election', 'the general election is near', 'the general elections', 'electioneering'],
    army: ['a general', 'election of a general'],
  };
  beforeAll(() =>
    createCorpus(server.url, 'stemmed', [
      { corpus: { analyzer: { stemmer: 'en' } } },
      ...Object.entries(TEXTS).flatMap(([topic, texts]) =>
        texts.map((text, index) => ({ key: `${topic}${index}`, text, labels: { topic } })),
      ),
    ]),
  );

  test('term prints the scores, groups and passages of a phrase', async () => {
    const { rows } = await readJson(['term', 'stemmed', 'General Election', '--examples', '1']);
    // For politics the cells are 3, 0, 1, 2, so χ² = 6 · 6² / (4 · 2 · 3 · 3).
    expect(rows).toMatchObject({
      scores: { documentFrequency: 3, idf: expect.closeTo(Math.LN2, 9), chi2Max: expect.closeTo(3, 9) },
      groups: [
        { group: 'politics', withTermInGroup: 3, fractionOfGroup: 0.75, isOverRepresented: true },
        { group: 'army', withTermInGroup: 0, isOverRepresented: false },
      ],
      passages: [{ key: 'politics0', passage: 'the general election' }],
    });
  });

  test('term --exact reads a listed stem', async () => {
    expect(await expectSuccess('term stemmed election')).toMatch(/^documentFrequency +4$/m);
    expect(await expectSuccess('term stemmed election --exact')).toMatch(
      /^documentFrequency +1$.*^politics +1 .*^politics3: electioneering$/ms,
    );
    expect(await expectFailure('term stemmed zebra')).toContain('No document has "zebra"');
  });

  test('only the table of terms hides stop words, and spells out stems', async () => {
    const table = await expectSuccess('terms stemmed');
    expect(table).toMatch(/^elect +election /m);
    expect(table).not.toMatch(/^(a|the) /m);
    expect(await expectSuccess('terms stemmed --include-stop-words')).toMatch(/^the /m);
    expect(await expectSuccess('terms stemmed --first 1 --format csv')).toMatch(
      /^\ufeffterm,informationGain,documentFrequency,topGroup\na,/,
    );
  });

  test('clusters shows keywords, and keeps the terms in JSON', async () => {
    const [politics] = (await readJson('clusters stemmed --by topic')).rows;
    expect(politics.terms[0]).toBe('the');
    expect(politics.keywords).toContainEqual(expect.stringMatching(/^general election/));
    expect(await expectSuccess('clusters stemmed')).toMatch(/^cluster +size +keywords +likelihoodGain .*passage\n/);
  });

  test('a table is truncated to the width of a terminal', async () => {
    await createCorpus(server.url, 'wide', Array(2).fill({ text: `宽 ${'word '.repeat(20)}` }));
    const preload = writeFile('terminal.cjs', 'process.stdout.columns = 50;');
    const overrides = { env: { ...env(), NODE_OPTIONS: `--require ${JSON.stringify(preload)}` } };
    // The Chinese character occupies two columns.
    expect((await expectSuccess('duplicates wide', overrides)).split('\n')[1]).toMatch(/^(?=.{48,49}$).*宽 word.*…$/);
    expect(await expectSuccess('clusters stemmed', overrides)).toMatch(/^cluster .* keywords .* similarity\n/);
  });
});
