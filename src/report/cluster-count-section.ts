import { dot, scale } from '@observablehq/plot';
import { countClusters } from '../common/run-format.ts';
import { formatCount, formatInteger } from '../common/text-format.ts';
import { ACCENT_COLOR, PAGE_WIDTH, renderChart } from './chart.ts';
import { formatDecimal, renderName, truncateMiddle } from './format.ts';
import type { EntryFragment } from './generated/operations.ts';
import { type Content, html, type Html, renderOmissionNote, renderParagraph, renderSection } from './html.ts';
import type { Ranking } from './ranking.ts';

export const QUALITY_CHART_TITLE = 'Quality against number of clusters';

const MAX_COLORS = 8;
const OTHER_COLOR = '#9498a0';
/** Above this ratio of the maximum to the minimum cluster count, the x axis is logarithmic. */
const MAX_LINEAR_RATIO = 20;

function renderSwatch(color: string, label: Content): Html {
  return html`<span><i class="swatch" style="background: ${color}"></i> ${label}</span>`;
}

function getClusterCount({ run }: EntryFragment): number {
  return countClusters(run);
}

function formatTooltip({ run, score }: EntryFragment): string {
  return `${run.name}: ${formatDecimal(score)}, ${formatCount(countClusters(run), 'cluster')}`;
}

/** Plots score against cluster count for every run that has a score and is not partial, and circles `selectedRun`. */
export function renderClusterCountSection(ranking: Ranking, selectedRun: string): Content {
  const { entries, metricName, isByQuality, reference } = ranking;
  const scored = entries.filter(({ score, isPartial }) => score !== null && !isPartial);
  if (scored.length < 2) return null;
  const selected = scored.filter(({ run }) => run.name === selectedRun);
  const algorithms = [...new Set(scored.flatMap(({ run }) => run.algorithm ?? []))].slice(0, MAX_COLORS);
  const colors = scale({ color: { type: 'categorical', domain: algorithms, unknown: OTHER_COLOR } });
  const hasOtherAlgorithms = scored.some(({ run }) => !algorithms.includes(run.algorithm!));
  const counts = scored.map(getClusterCount).sort((a, b) => a - b);
  const [minCount, maxCount] = [counts[0], counts.at(-1)!];
  const isLogarithmic = minCount > 0 && maxCount > MAX_LINEAR_RATIO * minCount;
  const position = { x: getClusterCount, y: 'score' };

  const chart = renderChart({
    width: PAGE_WIDTH,
    height: 300,
    marginTop: 32,
    marginLeft: 52,
    marginBottom: 42,
    inset: 10,
    grid: true,
    x: isLogarithmic
      ? { type: 'log', label: 'Number of clusters (log scale)', labelArrow: false, tickFormat: ',' }
      : {
          label: 'Number of clusters',
          labelArrow: false,
          domain: [0, maxCount],
          ticks: Math.min(10, maxCount),
          tickFormat: formatInteger,
        },
    y: { label: truncateMiddle(metricName, 60), labelArrow: false, zero: true, nice: true, ticks: 5 },
    color: { type: 'identity' },
    marks: [
      dot(scored.toReversed(), {
        ...position,
        r: scored.length > 100 ? 3 : 4.5,
        fill: ({ run }: EntryFragment) => (algorithms.length > 0 ? colors.apply(run.algorithm) : ACCENT_COLOR),
        fillOpacity: 0.75,
        title: formatTooltip,
      }),
      dot(selected, { ...position, r: 8, strokeWidth: 1 }),
    ],
  });
  return renderSection(
    isByQuality ? QUALITY_CHART_TITLE : 'Score against number of clusters',
    renderParagraph(
      'Each dot is a run. ',
      isByQuality && 'Quality is computed from the terms, without labels. ',
      !reference && 'No score knows how many clusters you need: take the best run near that number. ',
      selected.length > 0 && html`The ring marks ${renderName(selectedRun)}.`,
    ),
    html`<figure>
      ${chart}
      <p class="legend">
        ${algorithms.map((algorithm) => renderSwatch(colors.apply(algorithm), renderName(algorithm)))}
        ${hasOtherAlgorithms && algorithms.length > 0 && renderSwatch(OTHER_COLOR, 'other or no algorithm')}
      </p>
    </figure>`,
    scored.length < entries.length &&
      renderOmissionNote(`The chart omits ${formatCount(entries.length - scored.length, 'partial or unscored run')}.`),
  );
}
