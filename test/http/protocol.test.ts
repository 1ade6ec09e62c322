import { expect, test } from '@jest/globals';
import { auditServer } from 'graphql-http';
import { useServer } from '../support/use-server.ts';
import { waitUntil, JSON_TYPE, readLog, getPrometheusMetric, sendRequest, uploadDocuments } from './support.ts';

const server = useServer({ env: { LOG_LEVEL: 'debug' } });

test("graphql-http's audits pass", async () => {
  // Apollo's CSRF prevention requires a non-simple header on GET requests.
  const fetchFn = (url, init) =>
    fetch(url, { ...init, headers: { ...init?.headers, 'apollo-require-preflight': 'true' } });
  const results = await auditServer({ url: `${server.url}/graphql`, fetchFn });
  expect(results.length).toBeGreaterThan(50);
  expect(results.filter(({ status }) => status !== 'ok')).toEqual([]);
});

test('each request is logged with its id and duration, and without its content', async () => {
  await uploadDocuments(server, 'c', [
    { key: 'confidential', text: 'confidential', labels: { label: 'confidential' } },
  ]);
  await sendRequest(server, 'POST', '/corpora/c/documents', '{"text": confidential}');
  await sendRequest(
    server,
    'GET',
    '/graphql?query={corpus(name:"c"){term(text:"confidential"){text}}}',
    undefined,
    JSON_TYPE,
  );
  await server.request(
    'mutation { addDocuments(corpus: "c", documents: { key: "confidential", text: "" }) { added } }',
  );
  await server.request('{ confidential }');
  const { headers } = await sendRequest(server, 'GET', '/healthz');
  await sendRequest(server, 'GET', '/nowhere', undefined, { 'x-request-id': 'from-a-proxy' });

  const commonFields = {
    level: 'info',
    time: expect.any(String),
    msg: 'request',
    method: 'GET',
    ms: expect.any(Number),
  };
  await waitUntil(() =>
    expect(readLog(server).slice(-2)).toEqual([
      { ...commonFields, id: headers['x-request-id'], path: '/healthz', status: 200 },
      { ...commonFields, id: 'from-a-proxy', path: '/nowhere', status: 404 },
    ]),
  );
  expect(server.log).not.toContain('confidential');
});

test('/metrics counts requests by route, not by corpus', async () => {
  await uploadDocuments(server, 'first', [{ text: 'a' }]);
  const series = 'corpuscope_request_duration_seconds_count{route="/corpora/:name/documents",status="200"}';
  const before = await getPrometheusMetric(server, RegExp.escape(series));
  await uploadDocuments(server, 'second', [{ text: 'a' }]);
  expect(await getPrometheusMetric(server, RegExp.escape(series))).toBe(before + 1);
  expect(await getPrometheusMetric(server, 'corpuscope_requests_in_flight')).toBe(1);
  expect(await getPrometheusMetric(server, 'process_resident_memory_bytes')).toBeGreaterThan(1e7);
});
