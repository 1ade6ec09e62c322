import { formatGroupName } from '../common/run-format.ts';
import { formatCount, formatInteger, formatPercent, truncateEnd } from '../common/text-format.ts';
import { formatDecimal, listKeywords, renderName, truncateMiddle } from './format.ts';
import type { GroupDescriptionFragment, GroupingFragment } from './generated/operations.ts';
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

const MAX_KEYWORD_COLUMNS = 48;
const MAX_PASSAGE_LENGTH = 200;

function renderKeywords(cluster: GroupDescriptionFragment): Content {
  const items = listKeywords(cluster).map(
    (keyword, index) =>
      html`${index > 0 && ', '}<bdi class="term">${truncateMiddle(keyword, MAX_KEYWORD_COLUMNS)}</bdi>`,
  );
  const passages = (cluster.representativeDocuments ?? []).map(
    ({ snippet }) => html`<blockquote dir="auto">${truncateEnd(snippet, MAX_PASSAGE_LENGTH)}</blockquote>`,
  );
  const summary = items.length > 0 ? items : '–';
  return passages.length > 0
    ? html`<details>
        <summary>${summary}</summary>
        ${passages}
      </details>`
    : summary;
}

function renderGain(gain: number | null, maxGain: number): Html {
  const width = gain !== null && gain > 0 ? Math.round((100 * gain) / maxGain) : 0;
  return html`${formatDecimal(gain, 2)} <span class="meter"><i style="width: ${width}%"></i></span>`;
}

function describeRank(runName: string, { entries, metricName, reference }: Ranking): Content {
  const entry = entries.find(({ run }) => run.name === runName);
  if (entry?.isPartial) return 'This run is partial: it assigns far fewer documents than others do. ';
  if (entry?.score == null || entries.length < 2) return null;
  return [
    `This ${entry.run.isEdited ? 'edited ' : ''}run ranks ${entry.rank} of ${formatInteger(entries.length)} by ${metricName}`,
    reference && html` against ${renderName(reference.name)}`,
    ` (${formatDecimal(entry.score)}). `,
  ];
}

export function renderClustersSection(
  run: GroupingFragment,
  clusters: GroupDescriptionFragment[],
  ranking: Ranking,
): Html {
  const maxGain = clusters.reduce((max, { likelihoodGain }) => Math.max(max, likelihoodGain ?? 0), 0);
  const hasPassages = clusters.some(({ representativeDocuments }) => representativeDocuments?.length);
  return renderSection(
    html`Clusters of ${renderName(run.name)}`,
    renderParagraph(
      describeRank(run.name, ranking),
      hasPassages && 'Click a cluster’s keywords to read its passages. ',
      'Gain, in bits, is how much better a cluster predicts its documents’ ',
      'terms than the corpus does: a low gain marks a weak cluster. The nearest cluster has the most similar terms, ',
      'by cosine similarity.',
    ),
    renderTable('clusters', clusters, [
      { heading: 'Cluster', type: 'text', renderCell: (cluster) => renderName(formatGroupName(cluster)) },
      { heading: 'Documents', renderCell: ({ size }) => formatInteger(size) },
      { heading: 'Fraction', renderCell: ({ size }) => formatPercent(size / run.documentCount) },
      { heading: clusters.at(0)?.terms ? 'Top terms' : 'Keywords', type: 'text', renderCell: renderKeywords },
      { heading: 'Gain', renderCell: ({ likelihoodGain }) => renderGain(likelihoodGain ?? null, maxGain) },
      {
        heading: 'Nearest',
        type: 'text',
        renderCell: ({ nearestGroups }) => nearestGroups?.map(({ group }) => renderName(formatGroupName(group))),
      },
      {
        heading: 'Cosine',
        renderCell: ({ nearestGroups }) => formatDecimal(nearestGroups?.at(0)?.similarity ?? null, 2),
      },
    ]),
    run.unassignedCount > 0 &&
      renderOmissionNote(`The table excludes ${formatCount(run.unassignedCount, 'document')} that the run lacks.`),
  );
}
