// The public API of `corpuscope/metrics`. It needs no server or database. Everything else in this directory is internal.
export { UserError } from '../common/errors.ts';

export { scoreAgreement, type AgreementMetric, type AgreementScore } from './agreement/agreement-metrics.ts';
export { computeCohenKappa, computeMacroF1 } from './agreement/classification.ts';
export type { Contingency, GroupMatching, NoisePolicy } from './agreement/contingency.ts';
export { contingencyOfLabels, type LabelledContingency, type LabelOptions } from './agreement/from-labels.ts';
export { confidenceInterval, type ConfidenceInterval, type ResamplingOptions } from './agreement/jackknife.ts';

export type { AssociationMetric } from './terms/association-metrics.ts';
export {
  computeTermScore,
  countTerms,
  listTopGroupTerms,
  listTopTerms,
  type LabelledTermCounts,
  type ScoredTerm,
} from './terms/from-tokens.ts';
export type { TermMetric } from './terms/term-metrics.ts';
