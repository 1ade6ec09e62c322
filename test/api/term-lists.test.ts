import { beforeAll, describe, expect, test } from '@jest/globals';
import * as fc from 'fast-check';
import { getStatementCount } from '../http/support.ts';
import { computeNaiveDivergence, createNaiveTermScope } from '../reference/terms.ts';
import { useServer } from '../support/use-server.ts';
import { addCorpus } from './term-corpus.ts';

const server = useServer();

/** Serializes `value` as GraphQL. Upper-case strings become enum values. */
const toLiteral = (value) =>
  JSON.stringify(value)
    .replace(/"(\w+)":/g, '$1:')
    .replace(/"([A-Z][A-Z0-9_]+)"/g, '$1');
const listTexts = (terms) => terms.map(({ text }) => text);
const matchNumber = (value) => expect.closeTo(value, 10);

// Most terms are in one or two documents, so most scores tie. In UTF-16, the last two rare terms would sort in reverse.
let documents;
let reference;
let queryCorpus;

beforeAll(async () => {
  const word = fc.oneof(fc.nat(9), fc.nat(600)).map((number) => `w${number}`);
  const document = fc.record({
    tokens: fc.array(word, { minLength: 6, maxLength: 14 }),
    groups: fc.subarray(['2', '10', '33'], { maxLength: 2 }),
  });
  documents = [
    { tokens: ['the', 'w1', '𐐨', '﨎'], groups: ['2'] },
    ...(await fc.sample(document, { seed: 4, numRuns: 90, unbiased: true })),
  ].map((row, key) => ({ ...row, key: String(key) }));
  reference = createNaiveTermScope(documents);
  queryCorpus = await addCorpus(
    server,
    'ties',
    documents.map(({ tokens, groups }) => [tokens.join(' '), ...groups]),
    { tokenizer: 'WHITESPACE' },
  );
});

async function fetchAllPages(fetchPage, pageSize = 37) {
  const nodes = [];
  let page;
  do {
    page = await fetchPage(`first: ${pageSize}, after: ${JSON.stringify(page?.pageInfo.endCursor ?? null)}`);
    nodes.push(...page.nodes);
  } while (page.pageInfo.hasNextPage);
  expect(page.totalCount).toBe(nodes.length);
  return nodes;
}

describe('paging lists each term once, in order', () => {
  const PAGE = 'totalCount pageInfo { hasNextPage endCursor }';

  test.each([
    { metric: 'ENTROPY' },
    { metric: 'CHI2_MAX' },
    { metric: 'INFORMATION_GAIN', direction: 'ASC' },
    { metric: 'MI_AVG', smoothing: 0.5 },
    { metric: 'OCCURRENCES' },
  ])('of a corpus, by %j', async (orderBy) => {
    const nodes = await fetchAllPages(
      async (page) =>
        (await queryCorpus(`terms(orderBy: ${toLiteral(orderBy)}, ${page}) { ${PAGE} nodes { text } }`)).terms,
    );
    expect(nodes.length).toBeGreaterThan(200);
    expect(listTexts(nodes)).toEqual(listTexts(reference.terms({ orderBy })));
  });

  test.each([
    ['OVER', { metric: 'PMI' }],
    ['UNDER', { metric: 'PMI' }],
    ['UNDER', { metric: 'LOG_ODDS_Z', prior: 10 }],
    ['ANY', { metric: 'C_TF_IDF' }],
  ])('of a group, %s by %j', async (representation, orderBy) => {
    const nodes = await fetchAllPages(async (page) => {
      const terms = `terms(representation: ${representation}, orderBy: ${toLiteral(orderBy)}, ${page}) { ${PAGE} nodes { term { text } } }`;
      return (await queryCorpus(`labelScheme { group(name: "10") { ${terms} } }`)).labelScheme.group.terms;
    });
    expect(nodes.map(({ term }) => term.text)).toEqual(
      reference.groupTerms('10', { representation, orderBy }).map(({ term }) => term.text),
    );
  });
});

describe('TermFilter', () => {
  test.each([
    { texts: ['w3', 'w1', 'w1', 'unknown'] },
    { texts: [] },
    { prefix: 'w1' },
    { contains: '3' },
    { minDocumentFrequency: 2 },
    { maxDocumentRatio: 0.03 },
    { exclude: ['w1', 'w2', 'unknown'] },
    { exclude: [] },
    { prefix: 'w', contains: '1', minDocumentFrequency: 2, maxDocumentRatio: 0.3, exclude: ['w1'] },
  ])('%j filters the terms of every list and changes no score', async (filter) => {
    const list = `filter: ${toLiteral(filter)}, first: 15`;
    const result = await queryCorpus(`
      terms(${list}) { totalCount nodes { text chi2Max } }
      labelScheme { group(name: "2") { terms(${list}) { totalCount nodes { term { text } qValue } } } }
      term(text: "w1") { related(${list}) { term { text chi2Max } sharedDocuments logLikelihoodRatio npmi } }`);

    const toExpectedTerm = (term) => ({ text: term.text, chi2Max: matchNumber(term.chi2Max()) });
    const terms = reference.terms({ filter });
    expect(result.terms).toEqual({ totalCount: terms.length, nodes: terms.slice(0, 15).map(toExpectedTerm) });
    const associations = reference.groupTerms('2', { filter });
    expect(result.labelScheme.group.terms).toEqual({
      totalCount: associations.length,
      nodes: associations
        .slice(0, 15)
        .map((association) => ({ term: { text: association.term.text }, qValue: matchNumber(association.qValue()) })),
    });
    expect(result.term.related).toEqual(
      reference
        .term('w1')
        .related({ filter })
        .slice(0, 15)
        .map((item) => ({
          term: toExpectedTerm(item.term),
          sharedDocuments: item.sharedDocuments,
          logLikelihoodRatio: matchNumber(item.logLikelihoodRatio),
          npmi: matchNumber(item.npmi),
        })),
    );
  });

  test('analyzes its terms, and applies stop lists', async () => {
    const queryStemmed = await addCorpus(
      server,
      'stemmed',
      [
        ['The running dogs', 'x'],
        ['the cats', 'y'],
      ],
      { stemmer: 'en' },
    );
    const listFilteredTerms = async (filter) =>
      listTexts(
        (
          await queryStemmed(
            `terms(filter: ${toLiteral(filter)}, orderBy: { metric: DOCUMENT_FREQUENCY }) { nodes { text } }`,
          )
        ).terms.nodes,
      );
    expect(await listFilteredTerms({ texts: ['Running', 'cats'] })).toEqual(['cat', 'run']);
    expect(await listFilteredTerms({ exclude: ['Dogs'] })).toEqual(['the', 'cat', 'run']);
    expect(await listFilteredTerms({ excludeStopWordLanguages: ['en'], exclude: ['run'] })).toEqual(['cat', 'dog']);
  });

  test('includes a term whose document ratio is exactly maxDocumentRatio', async () => {
    // 0.29 × 100 is less than 29 in floating point.
    const queryRatios = await addCorpus(
      server,
      'shares',
      Array.from({ length: 100 }, (_, index) => [index < 29 ? 'rare' : 'common', 'x']),
    );
    expect(
      listTexts((await queryRatios('terms(filter: { maxDocumentRatio: 0.29 }) { nodes { text } }')).terms.nodes),
    ).toEqual(['rare']);
  });
});

test('related terms and documents stay within the scope', async () => {
  const slice = documents.slice(0, 40);
  const expected = createNaiveTermScope(slice).term('w1');
  const { term } = await queryCorpus(`term(text: "w1", where: ${toLiteral({ keys: slice.map(({ key }) => key) })}) {
    related(first: 1000) { term { text documentFrequency } sharedDocuments } documents(first: 1000) { nodes { key } } }`);
  expect(term.documents.nodes).toEqual(expected.documents.map(({ key }) => ({ key })));
  expect(term.related).toEqual(
    expected.related().map(({ term: { text, documentFrequency }, sharedDocuments }) => ({
      term: { text, documentFrequency },
      sharedDocuments,
    })),
  );
});

test.each([0, 0.5])('contributions with smoothing %d are in order and sum to the divergence', async (smoothing) => {
  const listTokens = (group) =>
    documents.filter(({ groups }) => groups.includes(group)).flatMap(({ tokens }) => tokens);
  const expected = computeNaiveDivergence(listTokens('2'), listTokens('33'), smoothing);
  const { labelScheme } =
    await queryCorpus(`labelScheme { group(name: "2") { divergence(to: "33", smoothing: ${smoothing}) {
    jensenShannon contributions(first: 1000) { text probability otherProbability jensenShannon } } } }`);
  const { jensenShannon, contributions } = labelScheme.group.divergence;
  expect(contributions).toEqual(
    expected.contributions.map((item) => ({
      text: item.text,
      probability: matchNumber(item.probability),
      otherProbability: matchNumber(item.otherProbability),
      jensenShannon: matchNumber(item.jensenShannon()),
    })),
  );
  expect(contributions.reduce((sum, item) => sum + item.jensenShannon, 0)).toBeCloseTo(jensenShannon, 10);
});

test.each([
  ['terms(orderBy: { metric: MI_AVG }) { totalCount }', 'BAD_USER_INPUT', /smoothing.*0\.5/],
  ['terms(orderBy: { metric: MI_MAX, smoothing: -1 }) { totalCount }', 'BAD_USER_INPUT', /smoothing.*-1/],
  ['terms(first: -1) { totalCount }', 'BAD_USER_INPUT', /first.*-1/],
  ['terms(after: "nonsense") { totalCount }', 'BAD_USER_INPUT', /cursor/i],
  ['terms(filter: { excludeStopWordLanguages: ["xx"] }) { totalCount }', 'BAD_USER_INPUT', /\ben\b.*xx/],
  ['terms(by: "lable") { totalCount }', 'NOT_FOUND', /lable.*label/],
  ['term(text: " ") { text }', 'BAD_USER_INPUT', /the analyzer drops it/],
  ['term(text: "w1") { miAvg(smoothing: -0.5) }', 'BAD_USER_INPUT', /smoothing.*-0\.5/],
  ['term(text: "w1") { related(first: -1) { npmi } }', 'BAD_USER_INPUT', /first.*-1/],
  ['term(text: "w1") { associations(first: -1) { chi2 } }', 'BAD_USER_INPUT', /first.*-1/],
  ['term(text: "w1") { association(group: "2") { logOddsZ(prior: -1) } }', 'BAD_USER_INPUT', /prior.*-1/],
  [
    'labelScheme { group(name: "2") { terms(orderBy: { metric: PMI, smoothing: -1 }) { totalCount } } }',
    'BAD_USER_INPUT',
    /smoothing/,
  ],
  ['labelScheme { group(name: "2") { divergence(to: "10", smoothing: -1) { kl } } }', 'BAD_USER_INPUT', /smoothing/],
  ['labelScheme { group(name: "2") { divergence(to: "11") { kl } } }', 'NOT_FOUND', /"11"/],
])('%s is %s', async (fields, code, message) => {
  const { errors } = await server.request(`{ corpus(name: "ties") { ${fields} } }`);
  expect(errors).toMatchObject([{ message: expect.stringMatching(message), extensions: { code } }]);
});

test.each([
  ['a corpus', (page) => `terms(${page}) { nodes { ...nested } }`],
  ['a group', (page) => `labelScheme { group(name: "2") { terms(${page}) { nodes { term { ...nested } } } } }`],
])('the SQL statements for a page of the terms of %s do not grow with the page', async (name, buildSelection) => {
  const countStatements = async (first) => {
    // A new corpus has no cached counts.
    const corpus = `${first} terms of ${name}`;
    await addCorpus(
      server,
      corpus,
      documents.map(({ tokens, groups }) => [tokens.join(' '), ...groups]),
    );
    const before = await getStatementCount(server);
    const data = await server.graphql(`{ corpus(name: "${corpus}") { ${buildSelection(`first: ${first}`)} } }
      fragment nested on Term {
        occurrences
        associations { group { name size } chi2 qValue logOddsZ }
        documents(first: 3) { totalCount nodes { key text groups { name } } }
      }`);
    expect(JSON.stringify(data).match(/"occurrences"/g)).toHaveLength(first);
    return (await getStatementCount(server)) - before;
  };
  const smallPageCount = await countStatements(3);
  expect(smallPageCount).toBeGreaterThan(0);
  expect(await countStatements(80)).toBeLessThanOrEqual(smallPageCount);
});

test('pages of a long ranking continue across the cached prefixes of its order', async () => {
  const words = Array.from({ length: 10_000 }, (_, index) => `w${index}`);
  const getFrequency = (word) => 1 + (Number(word.slice(1)) % 3);
  const texts = [1, 2, 3].map((frequency) => [words.filter((word) => getFrequency(word) >= frequency).join(' ')]);
  const query = await addCorpus(server, 'long', texts, { tokenizer: 'WHITESPACE' });
  const fetchPage = async (args) =>
    (await query(`terms(${args}) { totalCount nodes { text } pageInfo { hasNextPage endCursor } }`)).terms;
  const expected = words.toSorted((a, b) => getFrequency(b) - getFrequency(a) || (a < b ? -1 : 1));
  expect(listTexts(await fetchAllPages(fetchPage, 1500)).join()).toBe(expected.join());
});
