import { spawnSync } from 'node:child_process';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from '@jest/globals';
import { loadEnvFile } from '../../src/common/env-file.ts';
import { BIN } from '../support/server.ts';
import { createTemporaryDirectory } from '../support/temporary-directory.ts';

function loadContent(content, env = {}) {
  using directory = createTemporaryDirectory();
  writeFileSync(join(directory.path, '.env'), content);
  loadEnvFile(join(directory.path, '.env'), env);
  return env;
}

const TEXT = '\ufeffWRITE_TOKEN=sécret\r\nPORT=1\r\n';

test.each([
  ['UTF-8', Buffer.from(TEXT)],
  ['UTF-16LE', Buffer.from(TEXT, 'utf16le')],
  ['UTF-16BE', Buffer.from(TEXT, 'utf16le').swap16()],
])('decodes %s with a byte-order mark', (_, bytes) => {
  expect(loadContent(bytes)).toEqual({ WRITE_TOKEN: 'sécret', PORT: '1' });
});

test('rejects UTF-16 without a byte-order mark', () => {
  expect(() => loadContent(Buffer.from(TEXT.slice(1), 'utf16le'))).toThrow('Save it as UTF-8');
});

test.each([
  'WRITE_TOKEN=#secret',
  'WRITE_TOKEN=ab#cd',
  'WRITE_TOKEN=a#',
  'PORT=1\n  export READ_TOKEN = #secret',
  'CORPUSCOPE_TOKEN=a b#c',
  'DATABASE_URL=postgresql://user:pass#word@localhost/db',
])('rejects the unquoted # in %j', (content) => {
  expect(() => loadContent(content)).toThrow(/The value of (\w+_TOKEN|DATABASE_URL) .* unquoted "#"/);
});

test.each([
  ['WRITE_TOKEN="ab#cd"', { WRITE_TOKEN: 'ab#cd' }],
  ["WRITE_TOKEN='#secret' # comment", { WRITE_TOKEN: '#secret' }],
  ['WRITE_TOKEN=abcd # comment #2', { WRITE_TOKEN: 'abcd' }],
  ['READ_TOKEN=\n# comment\nPORT=1', { READ_TOKEN: '', PORT: '1' }],
  ['# WRITE_TOKEN=ab#cd', {}],
])('accepts %j', (content, expected) => {
  expect(loadContent(content)).toEqual(expected);
});

test('keeps variables that are already set', () => {
  expect(loadContent('PORT=1\nHOST=localhost', { PORT: '2' })).toEqual({ PORT: '2', HOST: 'localhost' });
});

test.each([
  ['\ufeffLOG_LEVEL=verbose', /^error: LOG_LEVEL must be one of/m],
  ['WRITE_TOKEN=ab#cd', /^error: The value of WRITE_TOKEN in \.env/],
])('the server reads .env in its working directory, and exits on %j', (content, expected) => {
  using directory = createTemporaryDirectory();
  writeFileSync(join(directory.path, '.env'), content);
  const options = { cwd: directory.path, env: { PORT: '0' }, encoding: 'utf8', timeout: 60_000 } as const;
  expect(spawnSync(process.execPath, [BIN, 'serve'], options)).toMatchObject({
    status: 1,
    stderr: expect.stringMatching(expected),
  });
});
