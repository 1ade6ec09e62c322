import type { Ranking } from '../peers/opensearch-terms.ts';

const TOLERANCE = 1e-9;

export function areScoresEqual(actual: number[], expected: number[]): boolean {
  return (
    actual.length > 0 && actual.length === expected.length && actual.every((score, i) => isClose(score, expected[i]))
  );
}

/** The same score at every rank, and the same terms, but for those tied with the last: any of them may be cut off. */
export function isRankingEqual(actual: Ranking, expected: Ranking): boolean {
  const getScores = (ranking: Ranking): number[] => ranking.map(([, score]) => score);
  const expectedScores = new Map(expected);
  return (
    areScoresEqual(getScores(actual), getScores(expected)) &&
    actual.every(([text, score]) => isClose(score, expectedScores.get(text) ?? expected.at(-1)![1]))
  );
}

export function areRankingsEqual(actual: Record<string, Ranking>, expected: Record<string, Ranking>): boolean {
  const groups = Object.keys(expected);
  return (
    Object.keys(actual).length === groups.length &&
    groups.every((name) => isRankingEqual(actual[name] ?? [], expected[name]))
  );
}

function isClose(a: number, b: number): boolean {
  return Math.abs(a - b) <= TOLERANCE * Math.max(1, Math.abs(b));
}
