// The interface through which the services count. Every method is a SQL aggregate or scan over one corpus revision.
import type { PositionList } from '../../collections/position-list.ts';
import type { Cells } from '../../collections/sparse-table.ts';
import type { CatalogEntry, GroupingRecord } from '../catalog.ts';
import type { ReadContext, RevisionLease } from '../read-context.ts';

/** A many-to-many relation: a document with the code `codes[i]` is counted in row `rows[i]`. */
export interface CodeExpansion {
  readonly codes: Int32Array;
  readonly rows: Int32Array;
}

export interface TermCountSpec {
  readonly grouping: number;
  /** The documents that contain a term, or its occurrences after the first in each document. */
  readonly measure: 'documents' | 'repeats';
  /** Without it, each code is its own row. With it, codes that it does not list are skipped. */
  readonly expansion?: CodeExpansion;
}

export type GroupingShape = Pick<GroupingRecord, 'number' | 'codeCount'>;

/** One grouping, to be cross-tabulated with each of several others. */
export interface PairBatch {
  readonly first: GroupingShape;
  readonly others: readonly GroupingShape[];
}

/** The contingency tables of `batches[batchIndex]`: `tables[i]` has the codes of `first` × those of `others[i]`. */
export interface PairBatchCounts {
  readonly batchIndex: number;
  readonly tables: readonly Cells[];
}

export type PositionCondition =
  /** Without `codes`, any code other than 0 matches. */
  | { readonly kind: 'codes'; readonly grouping: number; readonly codes?: readonly number[] }
  | { readonly kind: 'terms'; readonly match: 'all' | 'any'; readonly terms: readonly number[] };

/** The distinct terms of `positions[i]` are `terms[offsets[i]]` up to `terms[offsets[i + 1]]`. */
export interface TermVectorBlock {
  readonly positions: Int32Array;
  readonly offsets: Int32Array;
  readonly terms: Int32Array;
}

/** `repeats[repeatOffsets[i]]` up to `repeats[repeatOffsets[i + 1]]` belong to the first terms of `positions[i]`. */
export interface TermVectorRows extends TermVectorBlock {
  readonly repeatOffsets: Int32Array;
  readonly repeats: Int32Array;
}

export interface BlockAddress {
  readonly grouping: number;
  readonly block: number;
}

/** A grouping's code for each position of a block. Missing trailing codes are 0. */
export interface CodeBlock extends BlockAddress {
  readonly codes: Int32Array;
}

/**
 * Receives the rows of one write, for an engine that keeps a copy of them. No method throws. The caller must await each
 * call, and must not modify the arrays afterwards.
 */
export interface CountFeed {
  /** Each vector supersedes the earlier one at its position, if there is one. */
  addVectors(vectors: TermVectorRows): Promise<void>;
  /** Each block supersedes the earlier one at its address, if there is one. */
  addCodeBlocks(blocks: readonly CodeBlock[]): Promise<void>;
  supersedeGrouping(grouping: number): Promise<void>;
  /** Supersedes the documents' postings, and their assignments in every grouping. */
  deleteDocuments(positions: PositionList): Promise<void>;
  /** Called after `entry` has been published. It does not wait for the copy to be written, and may lease `entry` until then. */
  commit(entry: CatalogEntry, acquireLease: () => RevisionLease): Promise<void>;
  /** Called if the write fails. */
  abort(): Promise<void>;
}

/** Where a method takes `within`, it reads only those documents. The parts that it yields must be summed. */
export interface CountEngine {
  /** Codes × terms. */
  countTerms(context: ReadContext, spec: TermCountSpec, within?: PositionList): AsyncIterable<Cells>;
  /** Records of one nonzero code for each grouping, followed by the number of documents with those codes. */
  countCodes(context: ReadContext, groupings: readonly number[], within?: PositionList): AsyncIterable<Int32Array>;
  /** Yields each of `batches` once, in any order. A cell of a table may repeat. */
  countPairs(
    context: ReadContext,
    batches: readonly PairBatch[],
    within?: PositionList,
  ): AsyncIterable<PairBatchCounts>;
  /** Terms × terms: the documents that contain both, for each pair `row < column` within one of `termSets`. */
  countCooccurrences(
    context: ReadContext,
    termSets: readonly (readonly number[])[],
    within?: PositionList,
  ): AsyncIterable<Cells>;
  /** Codes × positions, with a count of 1 where a document has a code. */
  listMembers(context: ReadContext, grouping: number, within?: PositionList): AsyncIterable<Cells>;
  /** Indexes in `terms` × positions, with a count of 1 where a document contains a term. */
  listPostings(context: ReadContext, terms: readonly number[], within?: PositionList): AsyncIterable<Cells>;
  /** Each document appears in at most one block, in any order. A document without terms may be omitted. */
  listTermVectors(context: ReadContext, within?: PositionList): AsyncIterable<TermVectorBlock>;
  selectPositions(context: ReadContext, condition: PositionCondition, within?: PositionList): Promise<PositionList>;

  /** Starts a write on top of `base`. Returns undefined if the engine keeps no copy. */
  openFeed(base: CatalogEntry): CountFeed | undefined;
  /** Frees what deleted corpora and superseded revisions occupy. `getOldestRevision` is the oldest that this process reads. */
  runMaintenance(getOldestRevision: (corpusId: number) => number | undefined): Promise<void>;
  /** The number of counts that DuckDB has started. `Database.statementCount` covers those of PostgreSQL. */
  readonly duckDbCountTotal: number;
  /** The bytes that DuckDB has in memory and in spill files. Both are 0 until it is loaded. */
  getMemoryUsage(): Promise<{ memoryBytes: number; spilledBytes: number }>;
  close(): Promise<void>;
}
