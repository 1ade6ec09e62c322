// One grouping against another: its contingency table and its scores.
import { getByteSize } from '../../collections/sparse-table.ts';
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
import type { CountDependencies } from '../../store/change-log.ts';
import { getPairCells } from '../counts/pairs.ts';
import { getDocumentCounts } from '../counts/tables.ts';
import type { GroupIndex } from '../groupings/group-index.ts';
import { getGroupIndex } from '../groupings/group.ts';
import { memoizePerRequest, type CorpusView } from '../runtime/corpus-view.ts';
import { defineDerivedValue } from '../runtime/derived-value.ts';
import { runCooperatively } from '../runtime/scheduler.ts';
import type { TableHandle } from '../runtime/table-handle.ts';
import type { ComparisonScope } from './comparison-scope.ts';
import { buildContingency, hasManyCells, runTask, scoreContingency } from './contingency.ts';

/** What determines a contingency table. */
export interface ComparisonSpec extends ComparisonScope {
  /** Identifies the groupings, filters, policies and matching. It is the same at every revision. */
  readonly key: string;
  readonly inputs: CountDependencies;
  readonly reference: GroupIndex;
  readonly candidate: GroupIndex;
  /** Each row's column for `BY_NAME` matching, and undefined for `OPTIMAL`. */
  readonly columnByRow: Int32Array | undefined;
}

export interface Comparison extends ComparisonSpec {
  readonly view: CorpusView;
  readonly matching: GroupMatching;
  readonly documentCount: number;
  readonly contingency: TableHandle<Contingency>;
}

/** Tables with more cells than this are cached, because rebuilding them from the counts takes over a millisecond. */
const MIN_CACHED_CELLS = 20_000;
const LOAD_BYTES_PER_CELL = 64;

const contingencies = defineDerivedValue<ComparisonSpec, Contingency>({
  name: 'contingency',
  getKey: ({ key }) => key,
  getInputs: ({ inputs }) => inputs,
  getByteSize: ({ table }) => 4 * getByteSize(table),
  estimatePeakBytes: (_, { reference, candidate }) =>
    LOAD_BYTES_PER_CELL * Math.min(reference.count * candidate.count, reference.grouping.documentCount),
  shouldCache: ({ table }) => table.counts.length > MIN_CACHED_CELLS,
  compute: async (shared, spec) => {
    const { reference, candidate, scored, columnByRow } = spec;
    const cells = await getPairCells(shared, reference.grouping, candidate.grouping, scored);
    return buildContingency(shared, cells, reference, candidate, spec, columnByRow);
  },
});

/**
 * Without `matching`, two label schemes with a label name in common are matched by name. Throws BAD_USER_INPUT if
 * `scope.multiLabel` rejects a document of the table.
 */
export const getComparison = memoizePerRequest(
  createComparison,
  (_, reference, candidate, scope, matching?) => `${getTableKey(reference, candidate, scope)}/${matching}`,
);

async function createComparison(
  view: CorpusView,
  reference: GroupingRecord,
  candidate: GroupingRecord,
  scope: ComparisonScope,
  requestedMatching?: GroupMatching | null,
): Promise<Comparison> {
  const [rows, columns] = await Promise.all([getGroupIndex(view, reference), getGroupIndex(view, candidate)]);
  const columnByRow = await runCooperatively(view.signal, () => resolveMatching(rows, columns, requestedMatching));
  const matching = columnByRow ? 'BY_NAME' : 'OPTIMAL';
  const key = `${getTableKey(reference, candidate, scope)}/${matching}`;
  const inputs = scope.scored.getDependencies([reference.number, candidate.number], false);
  const spec = { ...scope, key, inputs, reference: rows, candidate: columns, columnByRow };
  const contingency = contingencies.open(view, spec);
  return { ...spec, view, matching, contingency, documentCount: await contingency.use((table) => table.documentCount) };
}

function getTableKey(reference: GroupingRecord, candidate: GroupingRecord, scope: ComparisonScope): string {
  return [reference.number, candidate.number, scope.where.key, scope.scored.key, scope.noise, scope.multiLabel].join(
    '/',
  );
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
