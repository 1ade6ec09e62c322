// Types and helpers for clients of the GraphQL API: the command line and the report.
import { UserError } from './errors.ts';

/** The text of a GraphQL operation. `types` exists only at compile time, and links the variables to the result. */
export type Operation<Data, Variables> = string & { readonly types?: (variables: Variables) => Data };

export interface GraphqlClient {
  /** Returns the data of the response, or throws its first error. */
  graphql<Data, Variables>(operation: Operation<Data, Variables>, variables: NoInfer<Variables>): Promise<Data>;
}

interface Connection<Node> {
  nodes: Node[];
  pageInfo: { hasNextPage: boolean; endCursor: string | null };
}

/** The default of `Corpus.duplicates(threshold:)`. */
export const DEFAULT_DUPLICATE_THRESHOLD = 0.9;

const MAX_PAGE_SIZE = 5000;
const MAX_ITEMS_PER_PAGE = 100_000;

/** Returns a page size that keeps the estimated cost of a request for a list of lists within the default limit. */
export function getPageSize(itemsPerNode: number): number {
  return Math.min(MAX_PAGE_SIZE, Math.ceil(MAX_ITEMS_PER_PAGE / itemsPerNode));
}

/** `list` may come from a user's JSON, in which GraphQL also accepts a single item in place of a list. */
export function appendItems<Item>(list: Item[] | null | undefined, items: Item | Item[]): Item[] {
  return ([] as Item[]).concat(list ?? [], items);
}

/** Unwraps a nullable field whose corpus and grouping existed when the command started. */
export function requireResult<Result>(result: Result | null | undefined): Result {
  if (result != null) return result;
  throw new UserError('CONFLICT', 'The corpus or grouping was deleted or renamed while the command was running.');
}

/** Returns the first `maxCount` nodes of a connection, requesting at most `pageSize` at a time. */
export async function collectPages<Node>(
  maxCount: number,
  pageSize: number,
  fetchPage: (paging: { first: number; after: string | null }) => Promise<Connection<Node>>,
): Promise<Node[]> {
  const collected: Node[] = [];
  for (let after: string | null = null; ;) {
    const first = Math.min(pageSize, maxCount - collected.length);
    const { nodes, pageInfo }: Connection<Node> = await fetchPage({ first, after });
    collected.push(...nodes);
    if (!pageInfo.hasNextPage || collected.length >= maxCount) return collected;
    after = pageInfo.endCursor;
  }
}
