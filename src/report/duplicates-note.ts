import type { DuplicateCountsFragment } from '../common/generated/operations.ts';
import { formatCount, formatInteger, formatPercent } from '../common/text-format.ts';
import { renderName } from './format.ts';
import { html, type Html } from './html.ts';

export interface DuplicateSummary extends DuplicateCountsFragment {
  threshold: number;
  /** The number of sets whose documents differ in a label scheme. Undefined without a scheme. */
  conflicts: { scheme: string; setCount: number } | undefined;
}

export function renderDuplicatesNote({ setCount, documentCount, threshold, conflicts }: DuplicateSummary): Html {
  const definition = `share at least ${formatPercent(threshold)} of their terms`;
  if (setCount === 0) return html`<p class="duplicates">There are no duplicates: no two documents ${definition}.</p>`;
  const conflictText =
    conflicts &&
    html`Sets with conflicting labels in ${renderName(conflicts.scheme)}: ${formatInteger(conflicts.setCount)}.`;
  return html`<p class="duplicates">
    Duplicates: ${formatCount(documentCount, 'document')} in ${formatCount(setCount, 'set')} ${definition} with another,
    so ${formatInteger(documentCount - setCount)} could be removed. ${conflictText}
  </p>`;
}
