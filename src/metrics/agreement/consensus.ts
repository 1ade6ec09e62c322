import { computeMean } from './summary.ts';

/**
 * Each run's mean agreement with the other runs. Identical runs count once, and are not compared with each other, so
 * that storing a run twice does not raise its score. The caller excludes degenerate runs, which agree with each other.
 *
 * @param agreements - A symmetric matrix of adjusted Rand indexes.
 * @param areIdentical - Whether two runs, by index, are the same partition of the same documents.
 * @returns A score for each run, or null for one that has no other to be compared with.
 */
export function computeConsensus(
  agreements: readonly (readonly (number | null)[])[],
  areIdentical: (left: number, right: number) => boolean,
): (number | null)[] {
  const distinctRuns: number[] = [];
  const representatives = agreements.map((_, run) => {
    const duplicate = distinctRuns.find((other) => areIdentical(other, run));
    if (duplicate === undefined) distinctRuns.push(run);
    return duplicate ?? run;
  });
  return representatives.map((run) =>
    computeMean(distinctRuns.filter((other) => other !== run).map((other) => agreements[run][other])),
  );
}
