import { beforeAll, describe, expect, test } from '@jest/globals';
import * as fc from 'fast-check';
import { isIsoDateTime } from '../../src/common/iso-date-time.ts';
import { uploadDocuments } from '../http/support.ts';
import { useServer } from '../support/use-server.ts';

const server = useServer();

const requestCorpus = (name, fields) => server.request(`{ corpus(name: "${name}") { ${fields} } }`);
const queryCorpus = async (name, fields) => (await server.graphql(`{ corpus(name: "${name}") { ${fields} } }`)).corpus;
const listKeys = async (name, where) =>
  (await queryCorpus(name, `documents(first: 1000, where: ${where}) { nodes { key } }`)).documents.nodes
    .map(({ key }) => key)
    .join(' ');
async function expectError(name, fields, code, message) {
  const { errors } = await requestCorpus(name, fields);
  expect(errors).toMatchObject([{ extensions: { code }, message: expect.stringMatching(message) }]);
}

describe('the scope of terms', () => {
  const SCOPE = 'scope { grouping { name } documentCount excludedCount }';
  beforeAll(async () => {
    await uploadDocuments(server, 'partly', [
      { key: 'a', text: 'card lost', labels: { topic: 'card' } },
      { key: 'b', text: 'card refund', labels: { topic: 'refund' } },
      { key: 'c', text: 'pin blocked', metadata: { channel: 'mail' } },
      { key: 'd', text: 'pin card' },
      { key: 'e', text: 'pin' },
    ]);
    await uploadDocuments(server, 'one-label', [{ text: 'card', labels: { topic: 'card' } }, { text: 'pin' }]);
  });

  test('the default scheme excludes unlabelled documents, and counts them', async () => {
    const scope = { grouping: { name: 'topic' }, documentCount: 2, excludedCount: 3 };
    expect(await queryCorpus('partly', `terms { ${SCOPE} } term(text: "card") { documentFrequency ${SCOPE} }`)).toEqual(
      {
        terms: { scope },
        term: { documentFrequency: 2, scope },
      },
    );
  });

  test('`ungrouped` includes every document, and orders by document frequency', async () => {
    const { terms } = await queryCorpus(
      'partly',
      `terms(ungrouped: true, first: 2) { ${SCOPE} nodes { text documentFrequency chi2Max } }`,
    );
    expect(terms).toEqual({
      scope: { grouping: null, documentCount: 5, excludedCount: 0 },
      nodes: ['card', 'pin'].map((text) => ({ text, documentFrequency: 3, chi2Max: null })),
    });
  });

  test('a query without `by` is ungrouped if its documents have fewer than two labels', async () => {
    expect(await queryCorpus('one-label', `term(text: "pin") { documentFrequency ${SCOPE} }`)).toEqual({
      term: { documentFrequency: 1, scope: { grouping: null, documentCount: 2, excludedCount: 0 } },
    });
    const { terms } = await queryCorpus('partly', 'terms(where: { keys: ["c", "e"] }) { nodes { text } }');
    expect(terms.nodes).toEqual([{ text: 'pin' }, { text: 'blocked' }]);
  });

  test('a term that only excluded documents contain is an error without `by`, and null with it', async () => {
    await expectError('partly', 'term(text: "pin") { text }', 'BAD_USER_INPUT', /3 documents.*3 documents.*ungrouped/);
    expect(
      await queryCorpus('partly', 'a: term(text: "pin", by: "topic") { text } b: term(text: "absent") { text }'),
    ).toEqual({ a: null, b: null });
  });

  test('`ungrouped` excludes `by`', () =>
    expectError('partly', 'terms(by: "topic", ungrouped: true) { totalCount }', 'BAD_USER_INPUT', /both/));

  test.each([
    'terms(by: "channel") { totalCount }',
    'document(key: "a") { groups(by: "channel") { name } }',
    'labelScheme { group(name: "card") { distribution(by: "channel") { documentCount } } }',
  ])('a metadata field as a grouping points to deriveLabelScheme: %s', (fields) =>
    expectError('partly', fields, 'NOT_FOUND', /deriveLabelScheme/),
  );

  test('`Term.documents` applies `where` within the scope', async () => {
    const { term } = await queryCorpus(
      'partly',
      'term(text: "card") { documents(where: { keys: ["b", "d"] }) { nodes { key } } }',
    );
    expect(term.documents.nodes).toEqual([{ key: 'b' }]);
  });

  test.each([
    ['{ containingAny: ["lost", "blocked", "absent"] }', 'a c'],
    ['{ containingAny: [] }', ''],
    ['{ notContaining: ["card", "blocked"] }', 'e'],
    ['{ notContaining: ["absent"] }', 'a b c d e'],
    ['{ containing: ["pin"], notContaining: ["card"] }', 'c e'],
  ])('%s matches "%s"', async (where, keys) => expect(await listKeys('partly', where)).toBe(keys));
});

describe('metadata conditions', () => {
  beforeAll(() =>
    uploadDocuments(
      server,
      'dated',
      [
        { at: '2020-01-01', count: 1, tags: ['x'], empty: null },
        { at: '2020-01-01 00:00:00.000', count: 2.5, mixed: 'text' },
        { at: '2020-01-01T01:00:00+02:00', flag: true, mixed: 1 },
        { at: '2019-12-31T23:30-0100', nested: { a: 1 }, mixed: 2 },
        { at: '2020-02-30' },
      ].map((metadata, index) => ({ key: 'abcde'[index], text: 'text', metadata })),
    ),
  );

  test.each([
    ['atLeast: "2020-01-01T00:00:00Z"', 'a b d'],
    ['below: "2020-01-01"', 'c'],
    ['atLeast: "2020-01-01T00:00:00,5Z"', 'd'],
    ['oneOf: ["2020-01-01T05:30+05:30"]', 'a b'],
    ['atLeast: "2020-02"', 'e'],
  ])('%s matches "%s"', async (condition, keys) =>
    expect(await listKeys('dated', `{ metadata: [{ field: "at", ${condition} }] }`)).toBe(keys),
  );

  test.each([
    ['field: "cuont", atLeast: 1', 'NOT_FOUND', /"cuont".*"at", "count"/],
    ['field: "at", atLeast: 2020', 'BAD_USER_INPUT', /atLeast.*number.*"2020-01-01"/],
    ['field: "count", below: "2020-01-01"', 'BAD_USER_INPUT', /below.*date.*is 1\b/],
    ['field: "count", atLeast: "2"', 'BAD_USER_INPUT', /string/],
  ])('{ %s } is %s', (condition, code, message) =>
    expectError('dated', `documents(where: { metadata: [{ ${condition} }] }) { totalCount }`, code, message),
  );

  test('metadataFields gives the most common type of each field', async () => {
    const { metadataFields } = await queryCorpus('dated', 'metadataFields { name type documentCount }');
    expect(metadataFields.map((field) => Object.values(field).join(' '))).toEqual([
      'at DATE_TIME 5',
      'count NUMBER 2',
      'flag BOOLEAN 1',
      'mixed NUMBER 3',
      'nested OBJECT 1',
      'tags LIST 1',
    ]);
  });

  test('a field becomes known when a write adds it', async () => {
    const where = '{ metadata: [{ field: "late" }] }';
    await uploadDocuments(server, 'growing', [{ key: 'a', text: 'text' }]);
    await expectError('growing', `documents(where: ${where}) { totalCount }`, 'NOT_FOUND', /no metadata/);
    await uploadDocuments(server, 'growing', [{ key: 'b', text: 'text', metadata: { late: 1 } }]);
    expect(await listKeys('growing', where)).toBe('b');
  });

  test('dates in any spelling are ordered as Temporal orders their instants', async () => {
    const spellings = await fc.sample(
      fc.tuple(
        fc.integer({ min: 0, max: 3 * 86_400 }),
        fc.constantFrom('UTC', '+05:30', '-11:00', '+14:00'),
        fc.constantFrom('T', ' '),
        fc.boolean(),
      ),
      { seed: 1, numRuns: 200, unbiased: true },
    );
    const start = Temporal.Instant.from('2024-02-27T12:00Z');
    const documents = spellings.map(([seconds, timeZone, separator, isShort], index) => {
      const text = start.add({ seconds }).toString({ timeZone }).replace('T', separator);
      const at = isShort ? text.replace('+00:00', '').replace(/([+-]\d\d):(\d\d)$/, '$1$2') : text;
      return { key: String(index), text: '', metadata: { at }, seconds };
    });
    await uploadDocuments(
      server,
      'instants',
      documents.map(({ key, text, metadata }) => ({ key, text, metadata })),
    );
    for (const bound of documents.slice(0, 8)) {
      expect(await listKeys('instants', `{ metadata: [{ field: "at", below: "${bound.metadata.at}" }] }`)).toBe(
        documents
          .filter(({ seconds }) => seconds < bound.seconds)
          .map(({ key }) => key)
          .join(' '),
      );
    }
  });

  test('exactly the days that exist are dates', () => {
    const pad = (value) => String(value).padStart(2, '0');
    for (const year of [1900, 1996, 2000, 2023, 2024, 2100]) {
      for (let month = 0; month <= 13; month++) {
        const dayCount = month >= 1 && month <= 12 ? new Date(Date.UTC(year, month, 0)).getUTCDate() : 0;
        const days = Array.from({ length: 33 }, (_, day) => day);
        expect(days.filter((day) => isIsoDateTime(`${year}-${pad(month)}-${pad(day)}`))).toEqual(
          days.slice(1, dayCount + 1),
        );
      }
    }
  });
});
