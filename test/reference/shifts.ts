// A naive reference for `shifts`.
import { compareNames } from './agreement.ts';
import { evaluateAll, requireValidInput } from './expectations.ts';
import { filterDocuments } from './filters.ts';
import { countByGroup, listAssigned, listMembers, type Corpus, type Grouping } from './state.ts';
import { computeNaive2x2Scores, computeNaiveChi2Tail, sortByScore } from './terms.ts';

export function listShifts(corpus: Corpus, grouping: Grouping, args) {
  const [foreground, candidates] = evaluateAll(
    () => listAssigned(filterDocuments(corpus, args.where), grouping),
    () => listAssigned(filterDocuments(corpus, args.baseline), grouping),
  );
  const baseline = candidates.filter((document) => !foreground.includes(document));
  requireValidInput(foreground.length > 0 && baseline.length > 0, 'a side is empty');
  const shifts = countByGroup([...foreground, ...baseline], grouping).map(({ name }) => {
    const [count, baselineCount] = [foreground, baseline].map((side) => listMembers(side, grouping, name).length);
    const cells = [count, baselineCount, foreground.length - count, baseline.length - baselineCount] as const;
    const logLikelihoodRatio = Math.max(0, computeNaive2x2Scores(...cells).logLikelihoodRatio);
    const [share, baselineShare] = [count / foreground.length, baselineCount / baseline.length];
    const pValue = share === baselineShare ? 1 : computeNaiveChi2Tail(logLikelihoodRatio, 1);
    return { name, count, baselineCount, share, baselineShare, logLikelihoodRatio, pValue };
  });
  const pValues = shifts.map(({ pValue }) => pValue).sort((left, right) => left - right);
  const getQValue = (pValue: number) =>
    Math.min(...pValues.map((other, index) => (other >= pValue ? (other * pValues.length) / (index + 1) : 1)));
  return sortByScore(
    shifts.map((shift) => ({ ...shift, qValue: getQValue(shift.pValue) })),
    ({ share, baselineShare, logLikelihoodRatio }) => Math.sign(share - baselineShare) * logLikelihoodRatio,
    'DESC',
    (left, right) => compareNames(left.name, right.name),
  ).slice(0, args.first);
}
