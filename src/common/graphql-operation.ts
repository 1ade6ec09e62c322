// Types and helpers for clients of the GraphQL API: the command line and the report.

/** The text of a GraphQL operation. `types` exists only at compile time, and links the variables to the result. */
export type Operation<Data, Variables> = string & { readonly types?: (variables: Variables) => Data };

interface Connection<Node> {
  nodes: Node[];
  pageInfo: { hasNextPage: boolean; endCursor: string | null };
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
