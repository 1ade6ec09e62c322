/* oxlint-disable import/no-cycle -- The views are mutually recursive, like the schema's types. */
import { compareNames, computeNaiveComparison } from './agreement.ts';
import { createDocumentView, paginateDocuments } from './corpus-view.ts';
import {
  AnyOf,
  evaluateAll,
  ExpectedId,
  Matcher,
  matchPredicate,
  paginate,
  requireValidInput,
  toCanonicalJson,
} from './expectations.ts';
import { filterDocuments } from './filters.ts';
import { createGroupingView, createGroupView } from './grouping-view.ts';
import {
  countByGroup,
  findByName,
  getGroups,
  isNoise,
  listAssigned,
  listSerials,
  requireGroup,
  requireGrouping,
  type Corpus,
  type Grouping,
} from './state.ts';
import { sum, toFieldName } from './terms.ts';

const SCORE_FIELDS = Object.keys(computeNaiveComparison(['x'], ['x']).scores()!);
const sumCounts = (cells) => sum(cells.map(({ count }) => count));

/** Returns the value of the `AgreementScore` `score` in a comparison view. */
export const getScore = (view, score): number | null => view[toFieldName(score.metric)](score);

/** Returns every one-to-one matching that covers the maximum number of documents, each in the order of `cells`. */
function listOptimalMatchings(cells) {
  // Partial matchings of the first rows that use the same columns have the same extensions, so only the best are kept.
  let matchings: any[][] = [[]];
  const keepOptimal = (candidates) => {
    const maxCount = candidates.reduce((max, matching) => Math.max(max, sumCounts(matching)), 0);
    return candidates.filter((matching) => sumCounts(matching) === maxCount);
  };
  for (const row of Map.groupBy<string, any>(cells, (cell) => cell.reference).values()) {
    const extended = matchings.flatMap((matching) => [
      matching,
      ...row
        .filter((cell) => matching.every(({ candidate }) => candidate !== cell.candidate))
        .map((cell) => [...matching, cell]),
    ]);
    const byColumns = Map.groupBy(extended, (matching) =>
      String(matching.map(({ candidate }) => candidate).sort(compareNames)),
    );
    matchings = [...byColumns.values()].flatMap(keepOptimal);
  }
  return keepOptimal(matchings).map((matching) => cells.filter((cell) => matching.includes(cell)));
}

/** Accepts the rows and columns in any order. */
function matchMatrix(cells, { maxRows, maxColumns }, createRowView, createColumnView) {
  const getTotal = (side, name) => sumCounts(cells.filter((cell) => cell[side] === name));
  const listLargest = (side, maxCount) =>
    [...new Set<string>(cells.map((cell) => cell[side]))]
      .sort((left, right) => getTotal(side, right) - getTotal(side, left) || compareNames(left, right))
      .slice(0, maxCount);
  return new Matcher((actual) => {
    const sortLike = (actualGroups, names: string[]) => {
      const getIndex = (name) => actualGroups?.findIndex((group) => group.name === name) ?? 0;
      return names.sort((left, right) => getIndex(left) - getIndex(right));
    };
    const rows = sortLike(actual?.rows, listLargest('reference', maxRows));
    const columns = sortLike(actual?.columns, listLargest('candidate', maxColumns));
    const getCount = (row, column) =>
      sumCounts(cells.filter((cell) => cell.reference === row && cell.candidate === column));
    return {
      rows: rows.map(createRowView),
      columns: columns.map(createColumnView),
      counts: rows.map((row) => columns.map((column) => getCount(row, column))),
      rowTotals: rows.map((row) => getTotal('reference', row)),
      columnTotals: columns.map((column) => getTotal('candidate', column)),
    };
  });
}

/** test/metrics/agreement-uncertainty.test.ts tests the width of an interval, by simulation. */
function matchInterval(estimate: number) {
  return {
    estimate,
    standardError: matchPredicate('at least 0', (value) => value >= 0),
    low: matchPredicate(`at most ${estimate}`, (value) => value <= estimate + 1e-9),
    high: matchPredicate(`at least ${estimate}`, (value) => value >= estimate - 1e-9),
  };
}

function listParamChanges(reference: Grouping, candidate: Grouping) {
  if (reference.type !== 'ClusteringRun' || candidate.type !== 'ClusteringRun') return [];
  return Object.keys({ ...reference.params, ...candidate.params })
    .sort(compareNames)
    .map((name) => ({ name, reference: reference.params?.[name], candidate: candidate.params?.[name] }))
    .filter((change) => toCanonicalJson(change.reference) !== toCanonicalJson(change.candidate));
}

function getDefaultMatching({ documents }: Corpus, reference: Grouping, candidate: Grouping) {
  const areSchemes = [reference, candidate].every(({ type }) => type === 'LabelScheme');
  const candidateGroups = countByGroup(documents, candidate);
  const hasCommonName = countByGroup(documents, reference).some(({ name }) => findByName(candidateGroups, name));
  return areSchemes && hasCommonName ? 'BY_NAME' : 'OPTIMAL';
}

/** The table is restricted to the documents that all of `commonRuns` cover. */
export function createComparisonView(corpus: Corpus, candidate: Grouping, args, commonRuns: Grouping[] = []): any {
  const { against, where, noise, multiLabel } = args;
  const [reference, filteredDocuments] = evaluateAll(
    () => requireGrouping(corpus, against),
    () => filterDocuments(corpus, where),
  );
  const matching = args.matching ?? getDefaultMatching(corpus, reference, candidate);
  const groupings = [reference, candidate, ...commonRuns];
  const inReference = listAssigned(filteredDocuments, reference);
  const inBoth = listAssigned(inReference, candidate);
  const inAll = commonRuns
    .reduce(listAssigned, inBoth)
    .filter((document) => noise !== 'EXCLUDE' || !groupings.some((grouping) => isNoise(document, grouping)));
  const tableDocuments = inAll.filter((document) =>
    groupings.every((grouping) => getGroups(document, grouping).length < 2),
  );
  requireValidInput(
    multiLabel === 'EXCLUDE' || tableDocuments.length === inAll.length,
    'a document has several labels',
  );

  const listNames = (grouping) => tableDocuments.map((document) => getGroups(document, grouping)[0]);
  const options = { noise, matching, referenceNoise: reference.noise, candidateNoise: candidate.noise };
  const naive = computeNaiveComparison(listNames(reference), listNames(candidate), options);
  const noiseCount = inBoth.filter((document) => isNoise(document, reference) || isNoise(document, candidate)).length;
  const createRowView = (name) => createGroupView(corpus, reference, name);
  const createColumnView = (name) => createGroupView(corpus, candidate, name);
  const paginateCellDocuments = (cells, pageArgs) =>
    paginateDocuments(
      corpus,
      tableDocuments.filter((_, index) => cells.some((cell) => cell.documents.includes(index))),
      pageArgs,
    );
  const createCellView = (cell) => ({
    ...cell,
    reference: createRowView(cell.reference),
    candidate: createColumnView(cell.candidate),
    documents: (pageArgs) => paginateCellDocuments([cell], pageArgs),
  });
  function matchAnyMatching(createView) {
    const cells = naive.cells.filter(
      (cell) => noise === 'AS_CLUSTER' || (cell.reference !== reference.noise && cell.candidate !== candidate.noise),
    );
    if (matching === 'BY_NAME') return createView(cells.filter((cell) => cell.reference === cell.candidate));
    return new AnyOf(listOptimalMatchings(cells).map(createView));
  }
  const createRegroupingViews = (regroupings, first) =>
    regroupings.slice(0, first).map(({ size, parts }) => ({ size, parts: parts.map(createCellView) }));
  const countGroups = (grouping: Grouping) =>
    new Set(
      tableDocuments.map((document) =>
        noise === 'AS_SINGLETONS' && isNoise(document, grouping) ? document : getGroups(document, grouping)[0],
      ),
    ).size;
  const isSparse = [reference, candidate].some((grouping) => tableDocuments.length / countGroups(grouping) < 5);
  const hasInterval = tableDocuments.length >= (isSparse ? 100 : 50);
  const scoreCache = new Map();
  const createScoreField = (field) => (scoreOptions) =>
    scoreCache.getOrInsertComputed(toCanonicalJson(scoreOptions), () => naive.scores(scoreOptions))?.[field] ?? null;

  const view = {
    ...Object.fromEntries(SCORE_FIELDS.map((field) => [field, createScoreField(field)])),
    id: () =>
      new ExpectedId(
        'Comparison',
        ...[[reference, candidate], inReference, tableDocuments].map(listSerials),
        noise,
        matching,
      ),
    reference: () => createGroupingView(corpus, reference),
    candidate: () => createGroupingView(corpus, candidate),
    noise,
    matching,
    documentCount: tableDocuments.length,
    coverage: inReference.length === 0 ? null : tableDocuments.length / inReference.length,
    noiseRatio: inBoth.length === 0 ? null : noiseCount / inBoth.length,
    pairCounts: naive.pairCounts,
    cohenKappa: naive.cohenKappa,
    macroF1: naive.macroF1,
    labelScores: ({ first }) => naive.labelScores.slice(0, first),
    confidenceInterval: ({ score }) => (hasInterval ? matchInterval(getScore(view, score)!) : null),
    matrix: (size) => matchMatrix(naive.cells, size, createRowView, createColumnView),
    cells(cellArgs) {
      const createPredicate = (side, grouping) => {
        const name = cellArgs[side] == null ? null : requireGroup(corpus, grouping, cellArgs[side]);
        return (cell) => name === null || cell[side] === name;
      };
      const cells = naive.cells
        .filter(createPredicate('reference', reference))
        .filter(createPredicate('candidate', candidate));
      return paginate(cells, cellArgs, createCellView);
    },
    matches: (pageArgs) => matchAnyMatching((matchedCells) => paginate(matchedCells, pageArgs, createCellView)),
    mismatchedDocuments: (pageArgs) =>
      matchAnyMatching((matchedCells) =>
        paginateCellDocuments(
          naive.cells.filter((cell) => !matchedCells.includes(cell)),
          pageArgs,
        ),
      ),
    suspectedMislabels: ({ minShare, minSupport, first }) =>
      naive
        .suspectedMislabels(minShare, minSupport)
        .slice(0, first)
        .map((mislabel) => ({
          ...mislabel,
          document: createDocumentView(corpus, tableDocuments[mislabel.document]),
          label: createRowView(mislabel.label),
          suggestedLabel: createRowView(mislabel.suggestedLabel),
          cluster: createColumnView(mislabel.cluster),
        })),
    splits: ({ minShare, first }) => createRegroupingViews(naive.splits(minShare), first),
    merges: ({ minShare, first }) => createRegroupingViews(naive.merges(minShare), first),
    paramChanges: () => listParamChanges(reference, candidate),
  };
  return view;
}

export function createAdvantageView(corpus: Corpus, run: Grouping, args) {
  const [otherRun] = evaluateAll(
    () => requireGrouping(corpus, args.over),
    () => requireGrouping(corpus, args.against),
    () => filterDocuments(corpus, args.where),
  );
  const [comparison, otherComparison] = [run, otherRun].map((candidate) =>
    createComparisonView(corpus, candidate, { ...args, matching: 'OPTIMAL' }, [run, otherRun]),
  );
  if ([comparison, otherComparison].some((side) => side.confidenceInterval(args) === null)) return null;
  return {
    documentCount: comparison.documentCount,
    difference: matchInterval(getScore(comparison, args.score)! - getScore(otherComparison, args.score)!),
    pValue: run === otherRun ? 1 : matchPredicate('a probability', (value) => value >= 0 && value <= 1),
  };
}
