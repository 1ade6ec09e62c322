import { formatGroupName } from '../common/run-format.ts';
import { formatCount, formatInteger, formatPercent } from '../common/text-format.ts';
import { DISPLAY_LIMITS, MIN_REGROUPING_FRACTION } from './display-limits.ts';
import { GROUP_NOUNS, renderName } from './format.ts';
import type { ContingencyFragment, GroupingFragment, RegroupingFragment } from './generated/operations.ts';
import { renderHeatmap } from './heatmap.ts';
import { html, type Html, renderOmissionNote, renderParagraph, renderSection } from './html.ts';

type Side = 'reference' | 'candidate';

function sumValues(values: number[]): number {
  return values.reduce((sum, value) => sum + value, 0);
}

/**
 * Returns the indexes of at most `maxCount` columns of `counts`: the largest cell's column for each row, in row order,
 * then the columns with the most documents in these rows.
 */
function selectColumns(counts: number[][], maxCount: number): number[] {
  const totals = counts[0].map((_, column) => sumValues(counts.map((row) => row[column])));
  const mainColumns = counts.map((row) => row.indexOf(Math.max(...row)));
  const largestColumns = [...totals.keys()].sort((a, b) => totals[b] - totals[a]);
  return [...new Set([...mainColumns, ...largestColumns])].filter((column) => totals[column] > 0).slice(0, maxCount);
}

/** `dividedSide` is the side of the group that is divided into `parts`. */
function renderRegrouping({ size, parts }: RegroupingFragment, dividedSide: Side): Html {
  const partSide = dividedSide === 'reference' ? 'candidate' : 'reference';
  const renderedParts = parts.map(
    (part, index) =>
      html`${index > 0 && ' '}<span
          >${renderName(formatGroupName(part[partSide]))}
          (${formatPercent(part.count / size)})${index < parts.length - 1 && ','}</span
        >`,
  );
  const subject = html`${renderName(formatGroupName(parts[0][dividedSide]))} (${formatCount(size, 'document')})`;
  return dividedSide === 'reference'
    ? html`<li>${subject} is split into clusters ${renderedParts}</li>`
    : html`<li>Cluster ${subject} merges ${renderedParts}</li>`;
}

function renderRegroupings(
  title: string,
  definition: string,
  regroupings: RegroupingFragment[],
  dividedSide: Side,
): Html {
  const items = regroupings.slice(0, DISPLAY_LIMITS.regroupings).map((item) => renderRegrouping(item, dividedSide));
  const list = html`<ul>
    ${items}
  </ul>`;
  return html`<div>
    <h3>${title}</h3>
    ${renderParagraph(`${definition}, each with at least ${formatPercent(MIN_REGROUPING_FRACTION)} of it.`)}
    ${items.length > 0 ? list : renderParagraph('There are none.')}
    ${regroupings.length > items.length && renderOmissionNote(`The list shows the largest ${items.length}.`)}
  </div>`;
}

export function renderContingencySection(
  { documentCount, matrix, splits, merges }: ContingencyFragment,
  run: GroupingFragment,
  reference: GroupingFragment,
): Html {
  const title = html`${renderName(run.name)} against ${renderName(reference.name)}`;
  if (documentCount === 0) return renderSection(title, renderOmissionNote('They have no document in common.'));

  const noun = reference.kind === 'LabelScheme' ? GROUP_NOUNS.LabelScheme : 'reference cluster';
  const columnIndexes = selectColumns(matrix.counts, DISPLAY_LIMITS.heatmapColumns);
  const rows = matrix.rows.map(formatGroupName);
  const columns = columnIndexes.map((column) => formatGroupName(matrix.columns[column]));
  const counts = matrix.counts.map((row) => columnIndexes.map((column) => row[column]));
  const shownCount = sumValues(counts.flat());
  const fractions = counts.map((row, rowIndex) => row.map((count) => count / matrix.rowTotals[rowIndex]));
  // With thousands of clusters every fraction is small, and a scale that ends at 100% would leave the chart blank.
  const maxFraction = Math.max(0, ...fractions.flat()) || 1;
  return renderSection(
    title,
    renderParagraph(`The number of documents of each ${noun} (rows) in each cluster (columns).`),
    renderHeatmap({
      rows,
      columns,
      legend: { label: 'Fraction of the row', low: '0%', high: formatPercent(maxFraction) },
      getCell: (row, column) => {
        const count = counts[row][column];
        const tooltip = `${rows[row]} and ${columns[column]}: ${formatCount(count, 'document')}`;
        return {
          intensity: fractions[row][column] / maxFraction,
          text: count > 0 ? formatInteger(count) : '',
          tooltip,
        };
      },
    }),
    shownCount < documentCount &&
      renderOmissionNote(
        `The heatmap shows the largest ${rows.length} of ${formatCount(reference.groupCount, noun)} and their main `,
        `${columns.length} of ${formatCount(run.groupCount, 'cluster')}. It covers `,
        `${formatPercent(shownCount / sumValues(matrix.rowTotals))} of the documents of these rows, and `,
        `${formatPercent(shownCount / documentCount)} of all ${formatCount(documentCount, 'document')} compared.`,
      ),
    html`<div class="two-columns">
      ${renderRegroupings('Splits', `One ${noun} in several clusters`, splits, 'reference')}
      ${renderRegroupings('Merges', `One cluster from several ${noun}s`, merges, 'candidate')}
    </div>`,
  );
}
