// Scores every document of a corpus against the groups of a grouping, in one pass over the term vectors.
import { NaiveBayesClassifier, type DocumentScores } from '../../metrics/groupings/naive-bayes.ts';
import type { GroupingRecord } from '../../store/catalog.ts';
import { Filter } from '../counts/filter.ts';
import { loadGroupIndexByPosition } from '../groupings/group-documents.ts';
import { getGroupIndex } from '../groupings/group.ts';
import type { SharedContext } from '../runtime/corpus-reader.ts';
import type { CorpusView } from '../runtime/corpus-view.ts';
import { defineDerivedValue } from '../runtime/derived-value.ts';
import { runSteps } from '../runtime/run-steps.ts';
import { shouldYield, yieldToEventLoop } from '../runtime/scheduler.ts';
import type { TableHandle } from '../runtime/table-handle.ts';
import { createTermTableSpec, estimateTermTableBytes, termTables, type TermTableSpec } from '../terms/term-table.ts';

const documentScores = defineDerivedValue<TermTableSpec, DocumentScores>({
  name: 'document-scores',
  getKey: ({ key }) => key,
  getInputs: ({ inputs }) => inputs,
  getByteSize: ({ margins }) => 2 * margins.byteLength,
  estimatePeakBytes: estimateTermTableBytes,
  compute: scoreDocuments,
});

/** The classifier is trained on the documents with exactly one group, other than noise. */
export async function getDocumentScores(
  view: CorpusView,
  grouping: GroupingRecord,
): Promise<TableHandle<DocumentScores>> {
  const conditions = grouping.isMultiLabel ? [{ kind: 'singleLabel', grouping: grouping.number } as const] : [];
  const filter = Filter.NONE.and(view.snapshot, conditions);
  return documentScores.open(view, createTermTableSpec(view, await getGroupIndex(view, grouping), filter));
}

async function scoreDocuments(shared: SharedContext, spec: TermTableSpec): Promise<DocumentScores> {
  const groups = spec.groups!;
  const [table, ownGroups] = await Promise.all([
    termTables.get(shared, spec),
    loadGroupIndexByPosition(shared, groups),
  ]);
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
