// The Python client's tests cover what these routes store. These cover what that client never sends.
import { expect, test } from '@jest/globals';
import { useServer } from '../support/use-server.ts';
import { sendRequest, toJsonLines } from './support.ts';

const [READ_TOKEN, WRITE_TOKEN] = ['read-token-for-tables', 'write-token-for-tables'];
const server = useServer({ env: { READ_TOKEN, WRITE_TOKEN, MAX_UNPACKED_BYTES: '10000' } });
const HEADER = { corpus: {} };

const post = (path: string, body: string, token = WRITE_TOKEN) =>
  sendRequest(server, 'POST', `/corpora/${path}`, body, { authorization: `Bearer ${token}` });

test.each(['documents', 'grouping', 'index'])(
  'table/%s needs the write token and takes no parameter',
  async (route) => {
    const body = toJsonLines([HEADER, { text: 'a' }]);
    expect((await post(`guarded/table/${route}`, body, READ_TOKEN)).code).toBe('FORBIDDEN');
    expect((await post(`guarded/table/${route}?dryRun=true`, body)).message).toContain('Unknown query parameter');
  },
);

test.each([
  ['no header', '', 'BAD_USER_INPUT', /Expected a header/, undefined],
  ['an unknown option', toJsonLines([{ ...HEADER, dryRun: true }, { text: 'a' }]), 'BAD_USER_INPUT', /dryRun/, 1],
  ['invalid JSON', `${toJsonLines([HEADER, { text: 'a' }])}{"text"`, 'BAD_USER_INPUT', /not valid JSON/, 3],
  ['an invalid cell', toJsonLines([HEADER, { text: 'a' }, { text: [] }]), 'BAD_USER_INPUT', /expected a text/, 3],
  ['too many bytes', toJsonLines([HEADER, { text: 'a'.repeat(10_000) }]), 'LIMIT_EXCEEDED', /MAX_UNPACKED/, undefined],
])('a table with %s is rejected, and creates no corpus', async (_, body, code, message, line) => {
  const { json } = await post('rejected/table/documents', body);
  expect(json.errors[0].message).toMatch(message);
  expect(json.errors[0].extensions).toEqual({ code, line });
  expect((await post('rejected/table/index', '')).code).toBe('NOT_FOUND');
});

test('a table is read by the rules of an import', async () => {
  const rows = [
    { Text: 'a', __index_level_0__: 5 },
    { Text: 'b', __index_level_0__: 2 },
  ];
  expect((await post('stored/table/documents', toJsonLines([HEADER, ...rows]))).json).toMatchObject({ added: 2 });
  const compareIndex = async (values: string[]) => (await post('stored/table/index', toJsonLines([{ values }]))).json;
  expect(await compareIndex(['5', '2'])).toMatchObject({ isKeyList: true });
  expect(await compareIndex(['2', '5'])).toMatchObject({ isKeyList: false, mismatch: { rowIndex: 0, key: '5' } });

  const header = { grouping: { kind: 'labels', name: 'topic' }, hasKeys: false };
  const { json } = await post('stored/table/grouping', toJsonLines([header, { value: 'x ' }, { value: 'x' }]));
  expect(json.groupings).toMatchObject([{ documentCount: 2, groupCount: 1 }]);
});
