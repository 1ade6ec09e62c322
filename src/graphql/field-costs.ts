// What each field's computation costs, in values of the response. A field that lacks an entry is a type error.
import { DEFAULT_RUN_METRIC, RUN_METRICS } from '../metrics/groupings/run-metrics.ts';
import type {
  Association,
  Comparison,
  Grouping,
  Resolvers,
  ResolversParentTypes,
  Term,
} from './generated/resolvers.ts';

type TypeName = Exclude<
  keyof Resolvers,
  'JSON' | 'DateTime' | 'Mutation' | 'PageInfo' | `${string}${'Connection' | 'Edge'}`
>;
type FieldName<Type extends TypeName> = keyof (Type extends 'Grouping' ? Grouping : NonNullable<Resolvers[Type]>);
type NumericField<Type> = {
  [Field in keyof Type]: Type[Field] extends number | null | undefined ? Field : never;
}[keyof Type];

/** The properties of the source object, the fields of `Grouping`, and the scores of a table that is already loaded. */
type ExemptField<Type extends TypeName> =
  | keyof ResolversParentTypes[Type]
  | (Type extends 'LabelScheme' | 'ClusteringRun' ? keyof Grouping : never)
  | (Type extends 'Term' | 'Association' | 'Comparison' ? NumericField<Term & Association & Comparison> : never);
type ComputedField<Type extends TypeName> = Exclude<FieldName<Type>, ExemptField<Type> | 'id' | `__${string}`>;

// prettier-ignore
export const FIELD_COSTS = {
  Corpus: { name: 0, description: 0, createdAt: 0, revision: 0, revisionId: 0, analyzer: 0, analyze: 0, documentCount: 0,
    hasGeneratedKeys: 0,
    termCount: 0, document: 0, documents: 0, groupings: 0, grouping: 0, labelSchemes: 0, labelScheme: 0, run: 0, runs: 0,
    term: 10, terms: 50, metadataFields: 50, termMatrix: 500, duplicates: 5000, similarity: 50_000,
    leaderboard: RUN_METRICS[DEFAULT_RUN_METRIC].cost, settings: RUN_METRICS[DEFAULT_RUN_METRIC].cost },
  Analyzer: { defaultStopWordLanguages: 0 },
  Document: { text: 0, tokens: 0, snippet: 0, highlights: 0, metadata: 0, groups: 0 },
  DuplicateSet: { size: 0, documents: 0, distribution: 0 },
  Grouping: { unassignedCount: 0, entropy: 0, group: 0, groups: 0, compare: 50, likelihoodGain: 50, shifts: 50,
    history: 50, separability: 500, quality: 500, coherence: 500, predictions: 500, changes: 500 },
  LabelScheme: { isDefault: 0 },
  ClusteringRun: { algorithm: 0, params: 0, metrics: 0, tags: 0, notes: 0, noiseCount: 0, isEdited: 0, homogeneity: 10,
    completeness: 10, vMeasure: 10, advantage: 1000 },
  Group: { isNoise: 0, documents: 0, sample: 0, distribution: 0, likelihoodGain: 0, counterpart: 10, coherence: 10,
    representativeDocuments: 10, nearestGroups: 10, terms: 50, divergence: 50, keywords: 100 },
  Counterpart: { similarity: 0 },
  Distribution: { entropy: 0, shares: 0 },
  Divergence: { kl: 0, symmetricKl: 0, crossEntropy: 0, jensenShannon: 0, contributions: 0 },
  Term: { text: 0, surfaceForm: 0, distribution: 0, association: 0, associations: 0, documents: 0, related: 500 },
  TermScope: { grouping: 0, documentCount: 0, excludedCount: 0 },
  Association: { group: 0, isOverRepresented: 0 },
  Comparison: { pairCounts: 0, labelScores: 0, matrix: 0, cells: 0, matches: 0, mismatchedDocuments: 0,
    suspectedMislabels: 0, splits: 0, merges: 0, paramChanges: 0, confidenceInterval: 1000 },
  ContingencyCell: { reference: 0, candidate: 0, documents: 0 },
  LeaderboardEntry: { coverage: 0, separability: 0, noiseRatio: 0, comparison: 0 },
  Setting: { stability: 0, meanSeparability: 0 },
} satisfies { [Type in TypeName as ComputedField<Type> extends never ? never : Type]: Record<ComputedField<Type>, number> };
