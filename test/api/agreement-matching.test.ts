import { beforeAll, describe, expect, test } from '@jest/globals';
import { useServer } from '../support/use-server.ts';
import { createCorpusWithRuns, expectCloseTo, parseGroups, repeatGroups } from './agreement-corpus.ts';

const server = useServer();

const TRUTH = 'a a a a a b b b b c c c d d';
const SCHEMES = {
  predicted: 'a a a b e b b b a c c a e e',
  swapped: 'b b b b b a a a a c c c d d',
  renamed: 'w w w w w x x x x y y y z z',
};

let corpus;
beforeAll(async () => {
  corpus = await createCorpusWithRuns(server, TRUTH, { run: SCHEMES.swapped });
  for (const [scheme, labels] of Object.entries(SCHEMES)) await corpus.createScheme(scheme, labels);
});

const compareScheme = async (name, fields, args = '') =>
  (await corpus.query(`grouping(name: "${name}") { compare${args && `(${args})`} { ${fields} } }`)).grouping.compare;

test.each([
  ['swapped', '', 'BY_NAME', 5 / 14],
  ['swapped', 'matching: OPTIMAL', 'OPTIMAL', 1],
  ['renamed', '', 'OPTIMAL', 1],
  ['renamed', 'matching: BY_NAME', 'BY_NAME', 0],
  ['run', '', 'OPTIMAL', 1],
  ['run', 'matching: BY_NAME', 'BY_NAME', 5 / 14],
])('%s with arguments "%s" is matched %s', async (name, args, matching, accuracy) => {
  const fields = 'matching accuracy vMeasure mismatchedDocuments { totalCount }';
  expect(await compareScheme(name, fields, args)).toEqual({
    matching,
    accuracy,
    vMeasure: 1,
    mismatchedDocuments: { totalCount: Math.round(14 * (1 - accuracy)) },
  });
});

test('both matchings of one pair have their own id and results in one request', async () => {
  const fields = '{ id accuracy mismatchedDocuments { totalCount } }';
  const { grouping } = await corpus.query(
    `grouping(name: "swapped") { byName: compare ${fields} optimal: compare(matching: OPTIMAL) ${fields} }`,
  );
  expect(grouping).toMatchObject({
    byName: { accuracy: 5 / 14, mismatchedDocuments: { totalCount: 9 } },
    optimal: { accuracy: 1, mismatchedDocuments: { totalCount: 0 } },
  });
  expect(grouping.byName.id).not.toBe(grouping.optimal.id);
});

describe('BY_NAME', () => {
  const LABEL_SCORES = 'labelScores { name support precision recall f1 }';

  test("κ, macro F1 and label scores equal scikit-learn's", async () => {
    expect(await compareScheme('predicted', `accuracy cohenKappa macroF1 ${LABEL_SCORES}`)).toEqual(
      expectCloseTo({
        accuracy: 0.5714285714285714,
        cohenKappa: 0.43624161073825496,
        macroF1: 0.43,
        labelScores: [
          { name: 'a', support: 5, precision: 0.6, recall: 0.6, f1: 0.6 },
          { name: 'b', support: 4, precision: 0.75, recall: 0.75, f1: 0.75 },
          { name: 'c', support: 3, precision: 1, recall: 2 / 3, f1: 0.8 },
          { name: 'd', support: 2, precision: null, recall: 0, f1: 0 },
          { name: 'e', support: 0, precision: 0, recall: null, f1: 0 },
        ],
      }),
    );
  });

  test('those fields are null or empty under OPTIMAL', async () => {
    expect(await compareScheme('predicted', `cohenKappa macroF1 ${LABEL_SCORES}`, 'matching: OPTIMAL')).toEqual({
      cohenKappa: null,
      macroF1: null,
      labelScores: [],
    });
  });

  test('labelScores applies first, and rejects a negative one', async () => {
    expect(await compareScheme('predicted', 'labelScores(first: 1) { name }')).toEqual({
      labelScores: [{ name: 'a' }],
    });
    await corpus.expectError(
      'grouping(name: "predicted") { compare { labelScores(first: -1) { name } } }',
      /first.*-1/,
    );
  });

  test('mismatchedDocuments are those whose labels differ', async () => {
    const [truth, predicted] = [TRUTH, SCHEMES.predicted].map(parseGroups);
    const { mismatchedDocuments } = await compareScheme('predicted', 'mismatchedDocuments { nodes { key } }');
    expect(mismatchedDocuments.nodes.map(({ key }) => Number(key))).toEqual(
      [...truth.keys()].filter((index) => truth[index] !== predicted[index]),
    );
  });

  test('matches and the diagonal of the matrix pair equal names', async () => {
    const { matches, matrix } = await compareScheme(
      'swapped',
      'matches { nodes { reference { name } candidate { name } } } matrix { rows { name } columns { name } counts }',
    );
    expect(matches.nodes.map(({ reference, candidate }) => reference.name + candidate.name)).toEqual(['cc', 'dd']);
    expect(matrix.columns).toEqual(matrix.rows);
    expect(matrix.counts.map((row, index) => row[index])).toEqual([0, 0, 3, 2]);
  });

  test('the interval of accuracy is around the accuracy by name', async () => {
    const fields = 'confidenceInterval(score: { metric: ACCURACY }) { estimate standardError }';
    const repeated = await createCorpusWithRuns(server, repeatGroups(TRUTH, 4), {
      run: repeatGroups(SCHEMES.swapped, 4),
    });
    const { confidenceInterval } = await repeated.queryComparison('run', fields, 'matching: BY_NAME');
    expect(confidenceInterval.estimate).toBe(5 / 14);
    expect(confidenceInterval.standardError / Math.sqrt((5 * 9) / 14 ** 2 / 55)).toBeCloseTo(1, 0.5);
  });
});
