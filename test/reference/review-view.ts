/* oxlint-disable import/no-cycle -- The views are mutually recursive, like the schema's types. */
import { createDocumentView } from './corpus-view.ts';
import { findCounterpart, listSimilarGroups } from './counterparts.ts';
import { evaluateAll, paginate, requireValidInput } from './expectations.ts';
import { filterDocuments } from './filters.ts';
import { createGroupView } from './grouping-view.ts';
import { classifyDocuments, computeCoherences, computeLikelihoodGain, computeMean } from './review.ts';
import { listShifts } from './shifts.ts';
import {
  countByGroup,
  getGroups,
  isNoise,
  listAssigned,
  listMembers,
  resolveGrouping,
  type Corpus,
  type Document,
  type Grouping,
} from './state.ts';
import { sortByScore } from './terms.ts';
import { analyzeDocuments } from './text.ts';

const MAX_TOP_TERMS = 100;
const TIE_TOLERANCE = 1e-12;
const MIN_LEARNABLE_GROUP_SIZE = 10;

const analyzeScope = (corpus: Corpus, grouping: Grouping, where?) =>
  analyzeDocuments(corpus, listAssigned(filterDocuments(corpus, where), grouping), grouping);

function getCoherences(corpus: Corpus, grouping: Grouping, { where, topTerms }) {
  const [documents] = evaluateAll(
    () => analyzeScope(corpus, grouping, where),
    () => requireValidInput(topTerms >= 0 && topTerms <= MAX_TOP_TERMS, 'topTerms is out of range'),
  );
  return computeCoherences(documents, topTerms);
}

/** Returns each classified document with its best score, and with its own group's lead over the best other group, if any. */
function classify(corpus: Corpus, grouping: Grouping, documents: Document[]) {
  const inputs = analyzeDocuments(corpus, documents, grouping).map((input) =>
    isNoise(input.document, grouping) ? { ...input, groups: [] } : input,
  );
  return classifyDocuments(inputs).map(({ document: { document, groups }, scores }) => {
    const isAssigned = groups.length > 0;
    const baseline = isAssigned ? scores.find(({ group }) => group === groups[0]) : scores[0];
    const lead = baseline.score - (scores.find((score) => score !== baseline)?.score ?? -Infinity);
    return { document, isAssigned, predictedName: scores[0].group, lead };
  });
}

/** Ties keep corpus order. */
const sortDescending = (items, field: string) =>
  sortByScore(
    items,
    (item) => item[field],
    'DESC',
    () => 0,
  );

function createPredictionsView(corpus: Corpus, grouping: Grouping, args) {
  const [listedDocuments] = evaluateAll(
    () => new Set(filterDocuments(corpus, args.where)),
    () =>
      requireValidInput(
        corpus.documents.every((document) => getGroups(document, grouping).length < 2),
        'the scheme is multi-label',
      ),
  );
  const predictions = classify(corpus, grouping, corpus.documents)
    .filter(({ document, lead }) => listedDocuments.has(document) && lead < Infinity)
    .filter(({ document }) => args.includeNoise || !isNoise(document, grouping))
    .filter(({ isAssigned, lead }) =>
      args.subset === 'UNASSIGNED' ? !isAssigned : isAssigned && lead < -TIE_TOLERANCE,
    )
    .map((prediction) => ({ ...prediction, margin: Math.abs(prediction.lead) }));
  const isRare = ({ document, isAssigned }) =>
    isAssigned &&
    listMembers(corpus.documents, grouping, getGroups(document, grouping)[0]).length < MIN_LEARNABLE_GROUP_SIZE;
  const sorted = sortDescending(predictions, 'margin').sort(
    (left, right) => Number(isRare(left)) - Number(isRare(right)),
  );
  return paginate(sorted, args, ({ document, predictedName, margin }) => ({
    document: createDocumentView(corpus, document),
    group: getGroups(document, grouping).map((name) => createGroupView(corpus, grouping, name))[0],
    predictedGroup: createGroupView(corpus, grouping, predictedName),
    margin,
  }));
}

function listRepresentativeDocuments(corpus: Corpus, grouping: Grouping, name: string): Document[] {
  const documents = corpus.documents.filter((document) => getGroups(document, grouping).length === 1);
  const members = listMembers(documents, grouping, name);
  const hasOtherGroup = countByGroup(documents, grouping).some((group) => ![name, grouping.noise].includes(group.name));
  if (name === grouping.noise || !hasOtherGroup) return members;
  const classified = classify(corpus, grouping, documents).filter(({ document }) => members.includes(document));
  return sortDescending(classified, 'lead').map(({ document }) => document);
}

/** The model's corpora are smaller than the sample, so every document is scored. */
function computeSeparability(corpus: Corpus, grouping: Grouping, where) {
  const documents = filterDocuments(corpus, where);
  if (documents.length === 0 || corpus.documents.some((document) => getGroups(document, grouping).length > 1))
    return null;
  const hits = classify(corpus, grouping, documents).filter(
    ({ isAssigned, lead }) => isAssigned && lead >= -TIE_TOLERANCE,
  );
  return hits.length / documents.length;
}

function listNearestGroups(corpus: Corpus, grouping: Grouping, name: string, args) {
  const [other, documents] = evaluateAll(
    () => resolveGrouping(corpus, args.in ?? grouping.name),
    () => filterDocuments(corpus, args.where),
  );
  return listSimilarGroups(
    corpus,
    args.in == null ? listAssigned(documents, grouping) : documents,
    grouping,
    name,
    other,
  )
    .filter((neighbor) => other !== grouping || neighbor.name !== name)
    .slice(0, args.first)
    .map((neighbor) => ({ ...neighbor, group: createGroupView(corpus, other, neighbor.name) }));
}

/** The fields of a grouping that need no reference. */
export function createGroupingReviewFields(corpus: Corpus, grouping: Grouping) {
  return {
    likelihoodGain: ({ where, unit }) => computeLikelihoodGain(analyzeScope(corpus, grouping, where), unit),
    coherence: (args) =>
      computeMean(
        [...getCoherences(corpus, grouping, args)].map(([name, value]) => (name === grouping.noise ? null : value)),
      ),
    separability: ({ where }) => computeSeparability(corpus, grouping, where),
    quality({ where }) {
      const separability = computeSeparability(corpus, grouping, where);
      const gain = computeLikelihoodGain(analyzeScope(corpus, grouping, where), 'BITS');
      if (separability === null || gain === null) return null;
      return gain < 0 ? gain : gain * separability * separability;
    },
    shifts: (args) =>
      listShifts(corpus, grouping, args).map((shift) => ({
        ...shift,
        group: createGroupView(corpus, grouping, shift.name),
      })),
    predictions: (args) => createPredictionsView(corpus, grouping, args),
  };
}

/** The fields of a group that need no reference. */
export function createGroupReviewFields(corpus: Corpus, grouping: Grouping, name: string) {
  return {
    likelihoodGain: ({ where, unit }) => computeLikelihoodGain(analyzeScope(corpus, grouping, where), unit, name),
    coherence: (args) => getCoherences(corpus, grouping, args).get(name),
    representativeDocuments({ where, first }) {
      const listedDocuments = new Set(filterDocuments(corpus, where));
      return listRepresentativeDocuments(corpus, grouping, name)
        .filter((document) => listedDocuments.has(document))
        .slice(0, first)
        .map((document) => createDocumentView(corpus, document));
    },
    nearestGroups: (args) => listNearestGroups(corpus, grouping, name, args),
    counterpart(args) {
      const other = resolveGrouping(corpus, args.in)!;
      const counterpart = findCounterpart(corpus, grouping, name, other);
      return counterpart && { ...counterpart, group: createGroupView(corpus, other, counterpart.name) };
    },
  };
}
