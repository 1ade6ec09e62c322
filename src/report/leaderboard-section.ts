import { dot, gridX, ruleY } from '@observablehq/plot';
import { countClusters, createParamsSummarizer } from '../common/run-format.ts';
import { formatCount, formatInteger, formatPercent } from '../common/text-format.ts';
import { ACCENT_COLOR, renderChart } from './chart.ts';
import { DISPLAY_LIMITS } from './display-limits.ts';
import { formatDecimal, renderName, renderParams, renderRunMarks } from './format.ts';
import type {
  AdvantageFragment,
  EntryFragment,
  GroupingFragment,
  IntervalFragment,
  NoisePolicy,
} from './generated/operations.ts';
import {
  type Content,
  html,
  type Html,
  renderOmissionNote,
  renderParagraph,
  renderSection,
  renderTable,
} from './html.ts';
import type { Ranking } from './ranking.ts';

export type LeaderboardRow = EntryFragment & { interval: IntervalFragment | null; isSelected: boolean };

type Domain = [min: number, max: number];

const NOISE_EXPLANATIONS: Record<NoisePolicy, string> = {
  AS_CLUSTER: 'Noise is scored as one cluster.',
  AS_SINGLETONS: 'Each noise document is scored as a cluster of its own.',
  EXCLUDE: 'Noise is excluded from the scores, which lowers coverage.',
};

/** Partial runs are not plotted: a score on a few documents would compress the others. */
function getScoreDomain(rows: LeaderboardRow[]): Domain {
  const values = rows
    .filter(({ isPartial }) => !isPartial)
    .flatMap(({ score, interval }) => (interval ? [interval.low, interval.high] : (score ?? [])));
  const [min, max] = values.length > 0 ? [Math.min(...values), Math.max(...values)] : [0, 1];
  return min < max ? [min, max] : [min - 0.05, max + 0.05];
}

/** Renders the score and interval of `row`, or without a row the axis of the column. */
function renderScoreChart(domain: Domain, row?: LeaderboardRow): Html {
  const frame = { width: 200, height: 24, marginLeft: 24, marginRight: 24, marginBottom: 0 };
  const x = { domain, ticks: 3, label: null };
  if (!row) return renderChart({ ...frame, marginTop: 23, x: { ...x, axis: 'top' } });
  return renderChart({
    ...frame,
    marginTop: 0,
    x: { ...x, axis: null },
    marks: [
      gridX({ ticks: x.ticks }),
      ruleY(row.interval ? [row.interval] : [], {
        y: null,
        x1: 'low',
        x2: 'high',
        stroke: ACCENT_COLOR,
        strokeWidth: 2,
      }),
      dot([row], { x: 'score', fill: ACCENT_COLOR, r: 3 }),
    ],
  });
}

function formatInterval({ low, high }: IntervalFragment): string {
  return `${formatDecimal(low)} to ${formatDecimal(high)}`;
}

/** Renders the paired test of two runs, which can be significant even if their intervals overlap. */
export function renderAdvantage(best: string, second: string, { documentCount, difference }: AdvantageFragment): Html {
  const isSignificant = difference.low > 0 || difference.high < 0;
  return renderParagraph(
    `On the ${formatCount(documentCount, 'document')} that both are scored on, `,
    html`${renderName(best)} differs from ${renderName(second)} `,
    `by ${formatDecimal(difference.estimate)} (95% interval ${formatInterval(difference)}). `,
    isSignificant ? 'That is more than sampling variance explains.' : 'That may be sampling variance.',
  );
}

/** Runs often share their notes, so each distinct text is one of `footnotes`. */
function renderRunName({ run, isPartial }: EntryFragment, footnotes: string[]): Content {
  const { name, tags, notes } = run;
  return [
    renderName(name),
    renderRunMarks({ ...run, isPartial }),
    notes && html` <span class="note-reference">[${footnotes.indexOf(notes) + 1}]</span>`,
    tags.map((tag) => html` <span class="tag">${tag}</span>`),
  ];
}

function renderReferenceNotes(reference: GroupingFragment): Content {
  const { name, unassignedCount } = reference;
  const excluded = formatCount(unassignedCount, 'document');
  const isMultiLabel = reference.kind === 'LabelScheme' && reference.isMultiLabel;
  return [
    unassignedCount > 0 &&
      renderOmissionNote(html`The scores exclude ${excluded} with no group in ${renderName(name)}.`),
    isMultiLabel && renderOmissionNote(html`The scores exclude documents with several labels in ${renderName(name)}.`),
  ];
}

export function renderLeaderboardSection(
  rows: LeaderboardRow[],
  { entries, reference, explanation }: Ranking,
  noise: NoisePolicy,
  notes: Content,
): Html {
  const runs = rows.map(({ run }) => run);
  const domain = getScoreDomain(rows);
  const summarizeParams = createParamsSummarizer(entries.map(({ run }) => run));
  const footnotes = [...new Set(runs.flatMap((run) => run.notes || []))];
  const hasNoise = runs.some(({ noiseCount }) => noiseCount > 0);
  const hasUnassigned = runs.some(({ unassignedCount }) => unassignedCount > 0);
  const hasReference = reference !== undefined;
  const hasPartialCoverage = hasReference && rows.some(({ coverage }) => coverage !== 1);
  return renderSection(
    'Leaderboard',
    renderParagraph(
      explanation,
      hasReference && 'The intervals come from resampling the documents, so they omit the variance between seeds. ',
      hasPartialCoverage && 'Coverage is the fraction of the reference’s documents that a score is computed on. ',
      rows.some(({ isPartial }) => isPartial) &&
        'A partial run assigns fewer than 80% as many documents as the largest, and follows the others. ',
      hasUnassigned && 'Unassigned counts the documents that a run lacks. ',
      runs.some(({ isEdited }) => isEdited) &&
        'An edited run was changed after it was stored, so it is not its algorithm’s output. ',
      hasReference && hasNoise && NOISE_EXPLANATIONS[noise],
    ),
    renderTable(
      'leaderboard',
      rows,
      [
        { heading: 'Rank', renderCell: ({ rank }) => rank },
        { heading: 'Run', type: 'text', renderCell: (row) => renderRunName(row, footnotes) },
        runs.some(({ algorithm, params }) => algorithm || params) && {
          heading: 'Params',
          type: 'text',
          renderCell: ({ run }) => renderParams(run, summarizeParams(run)),
        },
        { heading: 'Clusters', renderCell: ({ run }) => formatInteger(countClusters(run)) },
        hasNoise && {
          heading: 'Noise',
          renderCell: ({ run }) => formatPercent(run.noiseCount / run.documentCount || 0),
        },
        hasUnassigned && { heading: 'Unassigned', renderCell: ({ run }) => formatInteger(run.unassignedCount) },
        hasPartialCoverage && { heading: 'Coverage', renderCell: ({ coverage }) => formatPercent(coverage) },
        { heading: 'Score', renderCell: ({ score }) => html`<b>${formatDecimal(score)}</b>` },
        rows.some(({ separability }) => separability !== null) && {
          heading: 'Separability',
          renderCell: ({ separability }) => formatDecimal(separability),
        },
        hasReference && {
          heading: '95% interval',
          renderCell: ({ interval }) => (interval ? formatInterval(interval) : '–'),
        },
        {
          heading: renderScoreChart(domain),
          type: 'chart',
          renderCell: (row) => !row.isPartial && renderScoreChart(domain, row),
        },
      ],
      ({ isSelected }) => isSelected,
    ),
    footnotes.map((text, index) => html`<p class="footnote">[${index + 1}] ${text}</p>`),
    notes,
    entries.length > rows.length &&
      renderOmissionNote(
        `The table shows the best ${DISPLAY_LIMITS.leaderboardRuns} of ${formatCount(entries.length, 'run')}.`,
      ),
    reference && renderReferenceNotes(reference),
  );
}
