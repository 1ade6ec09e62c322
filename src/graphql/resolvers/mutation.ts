import { requireGrouping, type GroupingKind } from '../../services/groupings/grouping-lookup.ts';
import type { CorpusView } from '../../services/runtime/corpus-view.ts';
import type { RequestContext } from '../../services/runtime/request-context.ts';
import { assertEqualLengths, toAssignmentChunk, type AssignmentChunk } from '../../services/writes/assign-groups.ts';
import { createCorpus, deleteCorpus, updateCorpus } from '../../services/writes/corpus-mutations.ts';
import { addDocuments, deleteDocuments } from '../../services/writes/document-mutations.ts';
import { mergeGroups, updateGroup } from '../../services/writes/group-mutations.ts';
import {
  deleteGrouping,
  deriveLabelScheme,
  labelDocuments,
  updateRun,
  writeGroupings,
  type GroupingInput,
} from '../../services/writes/grouping-mutations.ts';
import { copyTitles, setTitles } from '../../services/writes/title-mutations.ts';
import { copyGrouping, revertGrouping } from '../../services/writes/version-mutations.ts';
import type { Resolvers } from '../generated/resolvers.ts';
import { encodeGroupingId, encodeId } from '../ids.ts';
import { toGroupingModel, type Grouping } from '../models.ts';

export const mutationResolvers: Resolvers = {
  Mutation: {
    createCorpus: (_, args, { request }) => createCorpus(request, args.name, args),
    updateCorpus: (_, args, { request }) => updateCorpus(request, args.name, args),
    deleteCorpus: async (_, { name }, { request }) => encodeId('Corpus', await deleteCorpus(request, name)),

    addDocuments: async (_, { corpus, documents, onDuplicate }, { request }) => {
      const { view, result } = await addDocuments(request, corpus, [documents], onDuplicate);
      return { ...result, corpus: view };
    },
    deleteDocuments: async (_, { corpus, keys }, { request }) => {
      const { view, result } = await deleteDocuments(request, corpus, keys);
      return { ...result, corpus: view };
    },

    setLabels: (_, { corpus, scheme, keys, labels, baseRevision }, { request }) =>
      writeGrouping(
        request,
        corpus,
        { kind: 'labels', name: scheme },
        toAssignmentChunk(keys, 'labels', labels),
        baseRevision,
      ),
    labelDocuments: async (_, args, { request }) =>
      getGroupingModel(await labelDocuments(request, args.corpus, args), args.scheme),
    deriveLabelScheme: async (_, { corpus, name, source }, { request }) =>
      getGroupingModel(await deriveLabelScheme(request, corpus, name, source), name),
    deleteLabelScheme: (_, { corpus, name }, { request }) => deleteAndEncodeId(request, corpus, name, 'label scheme'),

    updateGroup: (_, args, { request }) => updateGroup(request, args.corpus, args),
    mergeGroups: (_, args, { request }) => mergeGroups(request, args.corpus, args),
    setTitles: async (_, { corpus, grouping, groups, titles, baseRevision }, { request }) => {
      assertEqualLengths({ groups, titles });
      const inputs = groups.map((group, index) => ({ group, title: titles[index] }));
      const { view } = await setTitles(request, corpus, grouping, [inputs], { base: baseRevision });
      return getGroupingModel(view, grouping);
    },
    copyTitles: async (_, { corpus, from, to }, { request }) =>
      getGroupingModel(await copyTitles(request, corpus, from, to), to),

    revertGrouping: async (_, { corpus, grouping, revision }, { request }) =>
      getGroupingModel(await revertGrouping(request, corpus, grouping, revision), grouping),
    copyGrouping: async (_, args, { request }) =>
      getGroupingModel(await copyGrouping(request, args.corpus, args), args.name),

    createRun: (_, { corpus, keys, clusters, replace, ...run }, { request }) => {
      const input = { ...run, kind: 'run', mode: replace ? 'replace' : 'create' } as const;
      return writeGrouping(request, corpus, input, toAssignmentChunk(keys, 'clusters', clusters));
    },
    assignClusters: (_, { corpus, run, keys, clusters, baseRevision }, { request }) => {
      const input = { kind: 'run', name: run, mode: 'append' } as const;
      return writeGrouping(request, corpus, input, toAssignmentChunk(keys, 'clusters', clusters), baseRevision);
    },
    updateRun: async (_, args, { request }) =>
      getGroupingModel(await updateRun(request, args.corpus, args), args.newName ?? args.name),
    deleteRun: (_, { corpus, name }, { request }) => deleteAndEncodeId(request, corpus, name, 'run'),
  },
};

function getGroupingModel(view: CorpusView, name: string): Grouping {
  return toGroupingModel(view, requireGrouping(view.snapshot, name));
}

async function writeGrouping(
  request: RequestContext,
  corpus: string,
  input: GroupingInput,
  chunk: AssignmentChunk,
  base?: number | null,
): Promise<Grouping> {
  return getGroupingModel((await writeGroupings(request, corpus, [input], [chunk], { base })).view, input.name);
}

async function deleteAndEncodeId(
  request: RequestContext,
  corpus: string,
  name: string,
  kind: GroupingKind,
): Promise<string> {
  const { view, result } = await deleteGrouping(request, corpus, name, kind);
  return encodeGroupingId(toGroupingModel(view, result));
}
