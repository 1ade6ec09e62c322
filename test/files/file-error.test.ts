import { readFileSync } from 'node:fs';
import { expect, test } from '@jest/globals';
import { toFileError } from '../../src/files/file-error.ts';

test('a failed system call is bad input', async () => {
  const error = await Promise.try(() => readFileSync('no-such-file')).catch((cause) =>
    toFileError('Cannot read', cause),
  );
  expect(error).toMatchObject({ code: 'BAD_USER_INPUT', message: 'Cannot read: no such file or directory.' });
});

test('a programming error is returned unchanged', () => {
  const error = new TypeError('undefined is not a function');
  expect(toFileError('Cannot read', error)).toBe(error);
});
