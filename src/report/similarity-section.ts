import { formatCount } from '../common/text-format.ts';
import { formatDecimal } from './format.ts';
import type { SimilarityFragment } from './generated/operations.ts';
import { renderHeatmap } from './heatmap.ts';
import { type Html, renderOmissionNote, renderParagraph, renderSection } from './html.ts';

/** `runs` are the best of `runCount` runs, in leaderboard order. */
export function renderSimilaritySection({ runs, scores }: SimilarityFragment, runCount: number): Html {
  const names = runs.map(({ name }) => name);
  return renderSection(
    'Similarity of the runs',
    renderParagraph('The agreement between each pair of runs, in leaderboard order.'),
    renderHeatmap({
      rows: names,
      columns: names,
      legend: { label: 'Adjusted Rand index', low: '0 (chance)', high: '1 (identical)' },
      getCell: (row, column) => {
        const score = scores[row][column];
        const tooltip = `${names[row]} and ${names[column]}: ${score === null ? 'no document in common' : formatDecimal(score)}`;
        return { intensity: score ?? 0, text: formatDecimal(score, 2), tooltip };
      },
    }),
    runCount > runs.length &&
      renderOmissionNote(`The heatmap shows the best ${runs.length} of ${formatCount(runCount, 'run')}.`),
  );
}
