// Exports a corpus as a sequence of records. docs/importing.md describes the format.
import { readCodeBlocks } from '../store/assignments.ts';
import type { RunRecord } from '../store/catalog.ts';
import { readDocuments } from '../store/documents.ts';
import { BLOCK_SIZE, getBlockIndex } from '../store/scan-batches.ts';
import { getFilterPositionsOrAll, type Filter } from './counts/filter.ts';
import { getTitlesByName } from './groupings/codebook.ts';
import { loadGroupIndex, type GroupIndex } from './groupings/group-index.ts';
import { findDefaultScheme } from './groupings/grouping-lookup.ts';
import { formatRevisionId } from './history/revision-id.ts';
import type { CorpusReader } from './runtime/corpus-reader.ts';
import type { CorpusView } from './runtime/corpus-view.ts';
import { runSteps } from './runtime/run-steps.ts';
import { shouldYield, yieldToEventLoop } from './runtime/scheduler.ts';
import type { Snapshot } from './runtime/snapshot-registry.ts';
import { getAnalyzer, getAnalyzerSettings } from './terms/analyzer.ts';
import type { SchemeSourceInput } from './writes/derived-labels.ts';
import type { DocumentInput } from './writes/document-writer.ts';
import type { CorpusSetup } from './writes/execute-write.ts';
import type { GroupNames } from './writes/grouping-change-set.ts';
import type { RunAttributes } from './writes/run-attributes.ts';
import { toStatementBatches } from './writes/stage-groupings.ts';

/** A reader rejects a grouping with an unknown field, so an optional field needs no new version if it is omitted when unset. */
export const EXPORT_FORMAT = { format: 'corpuscope', version: 1 } as const;

interface ExportedGrouping extends RunAttributes {
  readonly kind: 'run' | 'labels';
  readonly name: string;
  readonly createdAt: Date;
  readonly source?: SchemeSourceInput | null;
  readonly isEdited?: boolean;
  readonly isFromRun?: boolean;
  readonly titles: readonly (readonly [group: string, title: string])[];
}

export interface ExportHeader {
  readonly corpus: CorpusSetup & {
    readonly name: string;
    readonly createdAt: Date;
    readonly defaultLabelScheme: string | null;
    readonly nextKey: number;
    readonly hasGeneratedKeys?: boolean;
  };
  readonly groupings: readonly ExportedGrouping[];
}

export interface ExportedDocument extends DocumentInput {
  /** One entry for each grouping of the header. */
  readonly groups: readonly GroupNames[];
  readonly tokens?: readonly string[];
}

/** Yields the header, the documents that pass `filter`, and a trailer with their number. */
export async function* exportCorpus(
  view: CorpusView,
  filter: Filter,
  { includeTokens, includeRevisionId }: { includeTokens: boolean; includeRevisionId: boolean },
): AsyncGenerator<object> {
  const groupIndexes = await Promise.all(view.snapshot.groupings.map((grouping) => loadGroupIndex(view, grouping)));
  const positions = await getFilterPositionsOrAll(view, filter);
  const revisionId = includeRevisionId ? formatRevisionId(view.corpus) : undefined;
  yield { ...EXPORT_FORMAT, ...buildExportHeader(view.snapshot, groupIndexes), revisionId };

  let documentCount = 0;
  let loaded = { block: -1, codes: [] as Int32Array[] };
  for await (const documents of readDocuments(view.store, ['key', 'text', 'metadata'], positions)) {
    for (const { position, key, text, metadata } of documents) {
      const block = getBlockIndex(position);
      if (block !== loaded.block) loaded = { block, codes: await readBlockCodes(view, block) };
      const groups = groupIndexes.map((groupIndex, index) =>
        getGroupNames(groupIndex, loaded.codes[index][position % BLOCK_SIZE]),
      );
      const tokens = includeTokens ? await runSteps(view.signal, getAnalyzer(view).analyzeInSteps(text)) : undefined;
      yield { key, text, metadata: metadata ?? undefined, groups, tokens } satisfies ExportedDocument;
      documentCount++;
      if (shouldYield()) await yieldToEventLoop(view.signal);
    }
  }
  yield { documentCount };
}

function buildExportHeader(snapshot: Snapshot, groupIndexes: readonly GroupIndex[]): ExportHeader {
  const { name, description, createdAt, nextKey } = snapshot.corpus;
  const hasGeneratedKeys = snapshot.corpus.hasGeneratedKeys || undefined;
  const analyzer = getAnalyzerSettings(snapshot.corpus);
  const defaultLabelScheme = findDefaultScheme(snapshot)?.name ?? null;
  return {
    corpus: { name: name!, description, createdAt, analyzer, defaultLabelScheme, nextKey, hasGeneratedKeys },
    groupings: groupIndexes.map(toExportedGrouping),
  };
}

function toExportedGrouping({ grouping, codebook }: GroupIndex): ExportedGrouping {
  const { name, createdAt, run, source, isFromRun } = grouping;
  return {
    kind: run ? 'run' : 'labels',
    name,
    createdAt,
    ...(run && toExportedAttributes(run)),
    source: (source ?? undefined) as SchemeSourceInput | undefined,
    isEdited: run?.isEdited || undefined,
    isFromRun: isFromRun || undefined,
    titles: [...getTitlesByName(codebook)].sort(([a], [b]) => (a < b ? -1 : 1)),
  };
}

function toExportedAttributes({ noise, algorithm, params, tags, notes, metrics }: RunRecord): RunAttributes {
  return { noise, algorithm, params, tags, notes, metrics: metrics ?? undefined };
}

/** Returns the codes of `block` for each grouping. */
async function readBlockCodes({ snapshot, store }: CorpusReader, block: number): Promise<Int32Array[]> {
  const codes: Int32Array[] = [];
  for (const addresses of toStatementBatches(snapshot.groupings.map(({ number }) => ({ grouping: number, block })))) {
    codes.push(...(await readCodeBlocks(store, addresses)));
  }
  return codes;
}

function getGroupNames(groupIndex: GroupIndex, code: number): GroupNames {
  if (code === 0) return null;
  return groupIndex.codebook.names[code] || groupIndex.getGroupIndexes(code).map((index) => groupIndex.at(index).name);
}
