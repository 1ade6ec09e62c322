// The terms that mark a group. Each round requests one term more than the last, on both sides.
import { rankEach, rankNested, type Ranking, getRunField } from '../peers/opensearch-terms.ts';
import { JVM_WARM_UP_SECONDS, type OpenSearch } from '../peers/opensearch.ts';
import type { Corpus } from '../support/corpus.ts';
import { createRange, measureTime } from '../support/measure.ts';
import { queryCorpus, type Server, storeGroupings } from '../support/server.ts';
import type { Job, Peer } from './job.ts';
import { areRankingsEqual } from './equality.ts';
import { type Fixture, TEXTS } from './fixture.ts';

/** By the group's number. */
type Rankings = Record<string, Ranking>;
type Group = { name: string; terms: { nodes: { term: { text: string }; chi2: number }[] } };

const SIZE = 20;
const TERMS = 'terms(orderBy: { metric: CHI2 }, first: $size) { nodes { term { text } chi2 } }';

export async function* createClusterTermJobs(fixture: Fixture): AsyncGenerator<Job<Rankings>> {
  const { server, runs } = fixture;
  const [python, openSearch] = [await fixture.getMatrixPython(), await fixture.getOpenSearch()];
  let stored = 0;
  const groupings = runs.map((run, i) => ({ field: getRunField(i), groupCount: new Set(run).size }));
  yield {
    title: 'Top 20 terms of each cluster of a run, new counts',
    warmUpSeconds: JVM_WARM_UP_SECONDS,
    async prepare(round) {
      const groups = runs[round % runs.length];
      await storeGroupings(server, TEXTS, [{ kind: 'run', name: `new-${++stored}`, groups }]);
      await python.call('cluster_terms.load_run', [...groups]);
    },
    measure: (round) => measureTime(() => rankGroups(server, `new-${stored}`, Number, SIZE + round)),
    peers: [
      ...createOpenSearchPeers(openSearch, { nested: 8, multiSearch: 3 }, groupings),
      {
        name: 'SciPy, storing nothing',
        measure: (round) => python.call('cluster_terms.rank_scipy_terms', SIZE + round),
      },
    ],
    isEqual: areRankingsEqual,
  };
}

export async function* createGroupTermJobs(fixture: Fixture): AsyncGenerator<Job<Rankings>> {
  const { server, corpus } = fixture;
  const openSearch = await fixture.getOpenSearch();
  // Cache the counts of every group, not only of those that the warm-up requests.
  await rankLabels(server, corpus, 1);
  const getLabel = (round: number): number => round % corpus.labelNames.length;
  async function rankGroup(round: number): Promise<Rankings> {
    const name = corpus.labelNames[getLabel(round)];
    const fields = `labelScheme { group(name: $name) { ${TERMS} } }`;
    const { labelScheme } = await queryCorpus<{ labelScheme: { group: Group } }>(server, TEXTS, fields, {
      name,
      size: SIZE + round,
    });
    return { [getLabel(round)]: toRanking(labelScheme.group) };
  }
  yield {
    title: 'Top 20 terms of one group, cached counts',
    warmUpSeconds: JVM_WARM_UP_SECONDS,
    measure: (round) => measureTime(() => rankGroup(round)),
    peers: [
      {
        name: 'OpenSearch',
        target: 5,
        measure: (round) => measureTime(() => rankEach(openSearch, 'label', [getLabel(round)], SIZE + round)),
      },
    ],
    isEqual: areRankingsEqual,
  };
}

export async function* createAllGroupTermJobs(fixture: Fixture): AsyncGenerator<Job<Rankings>> {
  const { server, corpus } = fixture;
  const openSearch = await fixture.getOpenSearch();
  yield {
    title: 'Top 20 terms of every group in one request, cached counts',
    warmUpSeconds: JVM_WARM_UP_SECONDS,
    measure: (round) => measureTime(() => rankLabels(server, corpus, SIZE + round)),
    peers: createOpenSearchPeers(openSearch, { nested: 10, multiSearch: 10 }, [
      { field: 'label', groupCount: corpus.labelNames.length },
    ]),
    isEqual: areRankingsEqual,
  };
}

export function rankLabels(server: Server, { scheme, labelNames }: Corpus, size: number): Promise<Rankings> {
  return rankGroups(server, scheme, (name) => labelNames.indexOf(name), size);
}

/** OpenSearch has two ways to rank for every group in one request. */
function createOpenSearchPeers(
  openSearch: OpenSearch,
  targets: { nested: number; multiSearch: number },
  groupings: { field: string; groupCount: number }[],
): Peer<Rankings>[] {
  const getGrouping = (round: number): (typeof groupings)[number] => groupings[round % groupings.length];
  return [
    {
      name: 'OpenSearch, nested',
      target: targets.nested,
      measure: (round) => measureTime(() => rankNested(openSearch, getGrouping(round).field, SIZE + round)),
    },
    {
      name: 'OpenSearch, `_msearch`',
      target: targets.multiSearch,
      measure: (round) =>
        measureTime(() =>
          rankEach(openSearch, getGrouping(round).field, createRange(getGrouping(round).groupCount), SIZE + round),
        ),
    },
  ];
}

async function rankGroups(
  server: Server,
  name: string,
  getGroupNumber: (group: string) => number,
  size: number,
): Promise<Rankings> {
  const fields = `grouping(name: $name) { groups(first: 1000) { nodes { name ${TERMS} } } }`;
  const { grouping } = await queryCorpus<{ grouping: { groups: { nodes: Group[] } } }>(server, TEXTS, fields, {
    name,
    size,
  });
  return Object.fromEntries(grouping.groups.nodes.map((group) => [getGroupNumber(group.name), toRanking(group)]));
}

function toRanking({ terms }: Group): Ranking {
  return terms.nodes.map(({ term, chi2 }) => [term.text, chi2]);
}
