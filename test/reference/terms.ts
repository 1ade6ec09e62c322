// A naive reference implementation of the term metrics. It shares no code with src. Fields have the API's names; a
// field with arguments is a function that takes them as an object.
import { compareNames } from './agreement.ts';

export interface ReferenceDocument {
  tokens: readonly string[];
  groups: readonly string[];
}

/** The texts are stored terms: they are not passed through an analyzer. */
export interface ReferenceFilter {
  texts?: readonly string[];
  prefix?: string;
  contains?: string;
  minDocumentFrequency?: number;
  maxDocumentRatio?: number;
  exclude?: readonly string[];
}

export const sum = (values) => values.reduce((total, value) => total + value, 0);
const toFiniteOrNull = (value) => (Number.isFinite(value) ? value : null);
const divideOrZero = (numerator, denominator) => (denominator === 0 ? 0 : numerator / denominator);
const getLogFunction = (unit) => (unit === 'NATS' ? Math.log : Math.log2);
const countOccurrences = (text, documents) =>
  sum(documents.map(({ tokens }) => tokens.filter((token) => token === text).length));
const countTokens = (documents) => sum(documents.map(({ tokens }) => tokens.length));
const computeEntropy = (shares, log) =>
  sum(shares.map((probability) => (probability > 0 ? -probability * log(probability) : 0)));
const computeKl = (p, q, log) =>
  sum(p.map((probability, index) => (probability > 0 ? probability * log(probability / q[index]) : 0)));
const normalise = (counts) => counts.map((count) => divideOrZero(count, sum(counts)));

/** UTF-8 byte order is code point order. */
export const compareCodePoints = (left, right) => Buffer.compare(Buffer.from(left), Buffer.from(right));

function erfc(x) {
  if (x < 0) return 2 - erfc(-x);
  if (x < 2) {
    let series = 0;
    for (let n = 0, term = x; n < 80; term *= (2 * x * x) / (2 * ++n + 1)) series += term;
    return 1 - (2 / Math.sqrt(Math.PI)) * Math.exp(-x * x) * series;
  }
  let fraction = x;
  for (let n = 200; n > 0; n--) fraction = x + n / 2 / fraction;
  return Math.exp(-x * x) / Math.sqrt(Math.PI) / fraction;
}

/** For integer `degreesOfFreedom` the tail is a finite sum, with one summand per two degrees of freedom. */
export function computeNaiveChi2Tail(statistic, degreesOfFreedom) {
  if (statistic === 0) return 1;
  const x = statistic / 2;
  const isOdd = degreesOfFreedom % 2 === 1;
  let tail = isOdd ? erfc(Math.sqrt(x)) : 0;
  let lnPart = isOdd ? Math.log(2 * Math.sqrt(x / Math.PI)) - x : -x;
  for (let shape = isOdd ? 0.5 : 0; shape < degreesOfFreedom / 2; lnPart += Math.log(x / ++shape))
    tail += Math.exp(lnPart);
  return Math.min(1, tail);
}

const quantiles = new Map();

function computeNormalQuantile(probability) {
  return quantiles.getOrInsertComputed(probability, () => {
    let [low, high] = [-4, 4];
    for (let step = 0; step < 60; step++) {
      const middle = (low + high) / 2;
      if (erfc(-middle / Math.SQRT2) / 2 < probability) low = middle;
      else high = middle;
    }
    return low;
  });
}

/** n choose 0, 1, …, n. */
function listBinomials(n) {
  const row = [1n];
  for (let k = 1; k <= n; k++) row.push((row[k - 1] * BigInt(n - k + 1)) / BigInt(k));
  return row;
}

function computeFisherPValue(A, B, C, D) {
  const [inside, outside] = [listBinomials(A + C), listBinomials(B + D)];
  const tableCounts = inside.map((count, shared) => count * (outside[A + B - shared] ?? 0n));
  const sumBigInts = (counts) => counts.reduce((all, count) => all + count, 0n);
  const tail = sumBigInts(tableCounts.filter((count) => count <= tableCounts[A]));
  return Number(`${(tail * 10n ** 340n) / sumBigInts(tableCounts)}e-340`);
}

/** The fields that depend on the four cells alone. */
export function computeNaive2x2Scores(A, B, C, D) {
  const N = A + B + C + D;
  const [df, size] = [A + B, A + C];
  const chi2 = ({ positiveOnly = false, yates = false } = {}) => {
    if (positiveOnly && A * D < B * C) return 0;
    const distance = Math.max(0, Math.abs(A * D - B * C) - (yates ? N / 2 : 0));
    return divideOrZero(N * distance ** 2, (A + C) * (B + D) * (A + B) * (C + D));
  };
  const observed = [A, B, C, D];
  const expected = [df * size, df * (B + D), (C + D) * size, (C + D) * (B + D)].map((product) => product / N);
  const pmi = ({ smoothing: s = 0, unit = 'BITS' } = {}) =>
    toFiniteOrNull(getLogFunction(unit)(((A + s) * (N + 4 * s)) / ((size + 2 * s) * (df + 2 * s))));
  const computeClampedQuantile = (rate) => computeNormalQuantile(Math.min(0.9995, Math.max(0.0005, rate)));
  const [foreground, background] = [A / size, df / N];
  const [lnLarger, lnSmaller] = [Math.log(Math.max(df, size)), Math.log(Math.min(df, size))];
  const span = Math.log(N) - lnSmaller;
  return {
    withTermInGroup: A,
    withTermOutside: B,
    withoutTermInGroup: C,
    withoutTermOutside: D,
    isOverRepresented: A * D > B * C,
    chi2,
    pValue: computeNaiveChi2Tail(chi2(), 1),
    get fisherPValue() {
      return computeFisherPValue(A, B, C, D);
    },
    logLikelihoodRatio: 2 * computeKl(observed, expected, Math.log),
    informationGain: ({ unit = 'BITS' } = {}) => computeKl(observed, expected, getLogFunction(unit)) / N,
    pmi,
    npmi: A === 0 ? -1 : A === N ? null : pmi() / -Math.log2(A / N),
    logOddsRatio: Math.log(((A + 0.5) * (D + 0.5)) / ((B + 0.5) * (C + 0.5))),
    bns: B + D === 0 ? null : Math.abs(computeClampedQuantile(A / size) - computeClampedQuantile(B / (B + D))),
    jlh: foreground > background ? ((foreground - background) * foreground) / background : 0,
    gnd: A === 0 ? 0 : span === 0 ? null : Math.exp(-(lnLarger - Math.log(A)) / span),
  };
}

/** The value of a field, whether or not it takes arguments. */
export function readField(object, field, args = {}) {
  return typeof object[field] === 'function' ? object[field](args) : object[field];
}

/** Converts a metric name to its field name, such as CHI2_MAX to chi2Max. */
export const toFieldName = (metric) => metric.toLowerCase().replace(/_(.)/g, (_, letter) => letter.toUpperCase());
const getSign = ({ withTermInGroup: A, withTermOutside: B, withoutTermInGroup: C, withoutTermOutside: D }) =>
  Math.sign(A * D - B * C);
const compareByFrequencyThenText = (left, right) =>
  right.documentFrequency - left.documentFrequency || compareCodePoints(left.text, right.text);

/** Sorts with null scores last. Scores that differ only by rounding error are ordered by `compareTies`. */
export function sortByScore(items, getScore, direction, compareTies) {
  return items
    .map((item) => ({ item, score: getScore(item) }))
    .sort((left, right) => {
      if ((left.score === null) !== (right.score === null)) return left.score === null ? 1 : -1;
      const difference = left.score - right.score;
      if (Math.abs(difference) <= 1e-12 * Math.max(1, Math.abs(left.score))) return compareTies(left.item, right.item);
      return direction === 'ASC' ? difference : -difference;
    })
    .map(({ item }) => item);
}

/**
 * All term statistics of one scope. `filteredDocuments` are the documents that pass `where`, in corpus order, with
 * their groups in `by`. `isGrouped: false` is an ungrouped query. Lists are complete: slice them to apply `first`.
 */
export function createNaiveTermScope<Document extends ReferenceDocument>(
  filteredDocuments: readonly Document[],
  isGrouped = true,
  /** Counts a phrase, which is a text that is not among the `tokens` of any document. */
  countPhrase = (_document: Document, _text: string) => 0,
) {
  const documents = filteredDocuments.filter(({ groups }) => !isGrouped || groups.length > 0);
  const N = documents.length;
  const groups = [...new Set(documents.flatMap((document) => document.groups))].sort(compareNames);
  const listMembers = (group) => documents.filter((document) => document.groups.includes(group));
  const listDocumentsWithTerm = (text) =>
    documents.filter((document) => (isPhrase(text) ? countPhrase(document, text) > 0 : document.tokens.includes(text)));
  const countMatches = (text, members) =>
    isPhrase(text) ? sum(members.map((document) => countPhrase(document, text))) : countOccurrences(text, members);
  const sizes = groups.map((group) => listMembers(group).length);
  const M = sum(sizes);
  const prior = normalise(sizes);
  const texts = [...new Set(documents.flatMap(({ tokens }) => tokens))];
  const isPhrase = (text) => !texts.includes(text);
  const terms = new Map(texts.map((text) => [text, describeTerm(text)]));

  function build2x2(left, right) {
    const A = left.filter((document) => right.includes(document)).length;
    return computeNaive2x2Scores(A, left.length - A, right.length - A, N - left.length - right.length + A);
  }

  function describeAssociation(text, group) {
    const members = listMembers(group);
    const others = documents.filter((document) => !members.includes(document));
    const [y, n, yOut, nOut] = [
      countMatches(text, members),
      countTokens(members),
      countMatches(text, others),
      countTokens(others),
    ];
    const meanTokens = sum(groups.map((name) => countTokens(listMembers(name)))) / groups.length;
    const association = Object.assign(build2x2(listDocumentsWithTerm(text), members), {
      term: terms.get(text) ?? describeTerm(text),
      group,
      logOddsZ({ prior = 1000 } = {}) {
        const alpha = prior * ((y + yOut) / (n + nOut));
        const logOdds = (hits, tokens) => Math.log((hits + alpha) / (tokens - hits + (prior - alpha)));
        return toFiniteOrNull((logOdds(y, n) - logOdds(yOut, nOut)) / Math.sqrt(1 / (y + alpha) + 1 / (yOut + alpha)));
      },
      cTfIdf: n === 0 ? 0 : (y / n) * Math.log(1 + meanTokens / (y + yOut)),
      qValue() {
        const pValues = [...new Set([...texts, text])]
          .map((otherText) => build2x2(listDocumentsWithTerm(otherText), members).pValue)
          .sort((p, q) => p - q);
        return Math.min(
          1,
          ...pValues.map((p, index) => (p >= association.pValue ? (p * pValues.length) / (index + 1) : 1)),
        );
      },
    });
    return association;
  }

  function computeGroupFields(text) {
    const tables = groups.map((group) => build2x2(listDocumentsWithTerm(text), listMembers(group)));
    const present = tables.map((table) => table.withTermInGroup);
    const absent = tables.map((table) => table.withoutTermInGroup);
    const pTerm = sum(present) / M;
    const computeConditional = (log) =>
      pTerm * computeEntropy(normalise(present), log) + (1 - pTerm) * computeEntropy(normalise(absent), log);
    const computeGain = (log) => computeEntropy(prior, log) - computeConditional(log);
    const presenceEntropy = computeEntropy([pTerm, 1 - pTerm], Math.log);
    const computeDeviation = (count, expected) => divideOrZero((count - expected) ** 2, expected);
    const chi2 = sum(
      sizes.map(
        (size, index) =>
          computeDeviation(present[index], (size * sum(present)) / M) +
          computeDeviation(absent[index], (size * sum(absent)) / M),
      ),
    );
    const withUnit =
      (score) =>
      ({ unit = 'BITS' } = {}) =>
        score(getLogFunction(unit));
    const listPmis = (args) => tables.map((table) => table.pmi(args) ?? -Infinity);
    return {
      entropy: withUnit((log) => computeEntropy(normalise(present), log)),
      conditionalEntropy: withUnit(computeConditional),
      informationGain: withUnit(computeGain),
      gainRatio: divideOrZero(computeGain(Math.log), presenceEntropy),
      symmetricUncertainty: divideOrZero(2 * computeGain(Math.log), computeEntropy(prior, Math.log) + presenceEntropy),
      klDivergence: withUnit((log) => computeKl(normalise(present), prior, log)),
      expectedCrossEntropy: withUnit((log) => pTerm * computeKl(normalise(present), prior, log)),
      miAvg: (args = {}) => toFiniteOrNull(sum(listPmis(args).map((pmi, index) => prior[index] * pmi))),
      miMax: ({ weighted = true, ...args } = {}) =>
        Math.max(...listPmis(args).map((pmi, index) => (weighted ? prior[index] : 1) * pmi)),
      chi2Avg: ({ positiveOnly = false } = {}) =>
        sum(tables.map((table, index) => prior[index] * table.chi2({ positiveOnly }))),
      chi2Max: ({ positiveOnly = false } = {}) => Math.max(...tables.map((table) => table.chi2({ positiveOnly }))),
      chi2,
      pValue: M > N ? null : computeNaiveChi2Tail(chi2, groups.length - 1),
      distribution: {
        documentCount: listDocumentsWithTerm(text).length,
        entropy: withUnit((log) => computeEntropy(normalise(present), log)),
        shares: groups
          .map((group, index) => ({ group, count: present[index], probability: normalise(present)[index] }))
          .filter(({ count }) => count > 0)
          .sort((left, right) => right.count - left.count),
      },
    };
  }

  function describeTerm(text) {
    const termDocuments = listDocumentsWithTerm(text);
    const byGroup = computeGroupFields(text);
    return {
      text,
      documentFrequency: termDocuments.length,
      occurrences: countMatches(text, documents),
      idf: Math.log(N / termDocuments.length),
      ...(isGrouped ? byGroup : Object.fromEntries(Object.keys(byGroup).map((field) => [field, null]))),
      documents: termDocuments,
      association: ({ group }) => (groups.includes(group) ? describeAssociation(text, group) : null),
      associations: () =>
        sortByScore(
          groups.map((group) => describeAssociation(text, group)),
          (association) => getSign(association) * association.chi2(),
          'DESC',
          (left, right) => compareNames(left.group, right.group),
        ),
      related: ({ filter = {} } = {}) =>
        sortByScore(
          filterTerms(filter)
            .map((term) => Object.assign(build2x2(termDocuments, term.documents), { term }))
            .filter(({ term, isOverRepresented }) => term.text !== text && isOverRepresented),
          ({ logLikelihoodRatio }) => logLikelihoodRatio,
          'DESC',
          (left, right) => compareByFrequencyThenText(left.term, right.term),
        ).map(({ term, withTermInGroup, logLikelihoodRatio, npmi }) => ({
          term,
          sharedDocuments: withTermInGroup,
          logLikelihoodRatio,
          npmi,
        })),
    };
  }

  function filterTerms(filter: ReferenceFilter) {
    return [...terms.values()].filter(
      ({ text, documentFrequency }) =>
        (filter.texts?.includes(text) ?? true) &&
        !filter.exclude?.includes(text) &&
        text.startsWith(filter.prefix ?? '') &&
        text.includes(filter.contains ?? '') &&
        documentFrequency >= (filter.minDocumentFrequency ?? 0) &&
        documentFrequency / N <= (filter.maxDocumentRatio ?? 1),
    );
  }

  return {
    documentCount: N,
    groups,
    term: (text: string) => terms.get(text) ?? (listDocumentsWithTerm(text).length > 0 ? describeTerm(text) : null),

    terms({ filter = {}, orderBy = { metric: isGrouped ? 'INFORMATION_GAIN' : 'DOCUMENT_FREQUENCY' } }: any = {}) {
      const direction = orderBy.direction ?? (['ENTROPY', 'MI_AVG'].includes(orderBy.metric) ? 'ASC' : 'DESC');
      return sortByScore(
        filterTerms(filter),
        (term) => readField(term, toFieldName(orderBy.metric), orderBy),
        direction,
        compareByFrequencyThenText,
      );
    },

    groupTerms(
      group: string,
      { filter = {}, representation = 'OVER', orderBy = { metric: 'LOG_LIKELIHOOD_RATIO' } }: any = {},
    ) {
      if (!groups.includes(group)) return [];
      const isSigned = ['PMI', 'NPMI', 'LOG_ODDS_RATIO', 'LOG_ODDS_Z'].includes(orderBy.metric);
      const field = orderBy.metric === 'DOCUMENT_FREQUENCY' ? 'withTermInGroup' : toFieldName(orderBy.metric);
      return sortByScore(
        filterTerms(filter)
          .map(({ text }) => describeAssociation(text, group))
          .filter((table) => representation === 'ANY' || getSign(table) === (representation === 'OVER' ? 1 : -1)),
        (association) => readField(association, field, orderBy),
        orderBy.direction ?? (isSigned && representation === 'UNDER' ? 'ASC' : 'DESC'),
        (left, right) => compareByFrequencyThenText(left.term, right.term),
      );
    },
  };
}

/** The `Divergence` of two groups, each given as all the tokens of its documents. */
export function computeNaiveDivergence(tokens: readonly string[], otherTokens: readonly string[], smoothing = 0) {
  const texts = tokens.length > 0 && otherTokens.length > 0 ? [...new Set([...tokens, ...otherTokens])] : [];
  const [p, q] = [tokens, otherTokens].map((all) =>
    normalise(texts.map((text) => countOccurrences(text, [{ tokens: all }]) + smoothing)),
  );
  const computeJensenShannon = (left, right, log) => {
    const mixture = left.map((probability, index) => (probability + right[index]) / 2);
    return (computeKl(left, mixture, log) + computeKl(right, mixture, log)) / 2;
  };
  const createField =
    (score) =>
    ({ unit = 'BITS' } = {}) =>
      texts.length === 0 ? null : toFiniteOrNull(score(getLogFunction(unit)));
  return {
    kl: createField((log) => computeKl(p, q, log)),
    symmetricKl: createField((log) => (computeKl(p, q, log) + computeKl(q, p, log)) / 2),
    crossEntropy: createField((log) =>
      sum(p.map((probability, index) => (probability > 0 ? -probability * log(q[index]) : 0))),
    ),
    jensenShannon: createField((log) => computeJensenShannon(p, q, log)),
    contributions: sortByScore(
      texts.map((text, index) => ({
        text,
        probability: p[index],
        otherProbability: q[index],
        jensenShannon: createField((log) => computeJensenShannon([p[index]], [q[index]], log)),
      })),
      (contribution) => contribution.jensenShannon(),
      'DESC',
      (left, right) => compareCodePoints(left.text, right.text),
    ),
  };
}
