// Each command as its own process, start-up included, against the running server.
import { writeFile } from 'node:fs/promises';
import { stringify } from 'csv-stringify/sync';
import { waitUntilIdle } from '../support/processes.ts';
import { createTemporaryPath } from '../support/temporary-files.ts';
import { importCorpus, runCli } from '../support/server.ts';
import {
  type Case,
  buildCorpusQuery,
  LABELS_WITH_GAPS,
  NAME,
  PERCENT,
  storeNewGrouping,
  generateRun,
  type Fixture,
} from './fixture.ts';

let copyCount = 0;

export function createCommandCases(fixture: Fixture): Case[] {
  const { server, corpus } = fixture;
  const runCommand = (args: string[]): Promise<string> => runCli(server, ...args, '--url', server.url);
  const exportTo = (path: string): string[] => ['export', NAME, '--out', path];
  async function writeColumn(name: string): Promise<string> {
    const { groups } = await generateRun(fixture);
    const path = createTemporaryPath('groups.csv');
    await writeFile(path, stringify([['id', name], ...corpus.keys.map((key, i) => [key, groups[i]])]));
    return path;
  }
  /** Stores a new scheme, and returns the arguments that merge two of its labels. */
  async function copyAndMerge(copy: string): Promise<string[]> {
    await runCommand(['copy', NAME, PERCENT, copy]);
    return ['merge', NAME, copy, '1', '--into', '0'];
  }

  /** Each does its untimed set-up and returns its arguments. `copy` is a new name each time. */
  const commands: Record<string, (copy: string) => string[] | Promise<string[]>> = {
    '--help': () => ['--help'],
    list: () => ['list'],
    query: () => ['query', buildCorpusQuery('documentCount')],
    terms: () => ['terms', NAME],
    term: () => ['term', NAME, fixture.term, '--exact'],
    duplicates: () => ['duplicates', NAME, '--format', 'csv'],
    'terms --deduplicate': () => ['terms', NAME, '--deduplicate'],
    leaderboard: () => ['leaderboard', NAME, '--multi-label', 'EXCLUDE'],
    mislabels: () => ['mislabels', NAME, '--run', fixture.run, '--multi-label', 'EXCLUDE'],
    'mislabels with no run': () => ['mislabels', NAME, '--against', LABELS_WITH_GAPS],
    runs: () => ['runs', NAME],
    clusters: () => ['clusters', NAME, '--run', fixture.run],
    'clusters --where': () => ['clusters', NAME, '--run', fixture.run, '--where', `${PERCENT}=0`],
    match: () => ['match', NAME, fixture.run, '--against', LABELS_WITH_GAPS],
    trends: () => ['trends', NAME, '--by', fixture.run, '--where', `${PERCENT}=0`],
    history: () => ['history', NAME, fixture.run],
    'history --changes': () => ['history', NAME, fixture.run, '--changes', '--first', '1000'],
    copy: (copy) => ['copy', NAME, PERCENT, copy],
    merge: copyAndMerge,
    async revert(copy) {
      await runCommand(await copyAndMerge(copy));
      return ['revert', NAME, copy];
    },
    compare: () => ['compare', NAME, fixture.run, '--against', corpus.scheme, '--multi-label', 'EXCLUDE'],
    predict: () => ['predict', NAME, '--by', LABELS_WITH_GAPS],
    'derive-labels': (copy) => ['derive-labels', NAME, copy, '--field', PERCENT, '--width', '10'],
    async 'import-titles'(copy) {
      const path = createTemporaryPath('titles.csv');
      await writeFile(
        path,
        stringify([
          ['cluster', 'title'],
          ['0', copy],
        ]),
      );
      return ['import-titles', NAME, path, '--run', fixture.run];
    },
    async 'delete-run'(copy) {
      await storeNewGrouping(fixture, 'run', copy);
      return ['delete-run', NAME, copy];
    },
    report: () => ['report', NAME, '--multi-label', 'EXCLUDE', '--out', createTemporaryPath('report.html')],
    documents: () => ['documents', NAME],
    'documents --tokens': () => ['documents', NAME, '--tokens', '--format', 'jsonl'],
    export: () => exportTo(createTemporaryPath('export.jsonl.gz')),
    async restore(copy) {
      const path = createTemporaryPath('export.jsonl.gz');
      await runCommand(exportTo(path));
      return ['restore', path, '--as', copy];
    },
    import: (copy) => ['import', copy, corpus.path],
    'import-labels': async (copy) => ['import-labels', NAME, await writeColumn(copy), '--label', copy],
    'import-runs': async (copy) => ['import-runs', NAME, await writeColumn(copy)],
    async delete(copy) {
      await importCorpus(server, copy, corpus);
      return ['delete', copy];
    },
  };

  const serverCases = Object.entries(commands).map(([name, setUpCase]): Case => ({
    name: `corpuscope ${name}`,
    async prepare() {
      const args = await setUpCase(`copy${++copyCount}`);
      await waitUntilIdle(server.pid);
      return () => runCommand(args);
    },
  }));
  const withoutServer: Case = {
    name: 'corpuscope terms, with no server running',
    async prepare(isFirst) {
      if (isFirst) await server.stop();
      return () => runCli(server, 'terms', NAME);
    },
    stopsServer: true,
    cleanUp: () => server.start(),
  };
  return [...serverCases, withoutServer];
}
