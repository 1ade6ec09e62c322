import { GraphQLFloat } from 'graphql';
import { formatCount } from '../support/markdown.ts';
import { measureTime } from '../support/measure.ts';
import { generateRuns } from '../support/runs.ts';
import { getFields } from '../support/schema.ts';
import { renumberGroups, createRandom } from '../support/synthetic.ts';
import type { Job } from './job.ts';
import { queryComparison, openSweep } from './run-scores.ts';
import { areScoresEqual } from './equality.ts';
import type { Fixture } from './fixture.ts';

/** The scores that scikit-learn can compute without a dense table, with their arguments. */
const CHECKED: Record<string, number[]> = { vMeasure: [1], adjustedRandIndex: [] };

/** Every score of a random table with far more cells than documents, which is the worst case for a matching. */
export async function* createSparseTableJobs(fixture: Fixture): AsyncGenerator<Job<number[]>> {
  const groupCount = Math.ceil(50_000 * fixture.scale);
  await using sweep = await openSweep(fixture, 1_000_000, groupCount);
  const side = formatCount(groupCount);
  yield {
    title: `Count a random ${side} × ${side} table of ${sweep.size} documents`,
    prepare(round) {
      const random = createRandom(round);
      const groups = renumberGroups(sweep.labels.map(() => random() * groupCount));
      return sweep.replaceRuns(generateRuns(sweep.labels, 1, groupCount).map((run) => ({ ...run, groups })));
    },
    measure: () => measureTime(() => queryComparison(sweep, 'referenceEntropy')),
    peers: [],
  };

  const scores = getFields('Comparison').flatMap(({ name, type }) => (type === GraphQLFloat ? name : []));
  for (const field of [...scores, 'pairCounts { togetherInBoth }', 'matches { nodes { count } }']) {
    const measure = () =>
      sweep.python.call<number[]>('scores.score_against_labels', 'scikit-learn', [[field, ...CHECKED[field]]]);
    yield {
      title: `Its \`${field.split(' ')[0]}\`, cached counts`,
      measure: () => measureTime(() => queryComparison(sweep, field)),
      peers: field in CHECKED ? [{ name: 'scikit-learn', measure }] : [],
      isEqual: areScoresEqual,
    };
  }
}
