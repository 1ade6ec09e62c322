import { expect, test } from '@jest/globals';
import * as fc from 'fast-check';
import { StringTable } from '../../src/collections/string-table.ts';

const stringArbitrary = fc.oneof(
  fc.string({ unit: fc.constantFrom('a', 'b', '\0', '\x7f'), maxLength: 10 }),
  fc.string({ unit: fc.constantFrom('a', 'á', '\u0161', '猫', '\uffff', '𠀀', '😀'), maxLength: 10 }),
);
const compareUtf8 = (a, b) => Buffer.compare(Buffer.from(a), Buffer.from(b));

test('behaves as a list without duplicates under additions and truncations', async () => {
  const steps = fc.array(fc.oneof({ weight: 20, arbitrary: stringArbitrary }, fc.nat(60)), {
    maxLength: 150,
    size: 'max',
  });
  await fc.assert(
    fc.property(steps, (sequence) => {
      const table = new StringTable();
      const list = [];
      for (const step of sequence) {
        if (typeof step === 'number') {
          table.truncate(step);
          list.splice(step);
        } else {
          if (!list.includes(step)) list.push(step);
          expect(table.add(step)).toBe(list.indexOf(step));
        }
      }
      const texts = sequence.filter((step) => typeof step === 'string');
      expect(Array.from({ length: table.size }, (_, id) => table.at(id))).toEqual(list);
      expect(texts.map((text) => table.find(text))).toEqual(texts.map((text) => list.indexOf(text)));
    }),
    { seed: 1 },
  );
});

test('compares by code point, and matches prefixes and substrings', async () => {
  await fc.assert(
    fc.property(stringArbitrary, stringArbitrary, fc.nat(3), (a, b, length) => {
      const table = new StringTable();
      const [idA, idB] = [table.add(a), table.add(b)];
      const substring = b.slice(0, length);
      expect(Math.sign(table.compare(idA, idB))).toBe(compareUtf8(a, b));
      expect(table.startsWith(idA, substring)).toBe(a.startsWith(substring));
      expect(table.includes(idA, substring)).toBe(a.includes(substring));
    }),
    { seed: 1, numRuns: 1000 },
  );
});

test('distinguishes strings whose hashes collide', () => {
  const table = new StringTable();
  const getText = (index) => `document-${Math.imul(index, 0x9e3779b1).toString(36)}`;
  for (let index = 0; index < 300_000; index++) table.add(getText(index));

  expect(table.size).toBe(300_000);
  expect(table.find(getText(123_456))).toBe(123_456);
  expect(table.byteSize).toBeLessThan(300_000 * 100);
});

test('finds every string while the table is being resized', () => {
  const table = new StringTable();
  const ids = [];
  const expectedIds = [];
  for (let id = 0; id < 20_000; id++) {
    // Alternates between packed and hashed keys.
    const getText = (index) => (index % 2 === 0 ? `${index}` : `document-${index}`);
    ids.push(
      table.add(getText(id)),
      table.add(getText(id >> 1)),
      table.find(getText(id >> 2)),
      table.find(getText(id + 1)),
    );
    expectedIds.push(id, id >> 1, id >> 2, -1);
    if (id % 997 === 0) {
      table.truncate(id);
      table.add(getText(id));
    }
  }
  expect(ids).toEqual(expectedIds);
});

test('truncate releases the memory of the removed strings', () => {
  const table = new StringTable();
  for (let index = 0; index < 10_000; index++) table.add(`document-${index}`);
  table.truncate(2);

  expect(table.byteSize).toBeLessThan(1000);
  expect([table.find('document-1'), table.add('document-9')]).toEqual([1, 2]);
});

test('rejects an unknown id', () => {
  const table = new StringTable();
  expect(() => table.at(table.find('missing'))).toThrow('Expected an id below 0, but got -1.');
});
