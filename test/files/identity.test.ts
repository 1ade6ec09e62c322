import { describe, expect, test } from '@jest/globals';
import * as fc from 'fast-check';
import { planLabels, planRuns } from '../../src/files/groupings.ts';
import { checkRowIdentity, readCountedAssignments } from '../../src/files/identity.ts';
import { openTestTable, useTemporaryDirectory } from './support.ts';

const { write } = useTemporaryDirectory();
const TEXTS = ['late parcel', 'Card fee!', 'lost parcel'];

/** Returns the group that each document would get, in corpus order. */
async function assignRows(keys, content, options = {}, texts = TEXTS) {
  const documents = keys.map((key, index) => ({ key: String(key), text: texts[index] }));
  const corpus = {
    name: 'tickets',
    documentCount: keys.length,
    hasGeneratedKeys: options.hasGeneratedKeys ?? false,
    async *readDocuments(includeText) {
      for (const { key, text } of documents) yield [includeText ? { key, text } : { key }];
    },
  };
  const table = await openTestTable(write('rows.csv', content), options);
  const plan = await (options.isLabels ? planLabels(table, options, []) : planRuns(table, options));
  await checkRowIdentity(plan, corpus);
  const rows = (await Array.fromAsync(readCountedAssignments(plan, corpus))).flat();
  return documents.map(
    ({ key }, index) => (plan.keyColumn ? rows.find((row) => row.key === key) : rows[index])?.groups[0],
  );
}

describe.each([{ isLabels: false }, { isLabels: true }])('an unnamed index, with %j', (kind) => {
  const PANDAS = ',k\n0,a\n1,a\n2,b\n';
  const R = '"","k"\n"1","a"\n"2","a"\n"3","b"\n';

  test.each([
    ['pandas', PANDAS, [0, 1, 2]],
    ['pandas', PANDAS, ['x', 'y', 'z']],
    ['pandas', PANDAS, [0, 7, '01']],
    ['R', R, [1, 2, 3]],
    ['R', R, [0, 1, 2]],
  ])('of row numbers from %s in %j goes by position on the keys %j', async (_, content, keys) => {
    expect(await assignRows(keys, content, kind)).toEqual(['a', 'a', 'b']);
  });

  test.each([
    [PANDAS, [0, 1, 2, 3], 'has 4 documents'],
    [PANDAS, [0, 2, 3], 'row number 1 has the key "2"'],
    [PANDAS, [1, 2, 3], 'row number 0 has the key "1"'],
    [R, [3, 1, 2], 'row number 1 has the key "3"'],
    [R, [0, 1, 5], 'row number 2 has the key "1"'],
  ])('of row numbers in %j is rejected on the keys %j', async (content, keys, cause) => {
    await expect(assignRows(keys, content, kind)).rejects.toThrow(new RegExp(`${cause}.*--key 1.*--no-key`));
  });

  test('follows --key and --no-key', async () => {
    expect(await assignRows([2, 0, 1], PANDAS, { ...kind, key: '1' })).toEqual(['b', 'a', 'a']);
    expect(await assignRows([2, 0, 1], PANDAS, { ...kind, key: false })).toEqual(['a', 'a', 'b']);
  });

  test('of other values is the key, unless the texts contradict it', async () => {
    const content = ',text,k\n2,lost parcel,b\n0,late parcel,a\n';
    expect(await assignRows([0, 1, 2], content, kind)).toEqual(['a', undefined, 'b']);
    await expect(assignRows([2, 1, 0], content, kind)).rejects.toThrow(
      /row 2: "lost parcel" .*another document.*--no-key/,
    );
  });

  describe('of other values, on generated keys,', () => {
    const options = { ...kind, hasGeneratedKeys: true };
    const SHUFFLED = ',k\n2,a\n0,a\n1,b\n';

    test.each([
      ['no texts', SHUFFLED],
      ['cleaned texts', ',text,k\n2,LATE,a\n0,CARD,a\n1,LOST,b\n'],
      ['one matching text of three', ',text,k\n0,late parcel,a\n2,CARD,a\n1,LOST,b\n'],
      ['empty texts', ',text,k\n2,,a\n0,,a\n1,,b\n'],
    ])('is rejected with %s', async (_, content) => {
      await expect(assignRows([0, 1, 2], content, options)).rejects.toThrow(/generated keys.*--key 1.*--no-key/);
    });

    test('is the key if most texts confirm it', async () => {
      const content = ',text,k\n2,lost parcel,b\n0,late parcel,a\n1,card fee,a\n';
      expect(await assignRows([0, 1, 2], content, options)).toEqual(['a', 'a', 'b']);
    });

    test('follows --key and --no-key', async () => {
      expect(await assignRows([0, 1, 2], SHUFFLED, { ...options, key: '1' })).toEqual(['a', 'b', 'a']);
      expect(await assignRows([0, 1, 2], SHUFFLED, { ...options, key: false })).toEqual(['a', 'a', 'b']);
    });
  });
});

describe('a file without keys', () => {
  const KEYS = ['T-1', 'T-2', 'T-3'];
  const SHUFFLED = 'doc_id,k\nT-1,0\nT-3,0\nT-2,1\n';

  test('has a column of distinct values as a run only if --run names it', async () => {
    await expect(assignRows(KEYS, SHUFFLED)).rejects.toThrow('--key doc_id');
    await expect(assignRows(KEYS, SHUFFLED, { key: false })).rejects.toThrow('--key doc_id');
    await expect(assignRows(KEYS, ',doc_id,k\n5,T-1,0\n3,T-3,0\n')).rejects.toThrow('--key doc_id');
    expect(await assignRows(KEYS, SHUFFLED, { key: 'doc_id' })).toEqual(['0', '1', '0']);
    expect(await assignRows(KEYS, 'k\n5\n6\n7\n', { run: ['k'] })).toEqual(['5', '6', '7']);
  });

  test('is rejected if an omitted column has the keys or the texts in another order', async () => {
    await expect(assignRows(KEYS, SHUFFLED, { run: ['k'] })).rejects.toThrow(
      /row 3: .*keys in another order.*--key doc_id/,
    );
    const content = 'body,k\nlost parcel,0\nCard fee!,0\nlate parcel,1\n';
    await expect(assignRows(KEYS, content, { run: ['k'] })).rejects.toThrow(/row 2: .*texts in another order/);
    expect(await assignRows(KEYS, SHUFFLED, { run: ['k'], key: false })).toEqual(['0', '0', '1']);
  });

  test.each([{}, { isLabels: true, key: false }])(
    "is rejected if a text is another document's, with %j",
    async (options) => {
      const content = 'text,k\nlate parcel,0\nlost parcel,0\ncard fee,1\n';
      await expect(assignRows(KEYS, content, options)).rejects.toThrow(/row 3: "lost parcel" .*another document/);
    },
  );

  test('may have cleaned texts', async () => {
    expect(await assignRows(KEYS, 'text,k\n,0\ncard fee,1\nlost parcel,0\n')).toEqual(['0', '1', '0']);
  });

  test('must have one row for each document', async () => {
    await expect(assignRows(KEYS, 'k\n0\n0\n')).rejects.toThrow(/2 rows and no keys.*3 documents.*--no-header/);
  });
});

test('however a frame with texts is filtered, shuffled and saved, each row reaches its document or is rejected', async () => {
  const frame = fc.shuffledSubarray([0, 1, 2, 3], { minLength: 2 });
  const index = fc.constantFrom('kept', 'reset', 'omitted');
  let acceptedCount = 0;
  const property = fc.asyncProperty(
    frame,
    fc.option(frame, { freq: 2 }),
    fc.boolean(),
    index,
    async (stored, other, hasKeys, indexKind) => {
      const rows = (other ?? stored).filter((id) => stored.includes(id));
      fc.pre(rows.length > 0);
      const getPrefix = (id, rowIndex) => ({ kept: `${id},`, reset: `${rowIndex},`, omitted: '' })[indexKind];
      const lines = rows.map((id, rowIndex) => `${getPrefix(id, rowIndex)}text ${id},group ${id}\n`);
      const content = `${indexKind === 'omitted' ? '' : ','}text,k\n${lines.join('')}`;
      const keys = hasKeys ? stored : [...stored.keys()];
      const groups = await assignRows(
        keys,
        content,
        { run: ['k'], hasGeneratedKeys: !hasKeys },
        stored.map((id) => `text ${id}`),
      ).catch((error) => {
        expect(error.code).toBe('BAD_USER_INPUT');
      });
      if (!groups) return;
      acceptedCount++;
      expect(groups).toEqual(stored.map((id) => (rows.includes(id) ? `group ${id}` : undefined)));
    },
  );
  await fc.assert(property, { seed: 1, numRuns: 150 });
  expect(acceptedCount).toBeGreaterThan(40);
});
