// Reads whose cost lies in an argument: each ranking, narrow and broad filters, and pages far from the start.
import { assertEnumType } from 'graphql';
import { schema } from '../support/schema.ts';
import { toLiteral } from '../support/server.ts';
import { FRESH_LABELS, FRESH_RUN, createReadCase } from './read-case.ts';
import { type Case, buildCorpusQuery, PERCENT, type Fixture } from './fixture.ts';

type Page = { totalCount: number; pageInfo: { endCursor: string | null } };

const TERMS = '{ nodes { text } }';
const ASSOCIATIONS = '{ nodes { term { text } } }';
const LONG_PAGE = 10_000;

/** The orders of terms share one grouping, so all but the first to need a table show the cost of ranking alone. */
export function createRankingCases(fixture: Fixture): Case[] {
  const run = toLiteral(fixture.run);
  const inGroup = (fields: string): string => `run(name: ${run}) { group(name: "0") { ${fields} } }`;
  const orderBy = (metric: string): string => `orderBy: { metric: ${metric}, smoothing: 0.5 }`;
  const buildScoreArguments = (metric: string): string => `against: ${FRESH_LABELS}, orderBy: { metric: ${metric} }`;
  return createReadCases(fixture, [
    ...getEnumValues('TermMetric').map((m) => [`terms by ${m}`, `terms(by: ${run}, ${orderBy(m)}) ${TERMS}`]),
    ...getEnumValues('AssociationMetric').map((m) => [
      `Group.terms by ${m}`,
      inGroup(`terms(${orderBy(m)}) ${ASSOCIATIONS}`),
    ]),
    ...getEnumValues('AgreementMetric').map((m) => [
      `leaderboard by ${m}`,
      `leaderboard(${buildScoreArguments(m)}) { nodes { score } }`,
    ]),
    ...['CONSENSUS', 'LIKELIHOOD_GAIN', 'COHERENCE'].map((metric) => [
      `leaderboard by ${metric}`,
      `leaderboard(rankBy: { metric: ${metric} }) { nodes { score } }`,
    ]),
    ['Group.terms, under-represented', inGroup(`terms(representation: UNDER) ${ASSOCIATIONS}`)],
    ['Group.terms of 100 groups', `run(name: ${FRESH_RUN}) { groups { nodes { terms ${ASSOCIATIONS} } } }`],
    ['Group.keywords of 100 groups', `run(name: ${FRESH_RUN}) { groups { nodes { keywords } } }`],
    ['groups by LIKELIHOOD_GAIN', `run(name: ${FRESH_RUN}) { groups(orderBy: LIKELIHOOD_GAIN) { nodes { name } } }`],
    ...[fixture.term, fixture.commonTerm].map((term, index) => [
      `a phrase that starts with ${index === 0 ? 'a distinctive' : 'the most frequent'} term`,
      `term(text: ${toLiteral(`${term} ${fixture.commonTerm}`)}, by: ${FRESH_RUN}) { chi2Max occurrences }`,
    ]),
    ['terms with a prefix', `terms(filter: { prefix: "ba" }) ${TERMS}`],
    ['terms that contain a text', `terms(filter: { contains: "ba" }) ${TERMS}`],
    [
      '100 terms with their associations and passages',
      `terms(first: 100) { nodes { associations(first: 3) { chi2 } documents(first: 3) { nodes { snippet } } } }`,
    ],
    ['Term.related of the most frequent term', `term(text: ${toLiteral(fixture.commonTerm)}) { related { npmi } }`],
    [
      'leaderboard on common documents',
      `leaderboard(against: ${FRESH_LABELS}, commonDocuments: true) { nodes { score } }`,
    ],
  ]);
}

export function createFilterCases(fixture: Fixture): Case[] {
  const onePercent = `[{ grouping: "${PERCENT}", groups: ["0"] }]`;
  const filters = Object.entries({
    '1% by group': `{ inGroups: ${onePercent} }`,
    '99% by group': `{ notInGroups: ${onePercent} }`,
    '1% by metadata': `{ metadata: [{ field: "${PERCENT}", below: 1 }] }`,
    '99% by metadata': `{ metadata: [{ field: "${PERCENT}", atLeast: 1 }] }`,
    'a distinctive term': `{ containing: [${toLiteral(fixture.term)}] }`,
    'the most frequent term': `{ containing: [${toLiteral(fixture.commonTerm)}] }`,
    'not the most frequent term': `{ notContaining: [${toLiteral(fixture.commonTerm)}] }`,
    '100 keys': `{ keys: ${toLiteral(fixture.corpus.keys.slice(-100))} }`,
  });
  return createReadCases(
    fixture,
    filters.flatMap(([name, where]) => [
      [`documents where ${name}`, `documents(where: ${where}) { totalCount nodes { key } }`],
      [`terms where ${name}`, `terms(by: ${FRESH_RUN}, where: ${where}) ${TERMS}`],
      [`vMeasure where ${name}`, `run(name: ${FRESH_RUN}) { vMeasure(where: ${where}, multiLabel: EXCLUDE) }`],
      [`leaderboard where ${name}`, `leaderboard(where: ${where}, multiLabel: EXCLUDE) { nodes { score } }`],
    ]),
  );
}

export function createPageCases({ server, run }: Fixture): Case[] {
  const inRun = (fields: string): string => `next: run(name: ${toLiteral(run)}) { ${fields} }`;
  const inComparison = (fields: string): string => inRun(`next: compare(multiLabel: EXCLUDE) { ${fields} }`);
  const buildPageField = (field: string, node: string, more = ''): string =>
    `next: ${field}(first: $first, after: $after${more}) { totalCount pageInfo { endCursor } nodes { ${node} } }`;
  const connections = {
    documents: buildPageField('documents', 'key'),
    terms: buildPageField('terms', 'text'),
    leaderboard: buildPageField('leaderboard', 'score', ', multiLabel: EXCLUDE'),
    groups: inRun(buildPageField('groups', 'name')),
    'Group.documents': inRun(`next: group(name: "0") { ${buildPageField('documents', 'key')} }`),
    'Group.terms': inRun(`next: group(name: "0") { ${buildPageField('terms', 'chi2')} }`),
    cells: inComparison(buildPageField('cells', 'count')),
    mismatchedDocuments: inComparison(buildPageField('mismatchedDocuments', 'key')),
  };

  async function fetchPage(fields: string, first: number, after: string | null): Promise<Page> {
    let found = (
      await server.graphql(`query ($first: Int, $after: String) ${buildCorpusQuery(fields)}`, { first, after })
    ).corpus;
    while (found.next) found = found.next;
    return found;
  }

  /** The cursor after this fraction of the list. */
  async function pageThrough(fields: string, fraction: number): Promise<string | null> {
    let cursor: string | null = null;
    const { totalCount } = await fetchPage(fields, 1, null);
    for (let left = Math.floor(totalCount * fraction); left > 0; left -= LONG_PAGE) {
      cursor = (await fetchPage(fields, Math.min(left, LONG_PAGE), cursor)).pageInfo.endCursor;
    }
    return cursor;
  }

  const deepPages = Object.entries(connections).map(([name, fields]): Case => {
    let cursor: string | null;
    return {
      name: `a page 90% into ${name}`,
      async prepare(isFirst) {
        if (isFirst) cursor = await pageThrough(fields, 0.9);
        return () => fetchPage(fields, 20, cursor);
      },
    };
  });
  return [...deepPages, { name: 'every page of terms', prepare: async () => () => pageThrough(connections.terms, 1) }];
}

function createReadCases(fixture: Fixture, queries: string[][]): Case[] {
  return queries.map(([name, fields]) => createReadCase(fixture, name, buildCorpusQuery(fields)));
}

function getEnumValues(enumName: string): string[] {
  return assertEnumType(schema.getType(enumName))
    .getValues()
    .map(({ name }) => name);
}
