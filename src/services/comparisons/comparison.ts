// One grouping against another: its contingency table and its scores.
import {
  checkAgreementScore,
  computeNoiseRatio,
  listLabelScores,
  matchGroupsByName,
  type AgreementScore,
  type Contingency,
  type Entropies,
  type GroupMatching,
  type LabelScore,
} from '../../metrics/agreement/index.ts';
import { computeStableSum, type InformationUnit } from '../../metrics/entropy.ts';
import type { GroupingRecord } from '../../store/catalog.ts';
import { getPairCells } from '../counts/pairs.ts';
import { getDocumentCounts } from '../counts/tables.ts';
import type { GroupIndex } from '../groupings/group-index.ts';
import { getGroupIndex } from '../groupings/group.ts';
import { CACHE_KEYS } from '../runtime/cache-keys.ts';
import { createRequestMemo, type CorpusView } from '../runtime/corpus-view.ts';
import { runCooperatively } from '../runtime/scheduler.ts';
import { TableHandle } from '../runtime/table-handle.ts';
import type { ComparisonScope } from './comparison-scope.ts';
import { buildContingency, hasManyCells, runTask, scoreContingency } from './contingency.ts';

export interface Comparison extends ComparisonScope {
  readonly view: CorpusView;
  /** Identifies the groupings, filters, policies and matching. It is the same at every revision. */
  readonly key: string;
  /** The latest revision that changed the table. */
  readonly version: number;
  readonly reference: GroupIndex;
  readonly candidate: GroupIndex;
  readonly matching: GroupMatching;
  readonly documentCount: number;
  readonly contingency: TableHandle<Contingency>;
}

/** Tables with more cells than this are cached, because rebuilding them from the counts takes over a millisecond. */
const MIN_CACHED_CELLS = 20_000;
const LOAD_BYTES_PER_CELL = 64;

const memoizeComparison = createRequestMemo<Promise<Comparison>>();

/**
 * Without `matching`, two label schemes with a label name in common are matched by name. Throws BAD_USER_INPUT if
 * `scope.multiLabel` rejects a document of the table.
 */
export function getComparison(
  view: CorpusView,
  reference: GroupingRecord,
  candidate: GroupingRecord,
  scope: ComparisonScope,
  matching?: GroupMatching | null,
): Promise<Comparison> {
  const { where, scored, noise, multiLabel } = scope;
  const tableKey = [reference.number, candidate.number, where.key, scored.key, noise, multiLabel].join('/');
  return memoizeComparison(view, `${tableKey}/${matching}`, async () => {
    const [rows, columns] = await Promise.all([getGroupIndex(view, reference), getGroupIndex(view, candidate)]);
    const columnByRow = await runCooperatively(view.signal, () => resolveMatching(rows, columns, matching));
    const resolvedMatching: GroupMatching = columnByRow ? 'BY_NAME' : 'OPTIMAL';
    const spec = {
      ...scope,
      view,
      key: `${tableKey}/${resolvedMatching}`,
      version: view.getVersion(scored.getDependencies([reference.number, candidate.number], false)),
      reference: rows,
      candidate: columns,
      matching: resolvedMatching,
    };
    const contingency = createContingencyHandle(spec, columnByRow);
    return { ...spec, contingency, documentCount: await contingency.use(({ documentCount }) => documentCount) };
  });
}

export async function scoreComparison(
  { view, contingency }: Comparison,
  score: AgreementScore,
): Promise<number | null> {
  checkAgreementScore(score);
  return contingency.use((table) => scoreContingency(view, table, score));
}

export async function getEntropies(
  { view, contingency }: Comparison,
  unit: InformationUnit,
): Promise<Entropies | null> {
  return contingency.use((table) => runTask(view, hasManyCells(table), 'computeEntropies', table, unit));
}

export async function getLabelScores(
  { reference, candidate, contingency }: Comparison,
  limit: number,
): Promise<(LabelScore & { name: string })[]> {
  return (await contingency.use(listLabelScores)).slice(0, limit).map((scores) => ({
    ...scores,
    name: (scores.row === null ? candidate.at(scores.column!) : reference.at(scores.row)).name,
  }));
}

/** `documentCount` over the documents that pass `where` and have a group in `reference`, or all that pass it. */
export async function getCoverage(
  view: CorpusView,
  reference: GroupingRecord | undefined,
  { where }: ComparisonScope,
  documentCount: number,
): Promise<number | null> {
  const referenceCount = computeStableSum(await getDocumentCounts(view, reference, where));
  return referenceCount === 0 ? null : documentCount / referenceCount;
}

/** The noise ratio of the documents that pass `where` and have a group on both sides, before any is excluded. */
export async function getNoiseRatio(
  view: CorpusView,
  reference: GroupingRecord,
  candidate: GroupingRecord,
  { where }: ComparisonScope,
): Promise<number | null> {
  const [rows, columns, cells] = await Promise.all([
    getGroupIndex(view, reference),
    getGroupIndex(view, candidate),
    getPairCells(view, reference, candidate, where),
  ]);
  const noiseCodes = { noiseRow: rows.noise?.code, noiseColumn: columns.noise?.code };
  return runCooperatively(view.signal, () => computeNoiseRatio(cells, noiseCodes));
}

/** The name of each group, by index. */
export function listGroupNames({ codes, codebook }: GroupIndex): string[] {
  return Array.from(codes, (code) => codebook.names[code]);
}

/** Returns each row's column for `BY_NAME` matching, and undefined for `OPTIMAL`. */
function resolveMatching(
  reference: GroupIndex,
  candidate: GroupIndex,
  matching: GroupMatching | null | undefined,
): Int32Array | undefined {
  const areLabelSchemes = !reference.grouping.run && !candidate.grouping.run;
  if (matching === 'OPTIMAL' || (!matching && !areLabelSchemes)) return undefined;
  const columnByRow = matchGroupsByName(listGroupNames(reference), listGroupNames(candidate));
  return matching || columnByRow.some((column) => column >= 0) ? columnByRow : undefined;
}

function createContingencyHandle(
  spec: Omit<Comparison, 'contingency' | 'documentCount'>,
  columnByRow: Int32Array | undefined,
): TableHandle<Contingency> {
  const { view, version, reference, candidate } = spec;
  const key = CACHE_KEYS.contingency(spec.key);
  return new TableHandle(view, {
    id: key.id,
    estimatedBytes: LOAD_BYTES_PER_CELL * Math.min(reference.count * candidate.count, reference.grouping.documentCount),
    getByteSize: key.type.getByteSize,
    findCached: () => view.findCachedValue(key, version),
    load: async () => {
      const cells = await getPairCells(view, reference.grouping, candidate.grouping, spec.scored);
      const contingency = await buildContingency(view, cells, reference, candidate, spec, columnByRow);
      if (cells.counts.length > MIN_CACHED_CELLS) view.setCacheEntry(key, version, contingency);
      return contingency;
    },
  });
}
