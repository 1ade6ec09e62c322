import { createBadInputError, quoteText } from '../../common/errors.ts';
import type { ExportedDocument, ExportHeader } from '../corpus-export.ts';
import { toStorable } from '../name-validation.ts';
import type { CorpusView } from '../runtime/corpus-view.ts';
import type { RequestContext } from '../runtime/request-context.ts';
import { toSchemeSource } from './derived-labels.ts';
import { writeDocuments, type Batches } from './document-writer.ts';
import { executeWrite } from './execute-write.ts';
import type { GroupingChangeSet } from './grouping-change-set.ts';
import { toRunRecord } from './run-attributes.ts';
import type { WriteTransaction } from './write-transaction.ts';

/** Creates the corpus `name` from an export. The labels of a derived scheme are derived again from the metadata. */
export async function restoreCorpus(
  request: RequestContext,
  name: string,
  header: ExportHeader,
  documents: Batches<ExportedDocument>,
): Promise<CorpusView> {
  const { description, createdAt, analyzer, defaultLabelScheme, nextKey, hasGeneratedKeys = false } = header.corpus;
  const stageCorpus = async (write: WriteTransaction): Promise<void> => {
    const changeSets = header.groupings.map((grouping) => restoreGrouping(write, grouping));
    if (defaultLabelScheme !== null) {
      const scheme = write.findGrouping(defaultLabelScheme);
      if (!scheme || scheme.run) {
        throw createBadInputError(
          `Expected \`defaultLabelScheme\` to name a label scheme of the export, but got ${quoteText(defaultLabelScheme)}.`,
        );
      }
      write.setDefaultScheme(scheme);
    }
    await writeDocuments(write, documents, 'REFUSE', ({ groups }, position) => {
      changeSets.forEach((changeSet, index) => {
        if (!changeSet.record.source) changeSet.assignGroups(position, groups[index]);
      });
    });
    write.updateCorpus({ createdAt });
    write.keys.nextKey = nextKey;
    write.keys.hasGeneratedKeys = hasGeneratedKeys;
  };
  return (await executeWrite(request, name, stageCorpus, { description, analyzer, mayExist: false })).view;
}

function restoreGrouping(write: WriteTransaction, grouping: ExportHeader['groupings'][number]): GroupingChangeSet {
  const { kind, name, createdAt, source, titles, isEdited = false, isFromRun } = grouping;
  const run = kind === 'run' ? { ...toRunRecord(grouping), isEdited } : null;
  const changeSet = write.createGrouping({ name, createdAt, run, isFromRun, source: source && toSchemeSource(source) });
  for (const [group, title] of titles) changeSet.setTitle(changeSet.getOrCreateCode(group), toStorable(title));
  return changeSet;
}
