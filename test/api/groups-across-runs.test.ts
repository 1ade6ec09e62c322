// Counterparts, nearest groups in another grouping, and shifts.
import { beforeAll, describe, expect, test } from '@jest/globals';
import { useServer } from '../support/use-server.ts';
import { createCorpusWithRuns, expectCloseTo } from './agreement-corpus.ts';

const server = useServer();

const TEXTS = ['cat', 'cat pet', 'cat', 'cat pet', 'bond', 'bond', 'bond pet', 'bond', 'rain', 'rain', 'rain', 'rain'];
const RUNS = {
  all: 'a a a a b b b b c c c c',
  renamed: 'x x x y y y y y -1 -1 -1 -1',
  split: 'x x y y z z z z z z z z',
  early: 'a a . . b b . . . . . .',
  late: '. . x x . . y y . . z z',
  // "x" shares two of its five documents with "a" of `overlapping`, which has five too.
  wide: 'x x x x x . . . . . . .',
  overlapping: '. . . a a a a a . . . .',
};

let corpus;
beforeAll(async () => {
  corpus = await createCorpusWithRuns(server, 'p p p p+q p p q q q q q .', RUNS, TEXTS);
});

async function listCounterparts(run, other) {
  const { groups } = (
    await corpus.query(
      `run(name: "${run}") { groups { nodes { name counterpart(in: "${other}") { group { name } jaccardIndex } } } }`,
    )
  ).run;
  return Object.fromEntries(
    groups.nodes.flatMap(({ name, counterpart }) =>
      counterpart ? [[name, [counterpart.group.name, counterpart.jaccardIndex]]] : [],
    ),
  );
}

describe('counterpart', () => {
  test.each([
    ['is by documents, and never noise', 'all', 'renamed', { a: ['x', 3 / 4], b: ['y', 4 / 5] }],
    ['needs a Jaccard index above one half, and does not use terms where documents decide', 'all', 'split', {}],
    ['is by documents for a run on a subset', 'all', 'early', { a: ['a', 1], b: ['b', 1] }],
    ['is the mutually nearest group of a disjoint run', 'early', 'late', { a: ['x', 0], b: ['y', 0] }],
    ['is by terms if the groups share less than half of the smaller', 'wide', 'overlapping', { x: ['a', 1] }],
    ['in its own grouping is the group itself', 'early', 'early', { a: ['a', 1], b: ['b', 1] }],
  ])('%s, in both directions', async (_, run, other, expected) => {
    const reversed = Object.entries<any>(expected).map(([name, [otherName, jaccardIndex]]) => [
      otherName,
      [name, jaccardIndex],
    ]);
    expect(await listCounterparts(run, other)).toEqual(expected);
    expect(await listCounterparts(other, run)).toEqual(Object.fromEntries(reversed));
  });

  test('is null for groups without a common document or term', async () => {
    const disjoint = await createCorpusWithRuns(server, '. .', { one: 'a .', two: '. x' }, ['cat', 'bond']);
    expect(
      await disjoint.query('run(name: "one") { group(name: "a") { counterpart(in: "two") { similarity } } }'),
    ).toEqual({
      run: { group: { counterpart: null } },
    });
  });

  test('rejects a multi-label scheme and an unknown grouping', async () => {
    const formatQuery = (other) =>
      `run(name: "all") { group(name: "a") { counterpart(in: "${other}") { similarity } } }`;
    await corpus.expectError(formatQuery('label'), /"label" is a multi-label/);
    await corpus.expectError(formatQuery('lates'), /"lates".*"late"/, 'NOT_FOUND');
  });
});

test('similarity to a group of another run weights terms by their idf in the whole corpus', async () => {
  // "a" of `early` and "x" of `late` both have cat 2 and pet 1. "y" has bond 2 and pet 1. The df are 4, 4 and 3 of 12.
  const [catWeight, petWeight] = [2 * Math.log(12 / 4), Math.log(12 / 3)];
  const { run } = await corpus.query(`run(name: "early") { group(name: "a") {
    nearestGroups(in: "late") { group { name } similarity } counterpart(in: "late") { similarity } } }`);
  expect(run.group).toEqual(
    expectCloseTo({
      nearestGroups: [
        { group: { name: 'x' }, similarity: 1 },
        { group: { name: 'y' }, similarity: petWeight ** 2 / (catWeight ** 2 + petWeight ** 2) },
        { group: { name: 'z' }, similarity: 0 },
      ],
      counterpart: { similarity: 1 },
    }),
  );
});

describe('shifts', () => {
  const FIELDS = 'group { name } count share baselineCount baselineShare logLikelihoodRatio qValue';

  test("equal SciPy's G² and false discovery control, from growth to decline", async () => {
    const { run } = await corpus.query(`run(name: "all") { shifts(where: { containing: ["pet"] }) { ${FIELDS} } }`);
    expect(run.shifts).toEqual(
      expectCloseTo([
        {
          group: { name: 'a' },
          count: 2,
          share: 2 / 3,
          baselineCount: 2,
          baselineShare: 2 / 9,
          logLikelihoodRatio: 1.922543446269,
          qValue: 0.248364815013,
        },
        {
          group: { name: 'b' },
          count: 1,
          share: 1 / 3,
          baselineCount: 3,
          baselineShare: 3 / 9,
          logLikelihoodRatio: 0.0,
          qValue: 1.0,
        },
        {
          group: { name: 'c' },
          count: 0,
          share: 0,
          baselineCount: 4,
          baselineShare: 4 / 9,
          logLikelihoodRatio: 2.911031660324,
          qValue: 0.248364815013,
        },
      ]),
    );
  });

  test('exclude the foreground from the baseline, and count a document with several labels once in a side', async () => {
    const args = 'where: { keys: ["2", "3"] }, baseline: { keys: ["3", "4", "11"] }';
    const { labelScheme } = await corpus.query(
      `labelScheme { shifts(${args}) { group { name } share baselineShare } }`,
    );
    expect(labelScheme.shifts).toEqual([
      { group: { name: 'q' }, share: 0.5, baselineShare: 0 },
      { group: { name: 'p' }, share: 1, baselineShare: 1 },
    ]);
  });

  test.each([
    ['where: { containing: ["rain"] }', /`where` to match a document with a group in "early"/],
    ['where: { notContaining: ["rain"] }', /`where` matches them all/],
    ['where: { containing: ["cat"] }, baseline: { containing: ["pet"] }', /`baseline` matches none outside/],
  ])('reject the empty side of %s', (args, message) =>
    corpus.expectError(`run(name: "early") { shifts(${args}) { count } }`, message),
  );
});
