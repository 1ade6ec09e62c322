// Two servers on one PostgreSQL database and one cache directory. It needs TEST_DATABASE_URL.
import { dirname } from 'node:path';
import { describe, expect, test } from '@jest/globals';
import { startStagedUpload } from '../../faults/support.ts';
import { generateDocuments, uploadDocuments, waitUntil } from '../../http/support.ts';
import { startServer } from '../../support/server.ts';
import { DUCKDB, expectTermCounts, listCopyFiles, listCopyMessages } from './support.ts';

(process.env.TEST_DATABASE_URL ? describe : describe.skip)('two servers', () => {
  test("each has its own copy, and follows the other's writes without a rebuild", async () => {
    await using first = await startServer({ env: DUCKDB });
    const { DATABASE_URL, CACHE_DIR } = first.env;
    await using second = await startServer({ env: { ...DUCKDB, DATABASE_URL, CACHE_DIR } });
    const servers = [first, second];
    let documents = generateDocuments(9000, 6);
    await uploadDocuments(first, 'c', documents);
    for (const server of servers) await expectTermCounts(server, 'c', documents);
    expect(new Set(listCopyFiles(first).map(dirname)).size).toBe(2);

    for (let round = 0; round < 4; round++) {
      const writer = servers[round % 2];
      const replaced = documents.filter((_, index) => index % 1000 === round);
      for (const document of replaced)
        Object.assign(document, { text: `new${round} w1`, labels: { label: `d${round}` } });
      const added = generateDocuments(50, 4, 10_000 + 50 * round);
      const deleted = documents.filter((_, index) => index % 2000 === 500);
      documents = [...documents.filter((document) => !deleted.includes(document)), ...added];
      await uploadDocuments(writer, 'c', [...replaced, ...added], '?onDuplicate=replace');
      await writer.graphql('mutation ($keys: [ID!]!) { deleteDocuments(corpus: "c", keys: $keys) { deleted } }', {
        keys: deleted.map(({ key }) => key),
      });
      // After round 1, the next writer's copy is behind when its write begins.
      if (round !== 1) await Promise.all(servers.map((server) => expectTermCounts(server, 'c', documents)));
    }

    const upload = await startStagedUpload(first, 'c');
    for (const server of servers) await expectTermCounts(server, 'c', documents);
    upload.request.destroy();
    expect(servers.map(listCopyMessages)).toEqual([[], ['rebuilding the DuckDB copy', 'rebuilt the DuckDB copy']]);

    await second.stop();
    await first.graphql('mutation { deleteCorpus(name: "c") }');
    await waitUntil(() => expect(listCopyFiles(first, '*')).toEqual([]));
  });
});
