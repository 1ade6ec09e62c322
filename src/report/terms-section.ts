import { barX, text } from '@observablehq/plot';
import { formatGroupName } from '../common/run-format.ts';
import { formatCount, formatInteger, formatPercent } from '../common/text-format.ts';
import { ACCENT_COLOR, CARD_WIDTH, createBandScale, estimateLabelWidth, renderChart } from './chart.ts';
import { GROUP_NOUNS, renderName, truncateMiddle } from './format.ts';
import type { FrequentTermFragment, GroupingFragment, GroupDescriptionFragment } from './generated/operations.ts';
import { html, type Html, renderOmissionNote, renderParagraph, renderSection } from './html.ts';

interface Bar {
  term: string;
  value: number;
  valueLabel: string;
  tooltip: string;
}

const BAR_HEIGHT = 18;
const MAX_TERM_COLUMNS = 18;

function renderBarChart(bars: Bar[], width: number, maxValue: number): Html {
  const terms = bars.map(({ term }) => truncateMiddle(term, MAX_TERM_COLUMNS));
  const position = { x: 'value', y: (_: Bar, index: number) => index };
  return renderChart({
    width,
    height: BAR_HEIGHT * bars.length,
    margin: 0,
    marginLeft: Math.max(estimateLabelWidth(terms) + 8, 96),
    marginRight: estimateLabelWidth(bars.map(({ valueLabel }) => valueLabel)) + 8,
    x: { axis: null, domain: [0, maxValue] },
    y: { ...createBandScale(terms), label: null, padding: 0.25 },
    marks: [
      barX(bars, { ...position, fill: ACCENT_COLOR, title: 'tooltip' }),
      text(bars, { ...position, text: 'valueLabel', textAnchor: 'start', dx: 4, fillOpacity: 0.7 }),
    ],
  });
}

function renderGroupCard(group: GroupDescriptionFragment, kind: GroupingFragment['kind']): Html {
  const bars = (group.terms?.nodes ?? []).map(({ term, withTermInGroup }) => ({
    term: term.surfaceForm!,
    value: withTermInGroup / group.size,
    valueLabel: formatPercent(withTermInGroup / group.size),
    tooltip: `${term.surfaceForm}: in ${formatInteger(withTermInGroup)} of ${formatCount(group.size, 'document')}`,
  }));
  return html`<figure>
    <figcaption>
      ${kind === 'ClusteringRun' && 'Cluster '}${renderName(formatGroupName(group))}
      <small>% of ${formatCount(group.size, 'document')} with the term</small>
    </figcaption>
    ${bars.length > 0 ? renderBarChart(bars, CARD_WIDTH, 1) : renderParagraph('No term is over-represented.')}
  </figure>`;
}

/** `groups` are the largest groups of `grouping`. */
export function renderGroupTermsSection(grouping: GroupingFragment, groups: GroupDescriptionFragment[]): Html {
  const { kind, name, groupCount, unassignedCount } = grouping;
  const noun = GROUP_NOUNS[kind];
  return renderSection(
    html`Top terms of each ${noun} of ${renderName(name)}`,
    renderParagraph(
      `The terms that best distinguish each ${noun} from the others, ordered by log-likelihood ratio, without stop words. `,
      `A bar is the percentage of the ${noun}’s documents that contain the term.`,
    ),
    html`<div class="cards">${groups.map((group) => renderGroupCard(group, kind))}</div>`,
    groupCount > groups.length &&
      renderOmissionNote(`The charts show the largest ${groups.length} of ${formatCount(groupCount, noun)}.`),
    unassignedCount > 0 &&
      renderOmissionNote(`The charts exclude ${formatCount(unassignedCount, 'document')} with no ${noun}.`),
  );
}

export function renderFrequentTermsSection(terms: FrequentTermFragment[]): Html {
  const bars = terms.map(({ surfaceForm: term, documentFrequency: value }) => ({
    term,
    value,
    valueLabel: formatInteger(value),
    tooltip: `${term}: in ${formatCount(value, 'document')}`,
  }));
  return renderSection(
    'Most frequent terms',
    renderParagraph(
      bars.length > 0
        ? 'The number of documents that contain each term, without stop words.'
        : 'No term passes the filter.',
    ),
    bars.length > 0 && html`<figure>${renderBarChart(bars, 640, bars[0].value)}</figure>`,
  );
}
