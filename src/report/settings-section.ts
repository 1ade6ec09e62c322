import { createParamsSummarizer } from '../common/run-format.ts';
import { formatInteger } from '../common/text-format.ts';
import { formatDecimal, renderName, renderParams, renderRunMarks } from './format.ts';
import type { SettingFragment } from './generated/operations.ts';
import { type Content, html, renderOmissionNote, renderParagraph, renderSection, renderTable } from './html.ts';
import type { Ranking } from './ranking.ts';

/** Renders nothing if every setting has one run, because the table would repeat the leaderboard. */
export function renderSettingsSection(settings: SettingFragment[], { entries }: Ranking): Content {
  if (settings.every(({ runs }) => runs.length === 1)) return null;
  const summarizeParams = createParamsSummarizer(settings);
  const hasStability = settings[0].stability !== undefined;
  const shownRunCount = settings.reduce((sum, { runs }) => sum + runs.length, 0);
  const renderSetting = (setting: SettingFragment): Content => [
    setting.algorithm || setting.params
      ? renderParams(setting, summarizeParams(setting))
      : renderName(setting.runs[0].name),
    renderRunMarks({ ...setting.runs[0], isPartial: setting.isPartial }),
  ];
  return renderSection(
    'Settings',
    renderParagraph(
      'The runs of a setting differ only in their seed. ',
      hasStability && 'Stability is their mean adjusted Rand index with each other: 1 if the seed makes no difference.',
    ),
    renderTable('settings', settings, [
      { heading: 'Setting', type: 'text', renderCell: renderSetting },
      { heading: 'Runs', renderCell: ({ runs }) => formatInteger(runs.length) },
      { heading: 'Mean score', renderCell: ({ meanScore }) => html`<b>${formatDecimal(meanScore)}</b>` },
      { heading: 'Standard deviation', renderCell: ({ standardDeviation }) => formatDecimal(standardDeviation) },
      settings.some(({ meanSeparability }) => meanSeparability !== null) && {
        heading: 'Mean separability',
        renderCell: ({ meanSeparability }) => formatDecimal(meanSeparability),
      },
      hasStability && { heading: 'Stability', renderCell: ({ stability }) => formatDecimal(stability ?? null) },
    ]),
    !hasStability &&
      renderOmissionNote(
        'Stability is omitted, because these settings have too many pairs of runs. “corpuscope leaderboard --settings” computes it.',
      ),
    shownRunCount < entries.length && renderOmissionNote(`The table shows the best ${settings.length} settings.`),
  );
}
