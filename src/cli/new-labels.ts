import type { AssignmentRecord, GroupingPlan } from '../files/groupings.ts';
import type { Client } from './client.ts';
import { listGroups } from './corpus.ts';

interface LabelTracker {
  /** For each scheme of the plan: its stored labels, unless it is new, and the other labels found in the file. */
  schemes: { name: string; storedLabels: Set<string> | undefined; newLabels: Set<string> }[];
  addBatch: (batch: AssignmentRecord[]) => void;
}

/** Collects the labels of a file that the corpus does not have yet, so that the summary reveals typing errors. */
export async function trackNewLabels(
  client: Client,
  corpus: string,
  plan: GroupingPlan,
  existingSchemes: readonly string[],
): Promise<LabelTracker> {
  const schemes: LabelTracker['schemes'] = [];
  for (const { name } of plan.groupings) {
    const groups = existingSchemes.includes(name) ? await listGroups(client, corpus, name) : undefined;
    const storedLabels = groups && new Set(groups.map((group) => group.name));
    schemes.push({ name, storedLabels, newLabels: new Set() });
  }
  return {
    schemes,
    addBatch(batch) {
      for (const [index, { storedLabels, newLabels }] of schemes.entries()) {
        for (const label of batch.flatMap(({ groups }) => groups[index] ?? [])) {
          if (!storedLabels?.has(label)) newLabels.add(label);
        }
      }
    },
  };
}
