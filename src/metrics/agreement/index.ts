export { computeAdvantage, type Advantage } from './advantage.ts';
export {
  AGREEMENT_METRICS,
  checkAgreementScore,
  isSymmetricScore,
  scoreAgreement,
  type AgreementMetric,
  type AgreementScore,
} from './agreement-metrics.ts';
export {
  confidenceInterval,
  resolveResamplingOptions,
  type ResamplingOptions,
  type ConfidenceInterval,
} from './jackknife.ts';
export { getCell, listCells, listMatches, type CellList, type ContingencyCell } from './cells.ts';
export {
  computeNoiseRatio,
  createContingency,
  matchGroupsByName,
  type Contingency,
  type GroupMatching,
  type NoisePolicy,
} from './contingency.ts';
export { computeCohenKappa, computeMacroF1, listLabelScores, type LabelScore } from './classification.ts';
export { computeConsensus } from './consensus.ts';
export { computeEntropies, type Entropies } from './information.ts';
export { buildMatrix, type ContingencyMatrix } from './matrix.ts';
export { checkMislabelOptions, listSuspectTiers, type MislabelOptions } from './mislabels.ts';
export type { AgreementOptions } from './options.ts';
export { computePairCounts } from './pairs.ts';
export {
  checkRegroupingOptions,
  listMerges,
  listSplits,
  type Regrouping,
  type RegroupingOptions,
} from './regroupings.ts';
export { isTooSmallForInterval } from './sparsity.ts';
export { computeMean, rankScores, computeSampleDeviation } from './summary.ts';
