import { rectY, ruleY } from '@observablehq/plot';
import { formatGroupName } from '../common/run-format.ts';
import { formatCount, formatInteger, formatPercent, truncateEnd } from '../common/text-format.ts';
import { ACCENT_COLOR, CARD_WIDTH, renderChart } from './chart.ts';
import { DISPLAY_LIMITS } from './display-limits.ts';
import { listKeywords, renderName, truncateMiddle } from './format.ts';
import type { GroupDescriptionFragment, GroupingFragment, PeriodFragment } from './generated/operations.ts';
import { html, type Html, renderOmissionNote, renderParagraph, renderSection } from './html.ts';

interface Period {
  name: string;
  /** The number of its documents that are in the run. */
  documentCount: number;
  countsByCluster: Map<string, number>;
}

const CAPTION_KEYWORD_COUNT = 3;
/** With more periods than this, bars are too narrow for a gap between them. */
const MAX_SEPARATED_BARS = 60;

function renderTrendCard(cluster: GroupDescriptionFragment, periods: Period[]): Html {
  const bars = periods.flatMap(({ name, documentCount, countsByCluster }, index) => {
    const count = countsByCluster.get(cluster.name);
    if (!count) return [];
    const title = `${name}: ${formatInteger(count)} of ${formatCount(documentCount, 'document')}`;
    return { name, start: index, end: index + 1, fraction: count / documentCount, title };
  });
  const peak = bars.reduce((max, bar) => (bar.fraction > max.fraction ? bar : max), bars[0]) as
    (typeof bars)[0] | undefined;
  const keywords = listKeywords(cluster).slice(0, CAPTION_KEYWORD_COUNT);
  const chart = renderChart({
    width: CARD_WIDTH,
    height: 56,
    margin: 0,
    marginBottom: 1,
    x: { axis: null, domain: [0, periods.length] },
    y: { axis: null, domain: [0, peak?.fraction ?? 1] },
    marks: [
      rectY(bars, {
        x1: 'start',
        x2: 'end',
        y: 'fraction',
        fill: ACCENT_COLOR,
        insetRight: periods.length > MAX_SEPARATED_BARS ? 0 : 1,
        title: 'title',
      }),
      ruleY([0], { strokeOpacity: 0.4 }),
    ],
  });
  const [firstName, lastName] = [periods[0], periods.at(-1)!].map(({ name }) => truncateMiddle(name, 14));
  return html`<figure>
    <figcaption>
      ${renderName(formatGroupName(cluster))} ${!cluster.title && truncateEnd(keywords.join(', '), 48)}
      <small
        >${peak ? `Peak: ${formatPercent(peak.fraction)} in ${truncateMiddle(peak.name, 20)}` : 'No documents'}</small
      >
    </figcaption>
    ${chart}
    <small class="axis"><span>${firstName}</span> <span>${lastName}</span></small>
  </figure>`;
}

/** Renders one bar chart for each of `clusters`: its fraction of the documents in each label of `scheme`. */
export function renderTrendSection(
  scheme: GroupingFragment,
  labels: PeriodFragment[],
  clusters: GroupDescriptionFragment[],
): Html {
  const title = html`Clusters by ${renderName(scheme.name)}`;
  if (labels.length === 0) return renderSection(title, renderOmissionNote('The scheme has no labels.'));
  const periods = labels.map(({ name, distribution }) => ({
    name,
    documentCount: distribution?.documentCount ?? 0,
    countsByCluster: new Map(distribution?.shares.map(({ group, count }) => [group.name, count])),
  }));
  const cards = clusters.slice(0, DISPLAY_LIMITS.trendCharts).map((cluster) => renderTrendCard(cluster, periods));
  return renderSection(
    title,
    renderParagraph(
      html`A bar is the cluster’s fraction of the documents with one label of ${renderName(scheme.name)}. `,
      `The labels are in name order. Each chart is scaled to its peak.`,
    ),
    html`<div class="cards trend">${cards}</div>`,
    cards.length < clusters.length &&
      renderOmissionNote(`The charts show the largest ${cards.length} of ${formatCount(clusters.length, 'cluster')}.`),
    scheme.unassignedCount > 0 &&
      renderOmissionNote(`The charts exclude ${formatCount(scheme.unassignedCount, 'document')} with no label.`),
  );
}
