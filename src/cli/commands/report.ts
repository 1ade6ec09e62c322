import { quoteText } from '../../common/errors.ts';
import { writeFileAtomically } from '../../files/write-file.ts';
import type { Client } from '../client.ts';
import { requireCorpus, requireGrouping } from '../corpus.ts';
import {
  formatSelection,
  resolveWhere,
  type SelectionOptions,
  type TermFilterOptions,
  toTermFilter,
} from '../filters.ts';
import type { MultiLabelPolicy, NoisePolicy } from '../generated/operations.ts';
import { parseRanking, type RankingOptions } from '../run-ranking.ts';
import { printData, printLine } from '../terminal.ts';

interface ReportFlags extends RankingOptions, SelectionOptions, TermFilterOptions {
  out: string;
  run?: string;
  examples?: number;
  trend?: string;
  noise: NoisePolicy;
  multiLabel: MultiLabelPolicy;
}

export async function writeReport(client: Client, corpusName: string, flags: ReportFlags): Promise<void> {
  const { out, against, run, trend, noise, multiLabel } = flags;
  const ranking = parseRanking(flags);
  const corpus = await requireCorpus(client, corpusName);
  if (against !== undefined) requireGrouping(corpus, against);
  if (run !== undefined) requireGrouping(corpus, run, 'ClusteringRun');
  if (trend !== undefined) requireGrouping(corpus, trend, 'LabelScheme');
  const where = await resolveWhere(client, corpus, flags);
  // The charting library is slow to load, so invalid flags are rejected first.
  const { buildReport } = await import('../../report/build-report.ts');
  const page = await buildReport(client, {
    corpus: corpusName,
    against,
    ...ranking,
    run,
    trend,
    exampleCount: flags.examples,
    where,
    whereText: formatSelection(flags),
    termFilter: toTermFilter(flags),
    noise,
    multiLabel,
  });
  if (out === '-') return printData([page]);
  await writeFileAtomically(out, [page]);
  printLine(`Wrote the report on ${quoteText(corpusName)} to ${out}.`);
}
