import { describe, expect, test } from '@jest/globals';
import { AGREEMENT_METRICS } from '../../src/metrics/agreement/index.ts';
import { computeNaiveComparison } from '../reference/agreement.ts';
import { useServer } from '../support/use-server.ts';
import { createCorpusWithRuns, parseGroups, expectCloseTo } from './agreement-corpus.ts';

const server = useServer();

const FIELDS = Object.values(AGREEMENT_METRICS).map(({ field }) => field);
const ENTROPIES =
  'referenceEntropy candidateEntropy jointEntropy referenceGivenCandidateEntropy candidateGivenReferenceEntropy';
const PAIRS = 'pairCounts { togetherInBoth togetherInReferenceOnly togetherInCandidateOnly apartInBoth }';

async function compareGroupings(reference, candidate, fields, args = '') {
  return (await createCorpusWithRuns(server, reference, { run: candidate })).queryComparison('run', fields, args);
}

/** Each of `clusters` is its number of documents in each class. */
function compareClusters(clusters, fields) {
  const documents = clusters.flatMap((counts, k) => counts.flatMap((count, c) => Array(count).fill([c, k])));
  return compareGroupings(documents.map(([c]) => c).join(' '), documents.map(([, k]) => k).join(' '), fields);
}

describe('published values', () => {
  test('Manning, Raghavan and Schütze, Introduction to Information Retrieval, chapter 16', async () => {
    const scores = await compareClusters(
      [
        [5, 1, 0],
        [1, 4, 1],
        [2, 0, 3],
      ],
      'purity normalizedMutualInformation randIndex',
    );
    expect(scores).toEqual(
      expectCloseTo({ purity: 12 / 17, normalizedMutualInformation: 0.364562, randIndex: 0.676471 }, 6),
    );
  });

  test('Rosenberg and Hirschberg 2007, figure 2, solution A', async () => {
    const scores = await compareClusters(
      [
        [3, 1, 1],
        [1, 3, 1],
        [1, 1, 3],
      ],
      'vMeasure joint: vMeasure(normalization: JOINT)',
    );
    expect(scores).toEqual(expectCloseTo({ vMeasure: 0.135026, joint: 0.536201 }, 6));
  });
});

describe('faults reported in other tools', () => {
  test('independent groupings have a V-measure of 0', async () => {
    const scores = await compareGroupings('0 0 1 1', '0 1 0 1', 'vMeasure joint: vMeasure(normalization: JOINT)');
    expect(scores).toEqual({ vMeasure: 0, joint: 0.5 });
  });

  test.each([
    ['0 0', '1 1'],
    ['0 1', '5 6'],
    ['0', '3'],
    ['a a b c c c', '2 2 0 1 1 1'],
  ])('identical partitions score exactly 1: %s / %s', async (reference, candidate) => {
    const normalizedFields = FIELDS.filter(
      (field) => field !== 'mutualInformation' && field !== 'variationOfInformation',
    );
    expect(await compareGroupings(reference, candidate, `${normalizedFields.join()} variationOfInformation`)).toEqual({
      ...Object.fromEntries(normalizedFields.map((field) => [field, 1])),
      variationOfInformation: 0,
    });
  });

  test('one class, split in two', async () => {
    const scores = await compareGroupings(
      '0 0 0 0',
      '0 0 1 1',
      'normalizedMutualInformation homogeneity completeness h: vMeasure(beta: 0)',
    );
    expect(scores).toEqual({ normalizedMutualInformation: 0, homogeneity: 1, completeness: 0, h: 1 });
  });

  test('each average, and a beta that distinguishes homogeneity from completeness', async () => {
    const averages = { MIN: 1, GEOMETRIC: 0.816497, ARITHMETIC: 0.8, MAX: 0.666667 };
    const fields = Object.keys(averages).map((name) => `${name}: normalizedMutualInformation(average: ${name})`);
    expect(await compareGroupings('0 0 1 1', '0 0 1 2', `${fields.join()} vMeasure(beta: 2)`)).toEqual(
      expectCloseTo({ ...averages, vMeasure: 0.75 }, 6),
    );
  });

  test.each([
    ['AS_CLUSTER', 1, 1],
    ['AS_SINGLETONS', 0.8, 1],
    ['EXCLUDE', 1, 0.5],
  ])('noise %s', async (noise, vMeasure, coverage) => {
    const scores = await compareGroupings('0 0 1 1', '0 0 -1 -1', 'vMeasure coverage noiseRatio', `noise: ${noise}`);
    expect(scores).toEqual(expectCloseTo({ vMeasure, coverage, noiseRatio: 0.5 }));
  });
});

describe('compare', () => {
  const LABELS = 'a a a a b b b b c  c  c . -1 -1 c';
  const FIRST = '0 0 0 1 1 1 1 . 2 -1 -1 2 0  -1 2';
  const SECOND = 'x x n n y y n y y  n  z z .  x  z';

  test.each(['AS_CLUSTER', 'AS_SINGLETONS', 'EXCLUDE'])(
    'equals the naive reference with noise %s, on either side',
    async (noise) => {
      const corpus = await createCorpusWithRuns(server, LABELS, {
        first: FIRST,
        second: { clusters: SECOND, noise: 'n' },
      });
      // A label named -1 is not noise.
      const sides = { label: [LABELS, null], first: [FIRST, '-1'], second: [SECOND, 'n'] };
      for (const [against, [reference, referenceNoise]] of Object.entries(sides)) {
        for (const [name, [candidate, candidateNoise]] of Object.entries(sides)) {
          const naive = computeNaiveComparison(parseGroups(reference), parseGroups(candidate), {
            noise,
            referenceNoise,
            candidateNoise,
          });
          const { documentCount, coverage, noiseRatio, pairCounts } = naive;
          const { grouping } =
            await corpus.query(`grouping(name: "${name}") { compare(against: "${against}", noise: ${noise}) {
          documentCount coverage noiseRatio ${PAIRS} ${ENTROPIES} ${FIELDS.join()} } }`);
          expect(grouping.compare).toEqual(
            expectCloseTo({ documentCount, coverage, noiseRatio, pairCounts, ...naive.scores() }),
          );
        }
      }
    },
  );

  test('has null scores and empty lists when no document has a group on both sides', async () => {
    const drillDown =
      'cells { totalCount } matches { totalCount } mismatchedDocuments { totalCount } splits { size } matrix { counts }';
    const fields = `${FIELDS.join()} ${ENTROPIES} noiseRatio confidenceInterval { low } documentCount coverage ${drillDown}`;
    const result = await compareGroupings('a b . .', '. . 0 1', fields);
    expect(Object.fromEntries(Object.entries(result).filter(([, value]) => value !== null))).toEqual({
      documentCount: 0,
      coverage: 0,
      cells: { totalCount: 0 },
      matches: { totalCount: 0 },
      mismatchedDocuments: { totalCount: 0 },
      splits: [],
      matrix: { counts: [] },
    });
  });

  test('rejects documents with several labels, unless they are excluded or outside the table', async () => {
    const corpus = await createCorpusWithRuns(server, 'a a b b a+b a+b', { all: '0 0 1 1 0 1', some: '0 0 1 1 . .' });
    await corpus.expectError('run(name: "all") { vMeasure }', /^2 .*EXCLUDE/);
    const expected = expectCloseTo({ vMeasure: 1, coverage: 4 / 6 });
    expect(await corpus.queryComparison('all', 'vMeasure coverage', 'multiLabel: EXCLUDE')).toEqual(expected);
    expect(await corpus.queryComparison('some', 'vMeasure coverage')).toEqual(expected);
  });

  test('has an enum value for each entry of the registry, and no other', async () => {
    const { __type } = await server.graphql('{ __type(name: "AgreementMetric") { enumValues { name } } }');
    expect(new Set(__type.enumValues.map(({ name }) => name))).toEqual(new Set(Object.keys(AGREEMENT_METRICS)));
  });
});
