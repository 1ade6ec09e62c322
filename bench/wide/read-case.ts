import { waitUntilIdle } from '../support/processes.ts';
import { runMutation } from '../support/server.ts';
import { type Case, NAME, storeNewGrouping, type Fixture } from './fixture.ts';

const FRESH_GROUPINGS = [
  { kind: 'run', name: 'fresh-run', remove: 'deleteRun' },
  { kind: 'labels', name: 'fresh-labels', remove: 'deleteLabelScheme' },
] as const;

/** A query that names one of these gets a new grouping for its first run, so no count is cached. */
export const [FRESH_RUN, FRESH_LABELS] = FRESH_GROUPINGS.map(({ name }) => `"${name}"`);

export function createReadCase(fixture: Fixture, name: string, query: string): Case {
  const { server } = fixture;
  const usedGroupings = FRESH_GROUPINGS.filter((fresh) => query.includes(`"${fresh.name}"`));
  return {
    name,
    query,
    async prepare(isFirst) {
      for (const { kind, name } of isFirst ? usedGroupings : []) {
        await storeNewGrouping(fixture, kind, name);
        await waitUntilIdle(server.pid);
      }
      return () => server.graphql(query);
    },
    async cleanUp() {
      for (const { name, remove } of usedGroupings) await runMutation(server, remove, { corpus: NAME, name });
    },
  };
}
