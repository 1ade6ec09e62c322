import { createHash } from 'node:crypto';
import { Readable } from 'node:stream';
import { gzipSync } from 'node:zlib';
import { expect, test } from '@jest/globals';
import { readSettings } from '../../src/common/settings.ts';
import { decompressGzip } from '../../src/common/decompression.ts';

const MEBIBYTE = 2 ** 20;
const BLANK_MEMBER = gzipSync('\n'.repeat(MEBIBYTE));
const RANDOM_BYTES = createHash('shake128', { outputLength: MEBIBYTE }).update('seed').digest();

/** Concatenated gzip members are one valid gzip file. */
const createBlankMembers = (mebibytes) => Array(mebibytes).fill(BLANK_MEMBER);
const RANDOM_MEMBERS = [gzipSync(RANDOM_BYTES)];

async function decompressMembers(members, env = {}) {
  const chunks: Buffer[] = [];
  let error;
  try {
    for await (const chunk of decompressGzip('a.gz', Readable.from(members.flat()), readSettings(env).limits))
      chunks.push(chunk);
  } catch (thrown) {
    error = thrown;
  }
  return { bytes: Buffer.concat(chunks), error };
}

test('repetitive segments below RATIO_FLOOR_BYTES are yielded completely and in order', async () => {
  const { bytes, error } = await decompressMembers([createBlankMembers(40), RANDOM_MEMBERS, createBlankMembers(40)]);
  const segment = Buffer.alloc(40 * MEBIBYTE, '\n');
  expect(error).toBeUndefined();
  expect(bytes.equals(Buffer.concat([segment, RANDOM_BYTES, segment]))).toBe(true);
});

test('a longer repetitive segment is rejected before any of it is yielded', async () => {
  const { bytes, error } = await decompressMembers([createBlankMembers(65)]);
  expect(error).toMatchObject({ code: 'LIMIT_EXCEEDED', message: expect.stringContaining('(MAX_UNPACKED_RATIO)') });
  expect(bytes.length).toBe(0);
});

test('preceding incompressible data does not delay the rejection', async () => {
  const { bytes, error } = await decompressMembers([RANDOM_MEMBERS, RANDOM_MEMBERS, createBlankMembers(100)]);
  expect(error?.message).toContain('(MAX_UNPACKED_RATIO)');
  expect(bytes.length).toBeLessThan(4 * MEBIBYTE);
});

test('a higher MAX_UNPACKED_RATIO accepts the segment', async () => {
  const { bytes, error } = await decompressMembers([createBlankMembers(65)], { MAX_UNPACKED_RATIO: '2000' });
  expect([bytes.length, error]).toEqual([65 * MEBIBYTE, undefined]);
});
