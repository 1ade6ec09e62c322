// Term statistics in OpenSearch's fastest form: one shard, which also makes them exact, merged to one segment, with
// terms held in memory as fielddata, which ranks faster than keywords do. The request cache is off, so that every
// request is computed.
import type { OpenSearch } from './opensearch.ts';

export interface IndexedDocument {
  terms: string[];
  label: number;
  /** Its cluster in each run. */
  clusters: number[];
}

/** Terms with their scores, best first. */
export type Ranking = [text: string, score: number][];

interface Buckets<Bucket> {
  buckets: ({ key: string; doc_count: number } & Bucket)[];
}
type TopTerms = { top: Buckets<{ score: number }> };

const BATCH_SIZE = 1000;
const MAX_GROUPS = 10_000;

export async function indexDocuments(peer: OpenSearch, documents: IndexedDocument[]): Promise<void> {
  const terms = { type: 'text', analyzer: 'whitespace', index_options: 'docs', norms: false, fielddata: true };
  await peer.request('PUT', '/corpus', {
    settings: { number_of_shards: 1, number_of_replicas: 0, refresh_interval: -1, 'requests.cache.enable': false },
    mappings: { properties: { terms }, dynamic_templates: [{ groups: { match: '*', mapping: { type: 'keyword' } } }] },
  });
  for (let start = 0; start < documents.length; start += BATCH_SIZE) {
    const lines = documents
      .slice(start, start + BATCH_SIZE)
      .flatMap(({ clusters, ...fields }) => [
        { index: {} },
        { ...fields, ...Object.fromEntries(clusters.map((cluster, run) => [getRunField(run), cluster])) },
      ]);
    const { errors } = await peer.request<{ errors: boolean }>('POST', '/corpus/_bulk', lines);
    if (errors) throw new Error('OpenSearch rejected a document.');
  }
  await peer.request('POST', '/corpus/_flush');
  await peer.request('POST', '/corpus/_forcemerge?max_num_segments=1');
  await peer.request('POST', '/corpus/_refresh');
}

export function getRunField(run: number): string {
  return `run${run}`;
}

/** Every group's top terms by χ², from one nested aggregation. */
export async function rankNested(peer: OpenSearch, field: string, size: number): Promise<Record<string, Ranking>> {
  const aggs = { groups: { terms: { field, size: MAX_GROUPS }, aggs: buildTopTermsAggregation(size) } };
  const [{ groups }] = await aggregate<{ groups: Buckets<TopTerms> }>(peer, [{ aggs }]);
  return Object.fromEntries(groups.buckets.map((group) => [group.key, toRanking(group)]));
}

/** The same from a search for each of the groups, which can use every core. */
export async function rankEach(
  peer: OpenSearch,
  field: string,
  groups: number[],
  size: number,
): Promise<Record<string, Ranking>> {
  const searches = groups.map((group) => ({
    query: { term: { [field]: group } },
    aggs: buildTopTermsAggregation(size),
  }));
  const outputs = await aggregate<TopTerms>(peer, searches);
  return Object.fromEntries(groups.map((group, i) => [group, toRanking(outputs[i])]));
}

/** For each term, its documents in each label that has any. */
export async function countByLabel(peer: OpenSearch, texts: string[]): Promise<Record<string, number>[]> {
  const aggs = { labels: { terms: { field: 'label', size: MAX_GROUPS } } };
  const searches = texts.map((text) => ({ query: { term: { terms: text } }, aggs }));
  const outputs = await aggregate<{ labels: Buckets<object> }>(peer, searches);
  return outputs.map(({ labels }) =>
    Object.fromEntries(labels.buckets.map((bucket) => [bucket.key, bucket.doc_count])),
  );
}

function buildTopTermsAggregation(size: number): object {
  const chi_square = { include_negatives: false, background_is_superset: true };
  return { top: { significant_terms: { field: 'terms', size, min_doc_count: 1, chi_square } } };
}

function toRanking({ top }: TopTerms): Ranking {
  return top.buckets.map(({ key, score }) => [key, score]);
}

async function aggregate<Output>(peer: OpenSearch, searches: object[]): Promise<Output[]> {
  const lines = searches.flatMap((search) => [{}, { size: 0, track_total_hits: false, ...search }]);
  type Response = { aggregations: Output; error?: object };
  const { responses } = await peer.request<{ responses: Response[] }>('POST', '/corpus/_msearch', lines);
  return responses.map(({ aggregations, error }) => {
    if (error) throw new Error(`OpenSearch rejected a search: ${JSON.stringify(error)}`);
    return aggregations;
  });
}
