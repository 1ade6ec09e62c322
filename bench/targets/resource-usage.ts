import { rankNested } from '../peers/opensearch-terms.ts';
import { type Measurement, measureTime } from '../support/measure.ts';
import { getResidentBytes } from '../support/processes.ts';
import { importCorpus, openServer } from '../support/server.ts';
import { rankLabels } from './group-terms.ts';
import type { Job } from './job.ts';
import { type Fixture, TEXTS } from './fixture.ts';

/** On a server of its own, which contains only the corpus, as OpenSearch does. Memory is read after the restarts. */
export async function* createResourceUsageJobs(fixture: Fixture): AsyncGenerator<Job> {
  const openSearch = await fixture.getOpenSearch();
  await using server = await openServer({ database: 'embedded' });
  using _ = fixture.watch(server);
  await importCorpus(server, TEXTS, fixture.corpus);
  yield {
    title: 'From a restart to ready',
    measure: () => measureRestart(server),
    peers: [{ name: 'OpenSearch', target: 10, measure: () => measureRestart(openSearch) }],
  };
  yield {
    title: "Resident memory while serving every group's top terms",
    unit: 'bytes',
    measure: (round) => measureMemoryAfter(server.pid, rankLabels(server, fixture.corpus, 20 + round)),
    peers: [
      {
        name: 'OpenSearch',
        target: 2.5,
        measure: (round) => measureMemoryAfter(openSearch.pid!, rankNested(openSearch, 'label', 20 + round)),
      },
    ],
  };
}

async function measureRestart(side: { stop(): Promise<unknown>; start(): Promise<unknown> }): Promise<Measurement> {
  await side.stop();
  return measureTime(() => side.start());
}

async function measureMemoryAfter(pid: number, request: Promise<unknown>): Promise<Measurement> {
  const output = await request;
  return { value: getResidentBytes(pid), output };
}
