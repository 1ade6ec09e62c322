// The import commands from file to query. test/files/fixtures.test.ts has the cases that need no server.
import { describe, expect, test } from '@jest/globals';
import { getFixturePath, toJsonLines, useTemporaryDirectory } from '../files/support.ts';
import { useServer } from '../support/use-server.ts';
import { createCliRunner } from './support.ts';

const server = useServer();
const { directory, write } = useTemporaryDirectory();
const { expectSuccess, expectFailure } = createCliRunner(() => ({
  cwd: directory,
  env: { CORPUSCOPE_URL: server.url },
}));

const queryCorpus = async (name, fields) => (await server.graphql(`{ corpus(name: "${name}") { ${fields} } }`)).corpus;

let corpusCount = 0;
async function importFixture(name, ...flags) {
  const corpus = `corpus-${++corpusCount}`;
  return { corpus, summary: await expectSuccess(['import', corpus, getFixturePath(name), ...flags]) };
}

async function getGroupNames(corpus, grouping) {
  const { documents } = await queryCorpus(corpus, `documents { nodes { groups(by: "${grouping}") { name } } }`);
  return documents.nodes.map(({ groups }) => groups.map(({ name }) => name).join());
}

describe('import', () => {
  test.each([
    ['times.csv', 'date', '"2021-03-04T23:30:00Z"', ['b']],
    ['times.parquet', 'date', '"2021-03-04T23:30:00Z"', ['b']],
    ['times.xlsx', 'date', '"2021-03-04T23:30:00Z"', ['b']],
    ['dayfirst.csv', 'date', '"2005-01-01"', ['b']],
    ['decimal-comma.csv', 'price', '4', ['a']],
  ])('%s: %s is at least %s in %j', async (name, field, bound, expected) => {
    const { corpus } = await importFixture(name);
    const filter = `{ metadata: [{ field: "${field}", atLeast: ${bound} }] }`;
    const { documents } = await queryCorpus(corpus, `documents(where: ${filter}) { nodes { key } }`);
    expect(documents.nodes.map(({ key }) => key)).toEqual(expected);
  });

  test('the summary reports conversions, and the flag for each ambiguous column', async () => {
    const input = 'text;label;price;day\na;Fruit;12,5;01/02/2020\nb;fruit;NA;03/04/2020\nc;NA;1;\nTotal;;99,5;\n';
    const summary = await expectSuccess(['import', 'summary', '-', '--dry-run'], { input });
    expect(summary).toContain('"label": "NA" is kept as a value; if it means missing, pass --missing NA');
    expect(summary).toContain('"price": converted to numbers ("12,5" to 12.5)');
    expect(summary).toContain('"price": "NA" is read as missing');
    expect(summary).toMatch(/"day": kept as text.*--date-order dmy or --date-order mdy/);
    expect(summary).toContain('"Fruit", "fruit" differ only in case');
    expect(summary).toContain('row 5 looks like a totals row');
  });

  test('the summary reports values that filters will not match', async () => {
    const input = 'text,price,date,loss,count,created,time\na,$12.50,44280,(8.5),１２,1700000000,Oct 25 at 12:53\n';
    const summary = await expectSuccess(['import', 'summary', '-', '--dry-run'], { input });
    expect(summary).toContain('"price": values such as "$12.50" are stored as strings');
    expect(summary).toMatch(/"loss": .* stored as strings.*\n.*"count": .* stored as strings/);
    expect(summary).toMatch(/"created": .*--date-format with epoch-s.*\n.*"time": .*--date-format/);
    expect(summary).toMatch(/"date": 44280 is stored as a number.*serial date/);
  });

  test('the flags for ambiguous columns are applied', async () => {
    const flags = ['--missing', 'NA', '--date-order', 'dmy', '--decimal', '.', '--one-hot', 'tags=x,y'];
    await expectSuccess(['import', 'flags', '-', ...flags], {
      input: 'text,label,day,n,x,y\na,NA,01/02/2020,"1,000",1,1\n',
    });
    expect((await queryCorpus('flags', 'documents { nodes { metadata } }')).documents.nodes).toEqual([
      { metadata: { day: '2020-02-01', n: 1000 } },
    ]);
    expect(await getGroupNames('flags', 'tags')).toEqual(['x,y']);
    expect(
      await expectSuccess(['import', 'lines', getFixturePath('lines-quotes.txt'), '--input-format', 'lines']),
    ).toContain('Added 5 documents');
  });

  test('a large float stays a number, and a large integer keeps its digits', async () => {
    const record = '{"text":"a","float":1.7e18,"integer":1234567890123456789}';
    const files = [
      write('n.jsonl', record),
      write('n.json', `[${record}]`),
      write('n.csv', 'text,float,integer\na,1.7e18,1234567890123456789'),
    ];
    await expectSuccess(['import', 'numbers', ...files]);
    await expectSuccess(['import', 'numbers-copy', '-'], { input: await expectSuccess(['documents', 'numbers']) });
    const expected = Array(3).fill({ metadata: { float: 1.7e18, integer: '1234567890123456789' } });
    for (const corpus of ['numbers', 'numbers-copy']) {
      expect((await queryCorpus(corpus, 'documents { nodes { metadata } }')).documents.nodes).toEqual(expected);
    }
  });
});

describe('import-labels', () => {
  test('--name names the scheme of a column without a heading', async () => {
    const { corpus } = await importFixture('six.csv');
    await expectSuccess(['import-labels', corpus, getFixturePath('labels-only.txt'), '--no-key', '--name', 'topic']);
    expect(await getGroupNames(corpus, 'topic')).toEqual(['1', '1', '2', '2', '1', '2']);
  });

  test('--dry-run counts the changes and stores nothing', async () => {
    const { corpus } = await importFixture('six.csv');
    const input = 'id,label\n1,fruit\n2,auto\n3,\n';
    expect(await expectSuccess(['import-labels', corpus, '-', '--dry-run'], { input })).toContain(
      '"label": changed 1, removed 1. It would have 2 labels on 5 documents.',
    );
    expect(await getGroupNames(corpus, 'label')).toEqual(['fruit', 'fruit', 'auto', 'auto', 'fruit', 'auto']);
  });

  test('the column of a derived scheme is skipped and reported', async () => {
    await expectSuccess(['import', 'derived', '-'], {
      input: toJsonLines([{ id: 'a', text: 'x', label: 'old', channel: 'web' }]),
    });
    await server.graphql(
      'mutation { deriveLabelScheme(corpus: "derived", name: "source", source: { field: "channel" }) { name } }',
    );
    const input = (await expectSuccess(['documents', 'derived'])).replace(',old,', ',new,');
    expect(await expectSuccess(['import-labels', 'derived', '-'], { input })).toMatch(
      /"label": changed 1.*Skipped "source"/s,
    );
    expect(await expectFailure(['import-labels', 'derived', '-'], { input: 'id,source\na,mail\n' })).toContain(
      'derived from metadata',
    );
  });
});

describe('import-runs', () => {
  test('nan is missing, and -1 is still noise', async () => {
    const { corpus } = await importFixture('six.csv');
    await expectSuccess(['import-runs', corpus, getFixturePath('nan-clusters.txt'), '--name', 'k']);
    expect((await queryCorpus(corpus, 'run(name: "k") { documentCount noiseCount }')).run).toEqual({
      documentCount: 5,
      noiseCount: 1,
    });
  });

  test("--about stores Python's Infinity as a string", async () => {
    const { corpus } = await importFixture('six.csv');
    await expectSuccess([
      'import-runs',
      corpus,
      getFixturePath('run.csv'),
      '--about',
      getFixturePath('about-inf.json'),
    ]);
    expect((await queryCorpus(corpus, 'run(name: "optics") { params }')).run.params).toEqual({ max_eps: 'Infinity' });
  });

  test('runs that differ in a nested seed are one setting', async () => {
    const { corpus } = await importFixture('six.csv');
    await expectSuccess([
      'import-runs',
      corpus,
      getFixturePath('seeds.csv'),
      '--about',
      getFixturePath('about-nested.json'),
    ]);
    const fields = 'byDefault: settings { params } byPath: settings(ignoreParams: ["umap.random_state"]) { params }';
    const expected = [{ params: { umap: { n_neighbors: 15 } } }];
    expect(await queryCorpus(corpus, fields)).toEqual({ byDefault: expected, byPath: expected });
  });

  test('--replace replaces a run, with the metrics from --about', async () => {
    const { corpus } = await importFixture('six.csv');
    await expectSuccess(['import-runs', corpus, getFixturePath('run.csv')]);
    const input = 'id,optics\n1,7\n';
    expect(await expectFailure(['import-runs', corpus, '-'], { input })).toContain('--replace or --append');
    const about = write('metrics.json', '{"optics": {"metrics": {"silhouette": 0.5, "dbcv": NaN}}}');
    await expectSuccess(['import-runs', corpus, '-', '--replace', '--about', about], { input });
    expect(await getGroupNames(corpus, 'optics')).toEqual(['7', '', '', '', '', '']);
    expect((await queryCorpus(corpus, 'run(name: "optics") { metrics }')).run.metrics).toEqual({ silhouette: 0.5 });
  });

  test('--append edits existing runs and ignores other columns', async () => {
    const { corpus } = await importFixture('six.csv');
    await expectSuccess(['import-runs', corpus, '-'], { input: 'id,k\n1,0\n2,0\n3,1\n' });
    const command = ['import-runs', corpus, '-', '--append'];
    expect(await expectSuccess(command, { input: 'key,k,margin,text\n2,,0.1,a\n4,1,0.9,b\n' })).toContain(
      'changed 1, removed 1',
    );
    expect(await getGroupNames(corpus, 'k')).toEqual(['0', '', '1', '1', '', '']);
    expect(await expectFailure(command, { input: 'id,other\n1,0\n' })).toContain('has no run "other"');
  });
});
