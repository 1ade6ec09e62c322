import type { AssignmentRecord, GroupingPlan } from '../files/groupings.ts';

interface LabelTracker {
  /** For each scheme of the plan: its stored labels, unless it is new, and the other labels found in the file. */
  schemes: { name: string; storedLabels: Set<string> | undefined; newLabels: Set<string> }[];
  addBatch: (batch: AssignmentRecord[]) => void;
}

/** Collects the labels of a file that the corpus does not have yet, so that the summary reveals typing errors. */
export function trackNewLabels(plan: GroupingPlan, labelsByScheme: ReadonlyMap<string, Set<string>>): LabelTracker {
  const schemes = plan.groupings.map(({ name }) => ({
    name,
    storedLabels: labelsByScheme.get(name),
    newLabels: new Set<string>(),
  }));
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
