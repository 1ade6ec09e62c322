// Read leases, ancestry and writer tokens, tested directly on the store.
import { afterAll, afterEach, beforeAll, describe, expect, jest, test } from '@jest/globals';
import { pino } from 'pino';
import { readSettings } from '../../src/common/settings.ts';
import { SnapshotRegistry } from '../../src/services/runtime/snapshot-registry.ts';
import { loadCatalogEntry } from '../../src/store/catalog.ts';
import { isAncestorRevision, LEASE_SECONDS } from '../../src/store/change-log.ts';
import { collectGarbage } from '../../src/store/garbage-collection.ts';
import { openDatabase } from '../../src/store/open-database.ts';
import { createDraftCorpus, publishRevision } from '../../src/store/publish.ts';
import { HistoryUpdate } from '../../src/store/save-history.ts';
import { sql } from '../../src/store/sql.ts';
import { Staging } from '../../src/store/staging.ts';
import { useServer } from '../support/use-server.ts';

const server = useServer();
let database;
let corpusCount = 0;

beforeAll(async () => {
  await server.stop();
  database = await openDatabase(readSettings(server.env), pino({ enabled: false }));
  // Leases and token checks apply only to a shared database. PGlite runs the same statements.
  database.engine = 'postgres';
});
afterAll(() => database.close());
afterEach(() => void jest.restoreAllMocks());

/** Publishes a revision that replaces the corpus's only vocabulary row. */
function publishNextRevision(corpus, supersededKilobytes = 1) {
  return database
    .withConnection(async (query) => {
      const staging = new Staging(database, query, corpus.name, corpus);
      await staging.supersede('vocabulary', sql`true`, supersededKilobytes);
      await staging.query(createVocabularyInsert(staging));
      return staging;
    })
    .then(async (staging) => {
      const after = { corpus: { ...corpus, revision: staging.revision }, groupings: [] };
      return (
        await publishRevision(staging, { corpus, groupings: [] }, after, undefined, new HistoryUpdate([], Infinity))
      ).corpus;
    });
}

function createVocabularyInsert({ corpusId, revision }) {
  return sql`INSERT INTO vocabulary (corpus_id, first_id, since, terms) VALUES (${corpusId}, 0, ${revision}, '{}')`;
}

async function createCorpus() {
  const name = `corpus${corpusCount++}`;
  return publishNextRevision({ ...(await createDraftCorpus(database, name, {}, 1)), name });
}

async function listStoredRevisions({ id }) {
  const rows = await database.query(sql`SELECT since FROM vocabulary WHERE corpus_id = ${id} ORDER BY since`);
  return rows.map(({ since }) => since);
}

/** Advances this process's clock, and moves the corpus's lease expiry times back by as much. */
async function advanceTime({ id }, seconds) {
  jest.spyOn(performance, 'now').mockReturnValue(performance.now() + seconds * 1000);
  await database.query(
    sql`UPDATE change SET keep_until = keep_until - make_interval(secs => ${seconds}) WHERE corpus_id = ${id}`,
  );
}

/** Returns the catalog to an earlier revision, as a restore does. */
async function revertTo({ id, revision, revisionId }) {
  await database.query(sql`UPDATE corpus SET revision = ${revision}, revision_id = ${revisionId} WHERE id = ${id}`);
  await database.query(sql`DELETE FROM change WHERE corpus_id = ${id} AND revision > ${revision}`);
  await database.query(sql`DELETE FROM grouping_version WHERE corpus_id = ${id} AND revision > ${revision}`);
  await database.query(sql`DELETE FROM vocabulary WHERE corpus_id = ${id}`);
}

const LARGE_WRITE_KILOBYTES = 1_000_000;

describe('a read lease', () => {
  async function acquireSupersededSnapshot() {
    const first = await createCorpus();
    const registry = new SnapshotRegistry(database);
    const snapshot = (await registry.acquire(first.name))!;
    return { registry, snapshot, latest: await publishNextRevision(first, LARGE_WRITE_KILOBYTES) };
  }

  test('keeps a superseded revision readable for as long as it is renewed', async () => {
    const { registry, snapshot, latest } = await acquireSupersededSnapshot();
    for (let step = 0; step < 9; step++) {
      await advanceTime(latest, LEASE_SECONDS / 3);
      await registry.renewLeases();
      await collectGarbage(database.query, latest, undefined);
      expect(() => registry.assertSnapshotReadable(snapshot)).not.toThrow();
    }
    expect(await listStoredRevisions(latest)).toEqual([1, 2]);
  });

  test('expires in the reader before its rows can be collected', async () => {
    const { registry, snapshot, latest } = await acquireSupersededSnapshot();
    await advanceTime(latest, LEASE_SECONDS - 10);
    expect(() => registry.assertSnapshotReadable(snapshot)).toThrow(
      `The read lease on revision 1 of corpus "${latest.name}" expired`,
    );
  });

  test('cannot be renewed after it has expired', async () => {
    const { registry, snapshot, latest } = await acquireSupersededSnapshot();
    await advanceTime(latest, LEASE_SECONDS + 1);
    await registry.renewLeases();
    expect(() => registry.assertSnapshotReadable(snapshot)).toThrow('expired');
    await collectGarbage(database.query, latest, undefined);
    expect(await listStoredRevisions(latest)).toEqual([2]);
  });

  test('is not renewed once its snapshot is released', async () => {
    const { registry, snapshot, latest } = await acquireSupersededSnapshot();
    registry.release(snapshot);
    for (let step = 0; step < 4; step++) {
      await advanceTime(latest, LEASE_SECONDS / 3);
      await registry.renewLeases();
    }
    await collectGarbage(database.query, latest, undefined);
    expect(await listStoredRevisions(latest)).toEqual([2]);
  });

  test('on the latest revision can be renewed at any time', async () => {
    const corpus = await createCorpus();
    const registry = new SnapshotRegistry(database);
    const snapshot = (await registry.acquire(corpus.name))!;
    await advanceTime(corpus, 10 * LEASE_SECONDS);
    await registry.renewLeases();
    expect(() => registry.assertSnapshotReadable(snapshot)).not.toThrow();
  });
});

describe('ancestry', () => {
  test('is still proven after the rows of a large write have been collected', async () => {
    const first = await createCorpus();
    const second = await publishNextRevision(first, LARGE_WRITE_KILOBYTES);
    const third = await publishNextRevision(second, LARGE_WRITE_KILOBYTES);
    await collectGarbage(database.query, third, Infinity);
    expect(await listStoredRevisions(third)).toEqual([3]);
    for (const ancestor of [first, second, third])
      expect(await isAncestorRevision(database, ancestor, third)).toBe(true);
    expect(await isAncestorRevision(database, first, second)).toBe(true);
    expect(await isAncestorRevision(database, third, second)).toBe(false);
  });

  test('excludes a revision whose number was reused', async () => {
    const first = await createCorpus();
    const registry = new SnapshotRegistry(database);
    const getLineage = async () => (await registry.acquire(first.name))!.lineage;
    const originalLineage = await getLineage();
    const lost = await publishNextRevision(first);
    expect(await getLineage()).toBe(originalLineage);

    await revertTo(first);
    const second = await publishNextRevision(first);
    expect(second.revision).toBe(lost.revision);
    const newLineage = await getLineage();
    expect(newLineage).not.toBe(originalLineage);
    const third = await publishNextRevision(second);
    expect(await getLineage()).toBe(newLineage);
    expect(await isAncestorRevision(database, lost, second)).toBe(false);
    expect(await isAncestorRevision(database, lost, third)).toBe(false);
    expect(await isAncestorRevision(database, first, third)).toBe(true);
    await expect(publishNextRevision(lost)).rejects.toThrow('lost its lock');
  });
});

test('a writer whose token has been replaced can neither stage nor publish', async () => {
  const corpus = await createCorpus();
  const entry = { corpus, groupings: [] };
  const stale = await database.withConnection(async (query) => {
    const writers = [0, 1, 2].map(() => new Staging(database, query, corpus.name, corpus));
    for (const writer of writers) await writer.flush();
    await expect(writers[0].supersede('vocabulary', sql`true`, 1).then(() => writers[0].flush())).rejects.toThrow(
      'lost its lock',
    );
    return writers[1];
  });
  await expect(publishRevision(stale, entry, entry, undefined, new HistoryUpdate([], Infinity))).rejects.toThrow(
    'lost its lock',
  );
  expect(await database.query(sql`SELECT until FROM vocabulary WHERE corpus_id = ${corpus.id}`)).toEqual([
    { until: 2 ** 31 - 1 },
  ]);
});

test('the stored catalog equals the published one after recounts, renames and deletions', async () => {
  let entry = { corpus: await createCorpus(), groupings: [] };
  const createGrouping = (number, count, name = `g${number}`) => ({
    number,
    name,
    createdAt: new Date(0),
    revision: count,
    documentCount: count + 1,
    groupCount: count + 2,
    codeCount: count + 3,
    isMultiLabel: false,
    isFromRun: number === 1,
    source: number === 1 ? { field: 'year', interval: null, width: 10 } : null,
    run:
      number === 1
        ? null
        : {
            algorithm: 'a',
            params: { k: 2 },
            metrics: { loss: 0.5 },
            tags: ['t'],
            notes: null,
            noise: '-1',
            noiseCount: count + 4,
            isEdited: number === 2,
          },
  });
  for (const groupings of [
    [1, 2, 3, 4].map((number) => createGrouping(number, 10)),
    [1, 2, 3, 4].map((number) => createGrouping(number, 20 * number)),
    [createGrouping(1, 5), createGrouping(2, 6, 'g3'), createGrouping(4, 7), createGrouping(5, 8)],
  ]) {
    const staging = new Staging(database, database.query, entry.corpus.name, entry.corpus);
    const after = { corpus: { ...entry.corpus, revision: staging.revision }, groupings };
    entry = await publishRevision(staging, entry, after, undefined, new HistoryUpdate([], Infinity));
    expect(await loadCatalogEntry(database, entry.corpus.id)).toEqual({ corpus: entry.corpus, groupings });
  }
});
