export { ASSOCIATION_METRICS, scoreAssociation } from './association-metrics.ts';
export { getAssociation, listAssociations, type Association } from './association.ts';
export { computeTermPValue } from './chi-square.ts';
export {
  pairVocabularies,
  scoreDivergence,
  listTopContributionsInSteps,
  type Contribution,
  type VocabularyPair,
} from './divergence.ts';
export { isOverRepresented } from './contingency-2x2.ts';
export { computeIdf } from './information.ts';
export type { TermScoreOptions } from './options.ts';
export {
  checkTermOrder,
  rankGroupTermsInSteps,
  rankRelatedTermsInSteps,
  rankTermsInSteps,
  type AssociationOrder,
  type RelatedTerm,
  type Representation,
  type TermOrder,
} from './ranking.ts';
export type { Ranking, TermSelection } from './select.ts';
export { computeAssociationPValue, computeFisherPValue, createQValueFunctionInSteps } from './significance.ts';
export { createTermTable, withOccurrences, type TermTable } from './table.ts';
export { computeConditionalEntropy, scoreTerm, TERM_METRICS } from './term-metrics.ts';
