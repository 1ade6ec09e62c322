// A naive reference implementation of the agreement metrics, on lists of group names. It shares no code with src.

/** A document's group; null if it has none. */
type Name = string | null;
type Pair = { index: number; reference: string; candidate: string };

export interface NaiveOptions {
  noise?: 'AS_CLUSTER' | 'AS_SINGLETONS' | 'EXCLUDE';
  referenceNoise?: Name;
  candidateNoise?: Name;
  matching?: 'BY_NAME' | 'OPTIMAL';
}

export interface NaiveScoreOptions {
  beta?: number;
  normalization?: 'MARGINAL' | 'JOINT';
  average?: 'ARITHMETIC' | 'GEOMETRIC' | 'MIN' | 'MAX';
  unit?: 'BITS' | 'NATS';
}

const sum = (values: number[]) => values.reduce((total, value) => total + value, 0);
const listDistinct = (names: string[]) => [...new Set(names)];
const countName = (names: string[], name: string) => names.filter((otherName) => otherName === name).length;
const listSizes = (names: string[]) => listDistinct(names).map((name) => countName(names, name));
const isZero = (value: number) => Math.abs(value) < 1e-12;
const divide = (numerator: number, denominator: number) => (isZero(denominator) ? 0 : numerator / denominator);

/** Orders numbers by value, before all other names, which are in code point order. */
export function compareNames(left: string, right: string) {
  const [a, b] = [left, right].map((name) => (/^-?\d+(\.\d+)?$/.test(name) ? Number(name) : Infinity));
  return a === b ? Buffer.compare(Buffer.from(left), Buffer.from(right)) : a - b;
}

/**
 * `reference[i]` and `candidate[i]` are the groups of the i-th document that passes the filter, in corpus order.
 * Results have the names and shapes of the API's, with names for groups and indices for documents.
 */
export function computeNaiveComparison(reference: Name[], candidate: Name[], options: NaiveOptions = {}) {
  const { noise = 'AS_CLUSTER', referenceNoise = null, candidateNoise = null } = options;
  const inBoth = reference
    .map((name, index) => ({ index, reference: name, candidate: candidate[index] }))
    .filter((pair): pair is Pair => pair.reference !== null && pair.candidate !== null);
  const nonNoisePairs = inBoth.filter((pair) => pair.reference !== referenceNoise && pair.candidate !== candidateNoise);
  const pairs = noise === 'EXCLUDE' ? nonNoisePairs : inBoth;
  const listScoredNames = (side: 'reference' | 'candidate', noiseName: Name) =>
    pairs.map((pair) =>
      noise === 'AS_SINGLETONS' && pair[side] === noiseName ? `singleton ${side} ${pair.index}` : `in ${pair[side]}`,
    );
  const c = listScoredNames('reference', referenceNoise);
  const k = listScoredNames('candidate', candidateNoise);
  const labelled = reference.filter((name) => name !== null).length;
  const cells = buildCells(pairs);
  const matchesByName = options.matching === 'BY_NAME';
  const matchableCells = buildCells(noise === 'AS_CLUSTER' ? pairs : nonNoisePairs);

  return {
    documentCount: pairs.length,
    coverage: labelled === 0 ? null : pairs.length / labelled,
    noiseRatio: inBoth.length === 0 ? null : (inBoth.length - nonNoisePairs.length) / inBoth.length,
    pairCounts: countPairs(c, k),
    /** Every entropy and score, by the name of its field. Null if the table is empty. */
    scores: (scoreOptions: NaiveScoreOptions = {}) =>
      pairs.length === 0 ? null : computeScores(c, k, scoreOptions, matchesByName),
    ...(matchesByName && pairs.length > 0
      ? computeClassificationScores(c, k)
      : { cohenKappa: null, macroF1: null, labelScores: [] }),
    cells,
    /** The number of documents in `matches`. The cells are unspecified if several matchings are optimal. */
    matchedCount: () =>
      (matchesByName ? computeWeightByName : computeOptimalWeight)(matchableCells, (cell) => cell.count),
    splits: (minShare = 0.2) => listRegroupings(cells, 'reference', minShare),
    merges: (minShare = 0.2) => listRegroupings(cells, 'candidate', minShare),
    suspectedMislabels: (minShare = 0.8, minSupport = 5) => listMislabels(nonNoisePairs, minShare, minSupport),
  };
}

/** Sorts best first, with nulls last. Equal scores have the same rank and are ordered by name. */
export function rankNaively<Entry extends { name: string; score: number | null }>(
  entries: Entry[],
  lowerIsBetter = false,
) {
  const isBetter = (left: number | null, right: number | null) =>
    left !== null && (right === null || (lowerIsBetter ? right - left : left - right) > 1e-10);
  return entries
    .map((entry) => ({ ...entry, rank: 1 + entries.filter((other) => isBetter(other.score, entry.score)).length }))
    .sort((left, right) => left.rank - right.rank || compareNames(left.name, right.name));
}

function buildCells(pairs: Pair[]) {
  return [...Map.groupBy(pairs, (pair) => JSON.stringify([pair.reference, pair.candidate])).values()]
    .map((members) => {
      const { reference, candidate } = members[0];
      const count = members.length;
      const precision = count / pairs.filter((pair) => pair.candidate === candidate).length;
      const recall = count / pairs.filter((pair) => pair.reference === reference).length;
      return { reference, candidate, count, precision, recall, documents: members.map((pair) => pair.index) };
    })
    .sort(
      (a, b) => b.count - a.count || compareNames(a.reference, b.reference) || compareNames(a.candidate, b.candidate),
    );
}
type Cell = ReturnType<typeof buildCells>[number];

function listRegroupings(cells: Cell[], side: 'reference' | 'candidate', minShare: number) {
  return listDistinct(cells.map((cell) => cell[side]))
    .sort(compareNames)
    .map((name) => {
      const groupCells = cells.filter((cell) => cell[side] === name);
      const size = sum(groupCells.map((cell) => cell.count));
      return { size, parts: groupCells.filter((cell) => cell.count / size >= minShare) };
    })
    .filter(({ parts }) => parts.length > 1)
    .sort((a, b) => b.size - a.size);
}

function listMislabels(pairs: Pair[], minShare: number, minSupport: number) {
  return pairs
    .map(({ index, reference: label, candidate: cluster }) => {
      const labels = pairs.filter((pair) => pair.candidate === cluster).map((pair) => pair.reference);
      const [suggestedLabel] = listDistinct(labels).sort(
        (a, b) => countName(labels, b) - countName(labels, a) || compareNames(a, b),
      );
      const support = countName(labels, suggestedLabel);
      return { document: index, label, suggestedLabel, cluster, share: support / labels.length, support };
    })
    .filter((row) => row.label !== row.suggestedLabel && row.share >= minShare && row.support >= minSupport)
    .sort((a, b) => b.share - a.share || b.support - a.support || a.document - b.document);
}

function countPairs(c: string[], k: string[]) {
  const counts = { togetherInBoth: 0, togetherInReferenceOnly: 0, togetherInCandidateOnly: 0, apartInBoth: 0 };
  for (let i = 0; i < c.length; i++) {
    for (let j = 0; j < i; j++) {
      if (c[i] === c[j]) counts[k[i] === k[j] ? 'togetherInBoth' : 'togetherInReferenceOnly']++;
      else counts[k[i] === k[j] ? 'togetherInCandidateOnly' : 'apartInBoth']++;
    }
  }
  return counts;
}

/** The weight of an optimal matching, by memoized exhaustive search over each reference group's partner, or none. */
function computeOptimalWeight(cells: Cell[], getWeight: (cell: Cell) => number) {
  const memo = new Map<string, number>();
  const solve = (remaining: Cell[]): number => {
    if (remaining.length === 0) return 0;
    return memo.getOrInsertComputed(remaining.map((cell) => cell.documents[0]).join(), () => {
      const groupCells = remaining.filter((cell) => cell.reference === remaining[0].reference);
      const rest = remaining.filter((cell) => !groupCells.includes(cell));
      const solveWithCell = (cell: Cell) =>
        getWeight(cell) + solve(rest.filter((other) => other.candidate !== cell.candidate));
      return Math.max(solve(rest), ...groupCells.map(solveWithCell));
    });
  };
  return solve(cells);
}

function computeWeightByName(cells: Cell[], getWeight: (cell: Cell) => number) {
  return sum(cells.filter((cell) => cell.reference === cell.candidate).map(getWeight));
}

/** `c` and `k` contain "in NAME" for a named group, and a unique string for each noise singleton. */
function computeClassificationScores(c: string[], k: string[]) {
  const scores = listDistinct([...c, ...k]).map((name) => {
    const [support, predicted] = [countName(c, name), countName(k, name)];
    const correct = c.filter((label, index) => label === name && k[index] === name).length;
    const precision = predicted === 0 ? null : correct / predicted;
    const recall = support === 0 ? null : correct / support;
    return { name, support, precision, recall, f1: correct === 0 ? 0 : 2 / (1 / precision! + 1 / recall!) };
  });
  const observed = c.filter((name, index) => name === k[index]).length / c.length;
  const expected = sum(c.map((name) => countName(k, name))) / c.length ** 2;
  return {
    cohenKappa: expected === 1 ? null : (observed - expected) / (1 - expected),
    macroF1: sum(scores.map(({ f1 }) => f1)) / scores.length,
    labelScores: scores
      .filter(({ name }) => name.startsWith('in '))
      .map((score) => ({ ...score, name: score.name.slice('in '.length) }))
      .sort((a, b) => b.support - a.support || compareNames(a.name, b.name)),
  };
}

function computeExpectedMutualInformation(rowSizes: number[], columnSizes: number[], n: number) {
  const lnFactorials = [0];
  for (let i = 1; i <= n; i++) lnFactorials.push(lnFactorials[i - 1] + Math.log(i));
  const lnChoose = (size: number, k: number) => lnFactorials[size] - lnFactorials[k] - lnFactorials[size - k];
  let expected = 0;
  for (const a of rowSizes) {
    for (const b of columnSizes) {
      for (let x = Math.max(1, a + b - n); x <= Math.min(a, b); x++) {
        const probability = Math.exp(lnChoose(a, x) + lnChoose(n - a, b - x) - lnChoose(n, b));
        expected += probability * (x / n) * Math.log((n * x) / (a * b));
      }
    }
  }
  return expected;
}

function computeScores(c: string[], k: string[], options: NaiveScoreOptions, matchesByName: boolean) {
  const computeMatchedWeight = matchesByName ? computeWeightByName : computeOptimalWeight;
  const { beta = 1, normalization = 'MARGINAL', average = 'ARITHMETIC', unit = 'BITS' } = options;
  const n = c.length;
  const cells = buildCells(c.map((reference, index) => ({ index, reference, candidate: k[index] })));
  const [a, b] = [listSizes(c), listSizes(k)].map((sizes) => sizes.sort((x, y) => y - x));

  const computeEntropy = (sizes: number[]) => sum(sizes.map((size) => (size / n) * Math.log(n / size)));
  const [hC, hK, hCK] = [a, b, cells.map((cell) => cell.count)].map(computeEntropy);
  const mutual = hC + hK - hCK;
  const computeExplainedFraction = (rest: number, marginal: number) =>
    1 - divide(rest, normalization === 'JOINT' ? hCK : marginal);
  const homogeneity = computeExplainedFraction(hCK - hK, hC);
  const completeness = computeExplainedFraction(hCK - hC, hK);
  const mean = {
    ARITHMETIC: (hC + hK) / 2,
    GEOMETRIC: Math.sqrt(hC * hK),
    MIN: Math.min(hC, hK),
    MAX: Math.max(hC, hK),
  }[average];
  const chance = computeExpectedMutualInformation(a, b, n);

  const { togetherInBoth: both, togetherInReferenceOnly, togetherInCandidateOnly, apartInBoth } = countPairs(c, k);
  const [inC, inK, all] = [both + togetherInReferenceOnly, both + togetherInCandidateOnly, (n * (n - 1)) / 2];
  const expectedPairs = divide(inC * inK, all);

  const listLargestCells = (side: 'reference' | 'candidate') =>
    [...Map.groupBy(cells, (cell) => cell[side]).values()].map((groupCells) =>
      Math.max(...groupCells.map((cell) => cell.count)),
    );
  const sortedOverlap = sum(a.map((size, i) => Math.min(size, b[i] ?? 0))) / n;
  const pairedSets = computeOptimalWeight(cells, (cell) => Math.min(cell.precision, cell.recall));
  const bCubedPrecision = sum(cells.map((cell) => cell.count * cell.precision)) / n;
  const bCubedRecall = sum(cells.map((cell) => cell.count * cell.recall)) / n;

  const normalizedScores = {
    homogeneity,
    completeness,
    vMeasure:
      beta === 0 ? homogeneity : divide((1 + beta) * homogeneity * completeness, beta * homogeneity + completeness),
    normalizedMutualInformation: divide(mutual, mean),
    adjustedMutualInformation: divide(mutual - chance, mean - chance),
    randIndex: divide(both + apartInBoth, all),
    adjustedRandIndex: divide(both - expectedPairs, (inC + inK) / 2 - expectedPairs),
    fowlkesMallows: divide(both, Math.sqrt(inC * inK)),
    jaccardIndex: divide(both, inC + inK - both),
    purity: sum(listLargestCells('candidate')) / n,
    inversePurity: sum(listLargestCells('reference')) / n,
    accuracy: computeMatchedWeight(cells, (cell) => cell.count) / n,
    normalizedAccuracy: divide(computeMatchedWeight(cells, (cell) => cell.recall) - 1, a.length - 1),
    pairSetsIndex: Math.max(0, divide(pairedSets - sortedOverlap, Math.max(a.length, b.length) - sortedOverlap)),
    bCubedPrecision,
    bCubedRecall,
    bCubedF1: 2 / (1 / bCubedPrecision + 1 / bCubedRecall),
  };
  const areIdentical = togetherInReferenceOnly + togetherInCandidateOnly === 0;
  const isPerfect = (field: string) =>
    matchesByName && ['accuracy', 'normalizedAccuracy'].includes(field)
      ? c.every((name, index) => name === k[index])
      : areIdentical;
  const inNats = {
    referenceEntropy: hC,
    candidateEntropy: hK,
    jointEntropy: hCK,
    referenceGivenCandidateEntropy: hCK - hK,
    candidateGivenReferenceEntropy: hCK - hC,
    mutualInformation: mutual,
    variationOfInformation: 2 * hCK - hC - hK,
  };
  return Object.fromEntries([
    ...Object.entries(normalizedScores).map(([field, value]) => [field, isPerfect(field) ? 1 : value]),
    ...Object.entries(inNats).map(([field, value]) => [field, unit === 'BITS' ? value / Math.LN2 : value]),
  ]) as Record<keyof typeof normalizedScores | keyof typeof inNats, number>;
}
