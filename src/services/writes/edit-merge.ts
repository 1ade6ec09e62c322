// Merges values that were read at a base revision, and edited since, with what others have stored meanwhile.
import { quoteText, UserError } from '../../common/errors.ts';
import { readGroupingBlocks } from '../../store/assignments.ts';
import type { GroupingRecord } from '../../store/catalog.ts';
import { BLOCK_SIZE } from '../../store/scan-batches.ts';
import { loadColumn } from '../documents/document.ts';
import { UNCHANGED } from '../groupings/code-patch.ts';
import { listGroupKeys, splitGroupKey, type GroupKey } from '../history/group-key.ts';
import { checkRevision, PastVersion } from '../history/past-version.ts';
import { resolveRevisionId } from '../history/revision-id.ts';
import type { CorpusView } from '../runtime/corpus-view.ts';
import { shouldYield, yieldToEventLoop } from '../runtime/scheduler.ts';
import type { GroupingChangeSet } from './grouping-change-set.ts';

const MAX_LISTED_CONFLICTS = 20;

export interface EditOptions {
  /** The revision at which the values were read: its number, or its id. Without it, every value is an edit. */
  readonly base?: number | string | null;
  /** Whether an edit overwrites a conflicting value. */
  readonly isForced?: boolean;
  /** Whether to store nothing, and list up to `maxChanges` of the changes. */
  readonly isDryRun?: boolean;
  readonly maxChanges?: number;
}

export interface DocumentChange {
  readonly key: string;
  readonly before: string[];
  readonly after: string[];
}

/** One value of a document or a group, at three times. */
interface Cell<Id, Value> {
  readonly id: Id;
  readonly base: Value;
  readonly stored: Value;
  readonly sent: Value;
}

/** Returns the number of the base revision, or undefined if there is none or it is of another corpus. */
export async function resolveBase(view: CorpusView, { base }: EditOptions): Promise<number | undefined> {
  if (typeof base === 'string') return resolveRevisionId(view, base);
  return base == null ? undefined : checkRevision(view, 'baseRevision', base);
}

/** Decides which of the values that were sent for one grouping to store. */
export class EditMerge<Id, Value extends string | null> {
  /** Undefined without a base revision. */
  readonly baseVersion: PastVersion | undefined;
  /** The number of values that are not edits, and differ from the stored ones. */
  skippedCount: number = 0;
  /** In a dry run, the first of the values to store. */
  readonly changes: Cell<Id, Value>[] = [];
  readonly #grouping: GroupingRecord;
  readonly #options: EditOptions;
  readonly #conflicts: Cell<Id, Value>[] = [];
  #conflictCount: number = 0;

  constructor(grouping: GroupingRecord, baseVersion: PastVersion | undefined, options: EditOptions) {
    this.baseVersion = baseVersion;
    this.#grouping = grouping;
    this.#options = options;
  }

  /** Returns whether to store `sent`. `base` is undefined without a base revision. */
  acceptValue(id: Id, base: Value | undefined, stored: Value, sent: Value): boolean {
    const { isForced, isDryRun, maxChanges = 0 } = this.#options;
    if (sent === base) {
      if (sent !== stored) this.skippedCount++;
      return false;
    }
    if (base !== undefined && !isForced && (this.baseVersion!.isReplaced || (stored !== base && stored !== sent))) {
      if (this.#conflictCount++ < MAX_LISTED_CONFLICTS) this.#conflicts.push({ id, base, stored, sent });
      return false;
    }
    if (isDryRun && sent !== stored && this.changes.length < maxChanges) {
      this.changes.push({ id, base: stored, stored, sent });
    }
    return true;
  }

  /** Throws CONFLICT if any value had one. `noun` is what `getName` names, such as "document". */
  async assertNoConflicts(noun: string, getName: (id: Id) => string | Promise<string>): Promise<void> {
    if (this.#conflictCount === 0) return;
    const formatValue = (value: Value): string => (value ? splitGroupKey(value).map(quoteText).join(' + ') : 'none');
    const entries = await Promise.all(
      this.#conflicts.map(
        async ({ id, base, stored, sent }) =>
          `${noun} ${quoteText(await getName(id))} had ${formatValue(base)}, now has ${formatValue(stored)}, and was edited to ${formatValue(sent)}`,
      ),
    );
    if (this.#conflictCount > entries.length) entries.push(`and ${this.#conflictCount - entries.length} more`);
    const edits = this.#conflictCount === 1 ? '1 edit conflicts' : `${this.#conflictCount} edits conflict`;
    const cause = this.baseVersion!.isReplaced ? 'the replacement of the run' : 'later changes to';
    throw new UserError(
      'CONFLICT',
      `${edits} with ${cause} ${quoteText(this.#grouping.name)}, so nothing was stored: ${entries.join('; ')}.`,
    );
  }
}

/** Returns the version against which edits are detected, or undefined if there is no base revision. */
export async function loadBaseVersion(
  view: CorpusView,
  { record, previous }: GroupingChangeSet,
  baseRevision: number | undefined,
): Promise<PastVersion | undefined> {
  return baseRevision === undefined || !previous ? undefined : PastVersion.load(view, record, baseRevision, 'compare');
}

/** Removes the values that are not edits from the patch of `changeSet`, which must be complete. */
export async function mergeAssignments(
  view: CorpusView,
  changeSet: GroupingChangeSet,
  baseRevision: number | undefined,
  options: EditOptions,
): Promise<{ skipped: number; changes?: DocumentChange[] }> {
  const { record, patch } = changeSet;
  const merge = new EditMerge<number, GroupKey>(record, await loadBaseVersion(view, changeSet, baseRevision), options);
  const keys = listGroupKeys(changeSet.codebook);
  const blocks = [...patch.blocks.keys()].sort((a, b) => a - b);
  for await (const [block, storedCodes] of readGroupingBlocks(view.store, record.number, blocks)) {
    const codes = patch.blocks.get(block)!;
    const getBaseKey = merge.baseVersion?.createKeyReader(block);
    for (let offset = 0, position = block * BLOCK_SIZE; offset < BLOCK_SIZE; offset++, position++) {
      if (codes[offset] === UNCHANGED) continue;
      const storedCode = storedCodes[offset];
      if (!merge.acceptValue(position, getBaseKey?.(position, storedCode), keys[storedCode], keys[codes[offset]])) {
        codes[offset] = UNCHANGED;
      }
    }
    if (shouldYield()) await yieldToEventLoop(view.signal);
  }

  const loadKey = (position: number): Promise<string> => loadColumn({ view, position }, 'key');
  await merge.assertNoConflicts('document', loadKey);
  const changes = merge.changes.map(async ({ id, stored, sent }) => ({
    key: await loadKey(id),
    before: splitGroupKey(stored),
    after: splitGroupKey(sent),
  }));
  return { skipped: merge.skippedCount, changes: options.isDryRun ? await Promise.all(changes) : undefined };
}
