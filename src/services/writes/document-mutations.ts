import { isDeepStrictEqual } from 'node:util';
import { quoteText, UserError } from '../../common/errors.ts';
import type { CorpusRecord } from '../../store/catalog.ts';
import { mergeAnalyzer, type AnalyzerInput } from '../../text/analyzer-settings.ts';
import { requirePositions } from '../documents/keys.ts';
import { findDefaultScheme } from '../groupings/grouping-lookup.ts';
import type { RequestContext } from '../runtime/request-context.ts';
import { getAnalyzerSettings } from '../terms/analyzer.ts';
import {
  writeDocuments,
  type Batches,
  type DocumentChanges,
  type DocumentInput,
  type DuplicatePolicy,
} from './document-writer.ts';
import type { CorpusSetup, WriteResult } from './execute-write.ts';
import type { GroupingChangeSet } from './grouping-change-set.ts';
import { createDuplicateKeysError } from './key-allocator.ts';
import { runWrite } from './run-write.ts';
import type { WriteTransaction } from './write-transaction.ts';

export interface LabelledDocument extends DocumentInput {
  readonly labels?: readonly { readonly scheme?: string | null; readonly names: readonly string[] }[] | null;
}

/** With `setup`, a missing corpus is created. */
export function addDocuments(
  request: RequestContext,
  name: string,
  documents: Batches<LabelledDocument>,
  onDuplicate: DuplicatePolicy,
  setup?: CorpusSetup,
): Promise<WriteResult<DocumentChanges>> {
  const stageDocuments = (write: WriteTransaction): Promise<DocumentChanges> => {
    write.operation = 'addDocuments';
    if (setup?.analyzer) assertSameAnalyzer(write.view.corpus, setup.analyzer);
    return writeDocuments(write, documents, onDuplicate, createLabelAssigner(write));
  };
  return runWrite(request, name, stageDocuments, setup && { ...setup, mayExist: true });
}

export function deleteDocuments(
  request: RequestContext,
  name: string,
  keys: readonly string[],
): Promise<WriteResult<DocumentChanges>> {
  return runWrite(request, name, async (write) => {
    write.operation = 'deleteDocuments';
    const positions = await requirePositions(write.view, keys);
    const isSeen = new Uint8Array(write.view.corpus.nextPosition);
    const duplicates = keys.filter((_, index) => {
      const isDuplicate = isSeen[positions[index]] === 1;
      isSeen[positions[index]] = 1;
      return isDuplicate;
    });
    if (duplicates.length > 0) throw createDuplicateKeysError(duplicates);
    await write.deleteDocuments(positions.sort());
    return { added: 0, replaced: 0, skipped: 0, deleted: positions.length };
  });
}

function assertSameAnalyzer(corpus: CorpusRecord, input: AnalyzerInput): void {
  const settings = getAnalyzerSettings(corpus);
  if (isDeepStrictEqual(mergeAnalyzer(settings, input), { ...settings })) return;
  throw new UserError(
    'CONFLICT',
    `The corpus ${quoteText(corpus.name!)} has different analyzer settings. Omit them, or change them with \`updateCorpus\`.`,
  );
}

/** The assigner returns a promise only on the first use of a scheme. A scheme that is listed twice gets both lists. */
function createLabelAssigner(
  write: WriteTransaction,
): (document: LabelledDocument, position: number) => void | Promise<void> {
  const defaultName = findDefaultScheme(write.view.snapshot)?.name ?? 'label';
  const changeSetsByName = new Map<string, GroupingChangeSet>();

  return function assignLabels(document, position): void | Promise<void> {
    if (!document.labels) return;
    const labelsByScheme = new Map<GroupingChangeSet, readonly string[]>();
    for (const { scheme, names } of document.labels) {
      const name = scheme ?? defaultName;
      const changeSet = changeSetsByName.get(name);
      if (!changeSet) {
        return write.editLabelScheme(name).then((loaded) => {
          changeSetsByName.set(name, loaded);
          return assignLabels(document, position);
        });
      }
      labelsByScheme.set(changeSet, labelsByScheme.get(changeSet)?.concat(names) ?? names);
    }
    for (const [changeSet, labels] of labelsByScheme) changeSet.assignGroups(position, labels);
  };
}
