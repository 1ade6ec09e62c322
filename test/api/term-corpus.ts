/**
 * Stores documents given as `[text, ...labels]`, with keys 0, 1, 2, ….
 * Returns a function that queries that corpus.
 */
export async function addCorpus(server, name: string, rows: string[][], analyzer = {}) {
  const lines = [
    { corpus: { analyzer } },
    ...rows.map(([text, ...names]) => ({ text, labels: names.length > 0 ? [{ names }] : [] })),
  ];
  const response = await fetch(`${server.url}/corpora/${encodeURIComponent(name)}/documents`, {
    method: 'POST',
    headers: { 'content-type': 'application/x-ndjson' },
    body: lines.map((line) => JSON.stringify(line)).join('\n'),
  });
  if (!response.ok) throw new Error(await response.text());
  return async (fields: string) =>
    (await server.graphql(`{ corpus(name: ${JSON.stringify(name)}) { ${fields} } }`)).corpus;
}
