import { once } from 'node:events';
import { createServer } from 'node:http';
import { afterEach, expect, test } from '@jest/globals';
import { Client } from '../../src/cli/client.ts';
import { readExportLines } from '../../src/cli/export-stream.ts';

let server;

async function createMockClient(handler) {
  server = createServer(handler).listen(0, '127.0.0.1');
  await once(server, 'listening');
  return new Client(`http://127.0.0.1:${server.address().port}/graphql`);
}

afterEach(() => {
  server.closeAllConnections();
  server.close();
});

test('an early error response ends an infinite upload, which respects backpressure', async () => {
  const client = await createMockClient((_, response) => {
    const errors = [{ message: 'No.', extensions: { code: 'CONFLICT', line: 7 } }];
    setTimeout(() => response.writeHead(409).end(JSON.stringify({ errors })), 200);
  });
  let mebibytes = 0;
  function* generateInfiniteBody() {
    for (; ; mebibytes++) yield Buffer.alloc(2 ** 20);
  }
  await expect(client.upload('POST', '/x', generateInfiniteBody())).rejects.toMatchObject({
    message: 'No.',
    code: 'CONFLICT',
    line: 7,
  });
  expect(mebibytes).toBeLessThan(100);
});

test('a failing source aborts the upload', async () => {
  const requestReceived = Promise.withResolvers();
  const client = await createMockClient((request) => requestReceived.resolve(request.resume()));
  async function* generateFailingBody() {
    yield 'a\n';
    await requestReceived.promise;
    throw new Error('bad row');
  }
  const upload = client.upload('POST', '/x', generateFailingBody());
  const requestEnd = requestReceived.promise.then((request) => once(request, 'end'));
  await Promise.all([expect(upload).rejects.toThrow('bad row'), expect(requestEnd).rejects.toThrow('aborted')]);
});

test.each([
  ['ends early', (response) => response.end('{"format":"corpuscope"}\n{"key":"a"}\n'), 'export is truncated'],
  ['loses its connection', (response) => response.write('{"format"', () => response.destroy()), 'connection to'],
])('an export that %s is an error', async (_, respond, message) => {
  const client = await createMockClient((_, response) => respond(response));
  await expect(Array.fromAsync(readExportLines(client, 'a'))).rejects.toThrow(message);
});

test('a response from another kind of server is reported with its status', async () => {
  const client = await createMockClient((_, response) => response.writeHead(404).end('<html>'));
  await expect(client.graphql('{ a }')).rejects.toThrow(/Expected a Corpuscope server at http:.*404 Not Found/);
  expect(() => new Client('localhost:4000')).toThrow('Expected --url to be a URL');
});
