/* oxlint-disable import/no-cycle -- The views are mutually recursive, like the schema's types. */
import { compareNames } from './agreement.ts';
import { createAdvantageView, createComparisonView } from './comparison-view.ts';
import { createDocumentView, paginateDocuments } from './corpus-view.ts';
import { ANY_INSTANT, evaluateAll, ExpectedId, Matcher, paginate } from './expectations.ts';
import { filterDocuments } from './filters.ts';
import { listChanges } from './history.ts';
import { createGroupingReviewFields, createGroupReviewFields } from './review-view.ts';
import {
  countByGroup,
  findDefaultScheme,
  getGroups,
  listAssigned,
  listMembers,
  findByName,
  requireGroup,
  requireGrouping,
  type Corpus,
  type Document,
  type Grouping,
} from './state.ts';
import { listKeywords, paginateGroupTerms } from './term-view.ts';
import { computeNaiveDivergence, sortByScore, sum } from './terms.ts';
import { analyze } from './text.ts';

export function createDistributionView(corpus: Corpus, grouping: Grouping, documents: Document[]) {
  const groups = countByGroup(documents, grouping);
  const total = sum(groups.map(({ count }) => count));
  const bits = sum(groups.map(({ count }) => (count / total) * Math.log2(total / count)));
  return {
    documentCount: listAssigned(documents, grouping).length,
    entropy: ({ unit }) => (total === 0 ? null : bits * (unit === 'BITS' ? 1 : Math.LN2)),
    shares: ({ first }) =>
      groups.slice(0, first).map(({ name, count }) => ({
        group: createGroupView(corpus, grouping, name),
        count,
        probability: count / total,
      })),
  };
}

function matchSample(corpus: Corpus, members: Document[], size: number) {
  // The actual value is undefined if an error in a subfield has propagated null to an ancestor.
  return new Matcher((actualDocuments = members.slice(0, size)) => {
    const keys = new Set(actualDocuments.map(({ key }) => key));
    const documents = [...keys].flatMap((key) => members.filter((member) => member.key === key));
    const expectedCount = Math.min(size, members.length);
    if (documents.length !== expectedCount)
      throw new Error(`expected ${expectedCount} distinct members, got ${documents.length}`);
    return documents.map((document) => createDocumentView(corpus, document));
  });
}

export function createGroupView(corpus: Corpus, grouping: Grouping, name: string) {
  const filterMembers = (where?) => listMembers(filterDocuments(corpus, where), grouping, name);
  const listTokens = (documents) => documents.flatMap(({ text }) => analyze(corpus, text));
  return {
    ...createGroupReviewFields(corpus, grouping, name),
    __typename: 'Group',
    id: () => new ExpectedId('Group', grouping.serial, grouping.groupNames.indexOf(name)),
    name,
    title: () => findByName(grouping.titles, name)?.title,
    grouping: () => createGroupingView(corpus, grouping),
    size: () => filterMembers().length,
    isNoise: name === grouping.noise,
    documents: (args) => paginateDocuments(corpus, filterMembers(args.where), args),
    sample: ({ size }) => matchSample(corpus, filterMembers(), size),
    terms: (args) => paginateGroupTerms(corpus, grouping, name, args),
    keywords: (args) => listKeywords(corpus, grouping, name, args),
    distribution({ by, where }) {
      const [otherGrouping, documents] = evaluateAll(
        () => requireGrouping(corpus, by),
        () => filterMembers(where),
      );
      return createDistributionView(corpus, otherGrouping, documents);
    },
    divergence({ to, grouping: otherName, smoothing }) {
      const otherGrouping = requireGrouping(corpus, otherName ?? grouping.name);
      const otherMembers = listMembers(corpus.documents, otherGrouping, requireGroup(corpus, otherGrouping, to));
      const divergence = computeNaiveDivergence(listTokens(filterMembers()), listTokens(otherMembers), smoothing);
      return { ...divergence, contributions: ({ first }) => divergence.contributions.slice(0, first) };
    },
  };
}

export function createGroupingView(corpus: Corpus, grouping: Grouping) {
  const { documents } = corpus;
  const countDocuments = (predicate) => documents.filter((document) => predicate(getGroups(document, grouping))).length;
  const compare = (args) => createComparisonView(corpus, grouping, args);
  return {
    ...grouping,
    ...createGroupingReviewFields(corpus, grouping),
    __typename: grouping.type,
    id: () => new ExpectedId(grouping.type, grouping.serial),
    documentCount: () => countDocuments((groups) => groups.length > 0),
    unassignedCount: () => countDocuments((groups) => groups.length === 0),
    groupCount: () => countByGroup(documents, grouping).length,
    entropy: (args) => createDistributionView(corpus, grouping, filterDocuments(corpus, args.where)).entropy(args),
    group: ({ name }) =>
      listMembers(documents, grouping, name).length > 0 ? createGroupView(corpus, grouping, name) : null,
    groups(args) {
      const { orderBy, direction } = args;
      const groups = countByGroup(documents, grouping).sort((left, right) => compareNames(left.name, right.name));
      const getScore = (group) => {
        if (orderBy === 'LIKELIHOOD_GAIN')
          return createGroupView(corpus, grouping, group.name).likelihoodGain({ unit: 'BITS' });
        return orderBy === 'SIZE' ? group.count : groups.indexOf(group);
      };
      const names = sortByScore(groups, getScore, direction ?? (orderBy === 'NAME' ? 'ASC' : 'DESC'), () => 0).map(
        ({ name }) => name,
      );
      return paginate(names, args, (name) => createGroupView(corpus, grouping, name));
    },
    revision: () => grouping.versions.at(-1)!.revision,
    history: (args) =>
      paginate(grouping.versions.toReversed(), args, (version) => ({ ...version, createdAt: ANY_INSTANT })),
    changes: (args) =>
      paginate(
        listChanges(corpus, grouping, args.since ?? grouping.versions.at(-2)?.revision ?? 0),
        args,
        (change) => ({
          ...change,
          document: createDocumentView(corpus, change.document),
        }),
      ),
    compare,
    isDefault: grouping === findDefaultScheme(corpus),
    isMultiLabel: () => countDocuments((groups) => groups.length > 1) > 0,
    createdAt: ANY_INSTANT,
    noiseCount: () => countDocuments((groups) => groups.includes(grouping.noise)),
    homogeneity: (args) => compare(args).homogeneity(args),
    completeness: (args) => compare(args).completeness(args),
    vMeasure: (args) => compare(args).vMeasure(args),
    advantage: (args) => createAdvantageView(corpus, grouping, args),
  };
}
