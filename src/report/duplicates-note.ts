import type { DuplicateCountsFragment } from '../common/generated/operations.ts';
import { formatCount, formatInteger, formatPercent } from '../common/text-format.ts';
import { renderName } from './format.ts';
import { html, type Html, renderParagraph } from './html.ts';

export interface DuplicateSummary extends DuplicateCountsFragment {
  threshold: number;
  /** The number of sets whose documents differ in a label scheme. Undefined without a scheme. */
  conflicts: { scheme: string; setCount: number } | undefined;
}

export function renderDuplicatesNote({ setCount, documentCount, threshold, conflicts }: DuplicateSummary): Html {
  const sharedTerms = `at least ${formatPercent(threshold)} of their terms`;
  if (setCount === 0) return renderParagraph(`There are no duplicates: no two documents share ${sharedTerms}.`);
  return renderParagraph(
    `${formatCount(documentCount, 'document')} are duplicates: they share ${sharedTerms} with another. `,
    `They form ${formatCount(setCount, 'set')}`,
    conflicts &&
      html`, ${formatInteger(conflicts.setCount)} of them with conflicting labels in ${renderName(conflicts.scheme)}`,
    '.',
  );
}
