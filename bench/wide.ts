// Every field, mutation and command, on corpora of many sizes and shapes. Exits non-zero if a case fails or is missing.
import { program } from 'commander';
import { formatBytes, formatCount, formatTime, printMachine, printParagraph, printTable } from './support/markdown.ts';
import { scaleOption } from './support/options.ts';
import { getPeakBytes } from './support/processes.ts';
import { openServer, runCli } from './support/server.ts';
import { createCommandCases } from './wide/commands.ts';
import { resolveCorpusSpec, SHAPES } from './wide/corpora.ts';
import { findUntimed } from './wide/coverage.ts';
import { createFieldCases } from './wide/fields.ts';
import { createFilterCases, createPageCases, createRankingCases } from './wide/queries.ts';
import { createFixture } from './wide/fixture.ts';
import { printGrowth, printTimings, timeCase, type Timing } from './wide/timings.ts';
import { createWriteCases } from './wide/writes.ts';

/** Those that change the corpus come last. */
const CASE_FACTORIES = [
  createFieldCases,
  createRankingCases,
  createFilterCases,
  createPageCases,
  createCommandCases,
  createWriteCases,
];
const CORPORA = ['100', '100000', '1000000', ...Object.keys(SHAPES)];

const { only, scale } = program
  .description('Times everything that a user can request. Set TEST_DATABASE_URL to time it on a PostgreSQL server.')
  .argument('[corpora...]', 'each a number of short documents, a shape, a JSON Lines file or bigrams:FILE', CORPORA)
  .option('--only <pattern>', 'the cases whose names match this regular expression', (text) => new RegExp(text, 'i'))
  .addOption(scaleOption)
  .parse()
  .opts<{ only?: RegExp; scale: number }>();

async function timeCorpus(argument: string): Promise<Timing[]> {
  const spec = resolveCorpusSpec(argument, scale);
  await using server = await openServer();
  const fixture = await createFixture(server, spec);
  const cases = CASE_FACTORIES.flatMap((createCases) => createCases(fixture));
  const failures = findUntimed(cases, await runCli(server, '--help')).map((name) => [name, 'No case times it.']);
  const timings: Timing[] = [];
  let peak = 0;
  for (const benchmarkCase of cases.filter(({ name }) => only?.test(name) ?? true)) {
    console.error(`${argument}: ${benchmarkCase.name}`);
    try {
      timings.push(await timeCase(server, benchmarkCase));
      peak = Math.max(peak, getPeakBytes(server.pid));
    } catch (error) {
      console.error(error);
      failures.push([benchmarkCase.name, (error as Error).message]);
    }
  }

  const { setUp, corpus } = fixture;
  printParagraph(`## ${argument}`);
  printParagraph(
    `${formatCount(corpus.keys.length)} documents, imported in ${formatTime(setUp.importTime)} and first ranked in ` +
      `${formatTime(setUp.rankTime)}. The server's peak memory was ${formatBytes(setUp.peakBytes)} by then, and ` +
      `${formatBytes(peak)} by the end.`,
  );
  printTimings(timings);
  if (failures.length > 0) {
    printTable(['Failed', 'Cause'], failures);
    process.exitCode = 1;
  }
  return timings;
}

printMachine();
const timingsByCorpus = new Map<string, Timing[]>();
for (const argument of program.processedArgs[0]) timingsByCorpus.set(argument, await timeCorpus(argument));
for (const [argument, small] of timingsByCorpus) {
  const large = timingsByCorpus.get(`${argument}0`);
  if (large) printGrowth(formatCount(Number(argument)), small, large);
}
