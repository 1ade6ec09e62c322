import { buildDocument } from '../model/client.ts';
import type { TestServer } from '../support/server.ts';
import { createCorpus } from './writing-support.ts';

/** Creates a corpus at revision 2 with the keys a, b, c and so on, and one of `labels` for each in the scheme `label`. */
export async function createLabelledCorpus(server: TestServer, labels: string[]) {
  const keys = labels.map((_, index) => String.fromCharCode(97 + index));
  const corpus = await createCorpus(
    server,
    keys.map((key, index) => buildDocument(key, `text ${key}`, labels[index])),
  );
  const readGrouping = async (name: string, selection: string) =>
    (await corpus.read(`grouping(name: "${name}") { ${selection} }`)).grouping;
  return {
    ...corpus,
    readGrouping,
    setLabels: (labelsByKey: Record<string, string | string[]>, baseRevision?: number) =>
      corpus.write('setLabels', {
        scheme: 'label',
        keys: Object.keys(labelsByKey),
        labels: Object.values(labelsByKey).map((names) => [names].flat()),
        baseRevision,
      }),
    /** Returns each document's groups, joined by `+`. */
    readGroups: async (name = 'label') =>
      (await corpus.read(`documents(first: 100) { nodes { groups(by: "${name}") { name } } }`)).documents.nodes.map(
        ({ groups }) => groups.map((group) => group.name).join('+'),
      ),
    readTitles: async (name: string) =>
      Object.fromEntries(
        (await readGrouping(name, 'groups { nodes { name title } }')).groups.nodes
          .filter(({ title }) => title !== null)
          .map((group) => [group.name, group.title]),
      ),
    /** Returns `[revision, operation, changedDocumentCount, changedTitleCount]` for each version. */
    readHistory: async (name = 'label') =>
      (
        await readGrouping(
          name,
          'history(first: 100) { nodes { revision operation changedDocumentCount changedTitleCount } }',
        )
      ).history.nodes.map(Object.values),
  };
}
