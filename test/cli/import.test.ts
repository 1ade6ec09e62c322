import { gzipSync } from 'node:zlib';
import { beforeAll, describe, expect, test } from '@jest/globals';
import { toJsonLines, useTemporaryDirectory } from '../files/support.ts';
import { useServer } from '../support/use-server.ts';
import { createCliRunner } from './support.ts';

const server = useServer();
const { directory, write } = useTemporaryDirectory();
const getContext = () => ({ cwd: directory, env: { CORPUSCOPE_URL: server.url } });
const { expectSuccess, expectFailure } = createCliRunner(getContext);

const queryCorpus = async (name, fields) => (await server.graphql(`{ corpus(name: "${name}") { ${fields} } }`)).corpus;

let summary;

beforeAll(async () => {
  write(
    'pets.csv',
    'id,text,Category,year\na,猫咪 fish,cat,2020\nb,猫咪 milk,cat,2021\nc,bone walk,dog,2021\nd,=bone,dog,n/a\n',
  );
  summary = await expectSuccess(['import', 'pets', 'pets.csv']);
  write('runs.csv', 'id,perfect,noisy\na,0,0.0\nb,0,-1.0\nc,1,0.0\nd,1,\n');
  write('about.json', JSON.stringify({ perfect: { algorithm: 'kmeans', params: { k: 2 }, tags: ['best'] } }));
  await expectSuccess(['import-runs', 'pets', 'runs.csv', '--about', 'about.json']);
});

describe('import', () => {
  test('stores the documents, and prints the role of each column', async () => {
    expect(summary).toMatch(/key: +"id"\n +text: +"text"\n +labels: +"Category"\n +metadata: +"year"\n/);
    expect(summary).toContain('"year": contains both numbers (2020) and strings ("n/a")');
    expect(summary).toContain('Added 4 documents.');
    expect(summary).toContain('"category": 2 labels on 4 documents');
    expect(await queryCorpus('pets', 'document(key: "a") { text metadata groups(by: "category") { name } }')).toEqual({
      document: { text: '猫咪 fish', metadata: { year: 2020 }, groups: [{ name: 'cat' }] },
    });
  });

  test('without keys, a second import needs --append', async () => {
    const input = gzipSync('text\nRunning\n');
    await expectSuccess(['import', 'keyless', '-', '--analyzer', '{"stemmer":"en"}'], { input });
    expect(await expectFailure(['import', 'keyless', '-'], { input })).toMatch(/1 document already.*--append/);
    await expectSuccess(['import', 'keyless', '-', '--append'], { input });
    expect((await queryCorpus('keyless', 'documents { nodes { key tokens } }')).documents.nodes).toEqual([
      { key: '0', tokens: ['run'] },
      { key: '1', tokens: ['run'] },
    ]);
  });

  test('a key that the corpus has is rejected, or skipped on request', async () => {
    expect(await expectFailure(['import', 'pets', 'pets.csv'])).toContain('--on-duplicate');
    expect(await expectSuccess(['import', 'pets', 'pets.csv', '--on-duplicate', 'skip'])).toContain(
      'Added 0 documents, skipped 4.',
    );
  });

  test("the server's error names the file, row and column, and nothing is stored", async () => {
    const rows = Array.from({ length: 50_000 }, (_, index) => `${index === 1 ? 'a' : index},some words`);
    write('more.csv', `Title\n\nid,text\n${rows.join('\n')}`);
    expect(await expectFailure(['import', 'twice', 'pets.csv', 'more.csv'])).toMatch(
      /error: more\.csv, row 5, column "id": .*"a"/,
    );
    expect(await queryCorpus('twice', 'name')).toBeNull();
  });

  test('a file that is truncated after many rows stores nothing', async () => {
    const records = Array.from({ length: 40_000 }, (_, id) => ({ id, text: `word ${id}` }));
    write('cut.jsonl.gz', gzipSync(toJsonLines(records)).subarray(0, -100));
    expect(await expectFailure(['import', 'cut', 'cut.jsonl.gz'])).toContain('cut.jsonl.gz is truncated');
    expect(await queryCorpus('cut', 'name')).toBeNull();
  });

  test('--dry-run prints the summary and stores nothing', async () => {
    expect(await expectSuccess(['import', 'dry', 'pets.csv', '--dry-run'])).toMatch(
      /Dry run: read 4 documents.*\n.*2 labels/,
    );
    expect(await queryCorpus('dry', 'name')).toBeNull();
  });
});

describe('import-runs', () => {
  test('stores each column with its details from --about', async () => {
    expect(
      (await queryCorpus('pets', 'runs { nodes { name algorithm params tags documentCount noiseCount } }')).runs.nodes,
    ).toEqual([
      { name: 'perfect', algorithm: 'kmeans', params: { k: 2 }, tags: ['best'], documentCount: 4, noiseCount: 0 },
      { name: 'noisy', algorithm: null, params: null, tags: [], documentCount: 3, noiseCount: 1 },
    ]);
  });

  test('accepts a single column in corpus order', async () => {
    await expectSuccess(['import', 'bare', 'pets.csv']);
    await expectSuccess(['import-runs', 'bare', '-', '--name', 'k', '--noise', '9'], { input: '1.0\n1.0\n2.0\n9.0\n' });
    expect(
      await queryCorpus('bare', 'run(name: "k") { noiseCount } document(key: "c") { groups(by: "k") { name } }'),
    ).toEqual({
      run: { noiseCount: 1 },
      document: { groups: [{ name: '2' }] },
    });
  });

  test.each([
    ['a wrong length', '0\n0\n1\n1\n1\n', ['--name', 'k'], /5 rows.*4 documents.*--header/],
    ['unknown keys', 'id,k\na,0\nx,0\ny,1\n', [], /\b2\b.*"x", "y"/],
    ['a name in use', 'id,new,perfect\na,0,0\n', [], /"perfect"/],
    ['an unknown run in --about', 'id,k\na,0\n', ['--about', 'about.json'], /describes "perfect"/],
  ])('%s stores no run', async (_, input, flags, message) => {
    expect(await expectFailure(['import-runs', 'pets', '-', ...flags], { input })).toMatch(message);
    expect((await queryCorpus('pets', 'runs { totalCount }')).runs.totalCount).toBe(2);
  });
});

describe('documents and import-labels', () => {
  test('documents prints CSV for a spreadsheet, and JSON Lines', async () => {
    const { revisionId } = await queryCorpus('pets', 'revisionId');
    expect(await expectSuccess(['documents', 'pets', '--where', '{"keys":["d"]}'])).toBe(
      `\ufeffkey,text,category,metadata (JSON),perfect,noisy,corpuscope revision\nd,'=bone,dog,"{""year"":""n/a""}",1,,${revisionId}\n`,
    );
    const [first] = (await expectSuccess(['documents', 'pets', '--format', 'jsonl', '--tokens'])).split('\n');
    expect(JSON.parse(first)).toEqual({
      key: 'a',
      text: '猫咪 fish',
      labels: { category: 'cat' },
      metadata: { year: 2020 },
      runs: { perfect: '0', noisy: '0' },
      tokens: ['猫咪', 'fish'],
    });
  });

  test('its CSV imports back unchanged, and edits to it change only those labels', async () => {
    const documents = [
      { key: '-a', text: '@x\r\ny', labels: { Mood: ['+1', 'b'] }, metadata: { n: '12' } },
      { key: '007', text: '', labels: { Mood: ['wrong'] } },
      { key: '1.0', text: 'z', labels: { Mood: ['gone'] } },
    ];
    await expectSuccess(['import', 'moods', '-'], { input: toJsonLines(documents) });
    const csv = await expectSuccess(['documents', 'moods']);
    await expectSuccess(['import', 'copy', '-'], { input: csv });
    const copied = await expectSuccess(['documents', 'copy', '--format', 'jsonl']);
    expect(
      copied
        .trim()
        .split('\n')
        .map((line) => JSON.parse(line)),
    ).toEqual(documents);

    const input = csv.replace('wrong', 'right').replace('gone', '');
    expect(await expectSuccess(['import-labels', 'moods', '-'], { input })).toContain('"Mood": changed 1, removed 1.');
    const { revisionId } = await queryCorpus('moods', 'revisionId');
    expect(await expectSuccess(['documents', 'moods'])).toBe(input.replace(/(?<=,)r\d+-[\w-]+$/gm, revisionId));
  });
});
