import stringWidth from 'string-width';
import { formatParams, listRunMarks, type RunFlags } from '../common/run-format.ts';
import type { GroupDescriptionFragment, GroupingFragment } from './generated/operations.ts';
import { html, type Html, replaceControlCharacters } from './html.ts';

const GRAPHEME_SEGMENTER = new Intl.Segmenter('en');

export const GROUP_NOUNS: Record<GroupingFragment['kind'], string> = { LabelScheme: 'label', ClusteringRun: 'cluster' };

export function formatDecimal(value: number | null, digits: number = 3): string {
  const options = { minimumFractionDigits: digits, maximumFractionDigits: digits, signDisplay: 'negative' } as const;
  return value === null ? '–' : value.toLocaleString('en', options).replace('-', '−');
}

/** Converts a value of the enum `AgreementMetric` or `RunMetric` to words. */
export function formatMetricName(metric: string): string {
  return metric
    .toLowerCase()
    .replace('fowlkes_mallows', 'Fowlkes–Mallows index')
    .replace(/^[bv]_/, (prefix) => `${prefix[0].toUpperCase()}-`)
    .replaceAll('_', ' ')
    .replace(/rand|jaccard|f1/, (name) => name[0].toUpperCase() + name.slice(1));
}

/**
 * Truncates `text` to a display width of `maxColumns`, in which a Chinese character counts as two. It removes the
 * middle, because the names of a sweep's runs differ at their ends.
 */
export function truncateMiddle(text: string, maxColumns: number): string {
  const line = replaceControlCharacters(text);
  if (stringWidth(line) <= maxColumns) return line;
  const graphemes = Array.from(GRAPHEME_SEGMENTER.segment(line), ({ segment }) => segment);
  const takeHalf = (sequence: string[]): string[] => {
    let width = 0;
    return sequence.filter((grapheme) => (width += stringWidth(grapheme)) <= (maxColumns - 1) / 2);
  };
  return `${takeHalf(graphemes).join('')}…${takeHalf(graphemes.toReversed()).reverse().join('')}`;
}

/** Renders a user-supplied name, truncated, with the full name as its tooltip. */
export function renderName(name: string): Html {
  // Browsers do not break a line at an underscore, which separates the words of many labels.
  const words = truncateMiddle(name, 48).split(/(?<=_)/);
  return html`<bdi title="${name}">${words.map((word, index) => [index > 0 && html`<wbr />`, word])}</bdi>`;
}

/** Returns the keywords of `cluster`, or its top terms if those were fetched instead. */
export function listKeywords({ keywords, terms }: GroupDescriptionFragment): string[] {
  return keywords ?? terms?.nodes.map(({ term }) => term.surfaceForm!) ?? [];
}

export function renderRunMarks(flags: RunFlags): Html[] {
  return listRunMarks(flags).map((mark) => html` <span class="mark">${mark}</span>`);
}

/** Renders the algorithm of a run or setting and the `summary` of its params, with all params as the tooltip. */
export function renderParams(run: { algorithm: string | null; params: unknown }, summary: string): Html {
  return html`<span class="params" title="${formatParams(run)}"
    >${[run.algorithm, summary].filter(Boolean).join(' ')}</span
  >`;
}
