// The source object of each GraphQL type. The generated resolver types use every export that is named after one.
import type { ContingencyMatrix as Matrix, Regrouping as Parts } from '../metrics/agreement/index.ts';
import type { Contribution as Part } from '../metrics/terms/index.ts';
import type { Comparison } from '../services/comparisons/comparison.ts';
import type { Cell } from '../services/comparisons/drill-down.ts';
import type { LeaderboardEntry } from '../services/comparisons/leaderboard.ts';
import type { Document } from '../services/documents/document.ts';
import type { DuplicateSet } from '../services/documents/duplicates.ts';
import type { Group } from '../services/groupings/group.ts';
import type { GroupingRecord } from '../services/groupings/grouping-lookup.ts';
import type { AssignmentChange, VersionSummary } from '../services/history/changes.ts';
import type { Prediction } from '../services/review/predictions.ts';
import type { CorpusView } from '../services/runtime/corpus-view.ts';
import type { RequestContext } from '../services/runtime/request-context.ts';
import type { TermScope } from '../services/terms/term-scope.ts';
import type { Association, Term } from '../services/terms/term.ts';
import type { DocumentChanges as Changes } from '../services/writes/document-writer.ts';
import type { Connection } from './paging.ts';

export type { SuspectedMislabel } from '../services/comparisons/drill-down.ts';
export type { Setting } from '../services/comparisons/settings.ts';
export type { SimilarityMatrix } from '../services/comparisons/similarity.ts';
export type { Distribution, GroupShare } from '../services/groupings/distribution.ts';
export type { Counterpart } from '../services/review/counterparts.ts';
export type { GroupSimilarity } from '../services/review/nearest-groups.ts';
export type { GroupShift } from '../services/review/shifts.ts';
export type { Divergence } from '../services/terms/divergence.ts';
export type { RelatedTerm } from '../services/terms/related-terms.ts';
export type { TermMatrix } from '../services/terms/term-matrix.ts';
export type { AnalyzerSettings as Analyzer } from '../text/analyzer-settings.ts';
export type {
  AssignmentChange,
  Association,
  Comparison,
  Document,
  DuplicateSet,
  Group,
  LeaderboardEntry,
  Prediction,
  Term,
  TermScope,
};

export interface Context {
  readonly request: RequestContext;
  readonly mayWrite: boolean;
}

export interface Grouping extends GroupingRecord {
  readonly view: CorpusView;
}

export type Corpus = CorpusView;
export type LabelScheme = Grouping;
export type ClusteringRun = Grouping;
export type Node = Corpus | Document | Grouping | Group;
export type Contribution = Part & { readonly text: string };
export type ContingencyCell = Cell;
export type ContingencyMatrix = Matrix & { readonly comparison: Comparison };
export type Regrouping = Parts & { readonly comparison: Comparison };
export type DocumentChanges = Changes & { readonly corpus: Corpus };

export type CorpusConnection = Connection<Corpus>;
export type DocumentConnection = Connection<Document>;
export type DuplicateSetConnection = Connection<DuplicateSet> & { readonly documentCount: number };
export type ClusteringRunConnection = Connection<Grouping>;
export type GroupConnection = Connection<Group>;
export type TermConnection = Connection<Term> & { readonly scope: TermScope };
export type GroupingVersionConnection = Connection<VersionSummary>;
export type AssignmentChangeConnection = Connection<AssignmentChange>;
export type PredictionConnection = Connection<Prediction>;
export type AssociationConnection = Connection<Association>;
export type ContingencyCellConnection = Connection<Cell>;
export type LeaderboardConnection = Connection<LeaderboardEntry> & { readonly rankedBy: string };

export function toGroupingModel(view: CorpusView, record: GroupingRecord): Grouping;
export function toGroupingModel(view: CorpusView, record: GroupingRecord | undefined): Grouping | undefined;
export function toGroupingModel(view: CorpusView, record: GroupingRecord | undefined): Grouping | undefined {
  return record && { ...record, view };
}
