// Scores every document of a corpus against the groups of a grouping, in one pass over the term vectors.
import { NaiveBayesClassifier, type DocumentScores } from '../../metrics/groupings/naive-bayes.ts';
import type { GroupingRecord } from '../../store/catalog.ts';
import { Filter } from '../counts/filter.ts';
import { loadGroupIndexByPosition } from '../groupings/group-documents.ts';
import { getGroupIndex } from '../groupings/group.ts';
import { CACHE_KEYS } from '../runtime/cache-keys.ts';
import type { SharedContext } from '../runtime/corpus-reader.ts';
import { createRequestMemo, type CorpusView } from '../runtime/corpus-view.ts';
import { runSteps } from '../runtime/run-steps.ts';
import { shouldYield, yieldToEventLoop } from '../runtime/scheduler.ts';
import { TableHandle } from '../runtime/table-handle.ts';
import { createTermTableSpec, estimateTermTableBytes, loadTermTable, type TermTableSpec } from '../terms/term-table.ts';

const memoizeHandle = createRequestMemo<Promise<TableHandle<DocumentScores>>>();

/** The classifier is trained on the documents with exactly one group, other than noise. */
export function getDocumentScores(view: CorpusView, grouping: GroupingRecord): Promise<TableHandle<DocumentScores>> {
  return memoizeHandle(view, grouping.number, async () => {
    const conditions = grouping.isMultiLabel ? [{ kind: 'singleLabel', grouping: grouping.number } as const] : [];
    const spec = createTermTableSpec(
      view,
      await getGroupIndex(view, grouping),
      Filter.NONE.and(view.snapshot, conditions),
    );
    const key = CACHE_KEYS.documentScores(spec.key);
    return new TableHandle(view, {
      id: key.id,
      estimatedBytes: estimateTermTableBytes(view, spec),
      getByteSize: key.type.getByteSize,
      findCached: () => view.findCachedValue(key, spec.version),
      load: (reader) => reader.getOrCompute(key, spec.version, (shared) => scoreDocuments(shared, spec)),
    });
  });
}

async function scoreDocuments(shared: SharedContext, spec: TermTableSpec): Promise<DocumentScores> {
  const groups = spec.groups!;
  const [table, ownGroups] = await Promise.all([loadTermTable(shared, spec), loadGroupIndexByPosition(shared, groups)]);
  const classifier = await runSteps(shared.signal, NaiveBayesClassifier.train(table, groups.noise?.index));
  const { length } = ownGroups;
  const scores = { ownGroups, bestGroups: new Int32Array(length).fill(-1), margins: new Float64Array(length) };
  if (classifier.classCount < 2) return scores;
  for await (const { positions, offsets, terms } of shared.countEngine.listTermVectors(shared.store)) {
    for (let index = 0; index < positions.length; index++) {
      classifier.scoreDocument(positions[index], terms.subarray(offsets[index], offsets[index + 1]), scores);
      if (shouldYield()) await yieldToEventLoop(shared.signal);
    }
  }
  return scores;
}
