import { findDocumentAtPosition } from '../services/documents/document.ts';
import { getGroupIndex, toGroup, type Group } from '../services/groupings/group.ts';
import { CorpusView } from '../services/runtime/corpus-view.ts';
import { toGroupingModel, type Grouping, type Node } from './models.ts';

/** `parts` must identify the object for as long as it exists, so that a rename does not change its id. */
export function encodeId(kind: string, { corpus }: CorpusView, ...parts: (string | number)[]): string {
  return Buffer.from([kind, corpus.id, ...parts].join(':')).toString('base64url');
}

export function encodeGroupingId({ view, number }: Grouping): string {
  return encodeId('Grouping', view, number);
}

/** A label can be renamed, so it is identified by its code. A replaced run reuses codes, so a cluster is not. */
export function encodeGroupId({ view, grouping, code, name }: Group): string {
  return grouping.run
    ? encodeId('Cluster', view, grouping.number, name)
    : encodeId('Group', view, grouping.number, code);
}

export async function findNode(
  id: string,
  findCorpus: (corpusId: number) => Promise<CorpusView | undefined>,
): Promise<Node | undefined> {
  const [kind, ...parts] = Buffer.from(id, 'base64url').toString().split(':');
  const clusterName = kind === 'Cluster' ? parts.splice(2).join(':') : '';
  if (parts.length === 0 || !parts.every((part) => /^\d{1,9}$/.test(part))) return undefined;
  const [corpusId, number, code] = parts.map(Number);
  const view = await findCorpus(corpusId);
  if (!view) return undefined;
  const grouping = view.snapshot.groupingsByNumber.get(number);
  switch (`${kind}/${parts.length}`) {
    case 'Corpus/1':
      return view;
    case 'Document/2':
      return findDocumentAtPosition(view, number);
    case 'Grouping/2':
      return toGroupingModel(view, grouping);
    case 'Group/3': {
      const groupIndex = grouping && (await getGroupIndex(view, grouping));
      const index = groupIndex?.indexByCode[code] ?? -1;
      return index < 0 ? undefined : toGroup(view, groupIndex!.at(index));
    }
    case 'Cluster/2': {
      const cluster = grouping?.run && (await getGroupIndex(view, grouping)).find(clusterName);
      return cluster ? toGroup(view, cluster) : undefined;
    }
    default:
      return undefined;
  }
}

export function getGroupingTypeName({ run }: Grouping): 'ClusteringRun' | 'LabelScheme' {
  return run ? 'ClusteringRun' : 'LabelScheme';
}

export function getNodeTypeName(node: Node): 'Corpus' | 'Document' | 'Group' | 'ClusteringRun' | 'LabelScheme' {
  if (node instanceof CorpusView) return 'Corpus';
  if ('position' in node) return 'Document';
  return 'code' in node ? 'Group' : getGroupingTypeName(node);
}
