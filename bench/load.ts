// The server as a shared service. Exits non-zero if a request fails.
import { Option, program } from 'commander';
import { runMixedLoad } from './load/mixed.ts';
import { runResponsiveness } from './load/responsiveness.ts';
import { describeCorpus, readDocuments, selectSingleLabelDocuments, writeCorpus } from './support/corpus.ts';
import { printMachine, printParagraph } from './support/markdown.ts';
import { FILE_HELP, parsePositiveInteger, scaleOption } from './support/options.ts';
import { generateRuns } from './support/runs.ts';
import { queryCorpus, importCorpus, openServer, storeGroupings } from './support/server.ts';

const NAME = 'shared';
const RUN_COUNT = 20;

const { seconds, clients, only, scale } = program
  .description(
    'Times many clients at once, then small queries beside heavy work. TEST_DATABASE_URL selects PostgreSQL.',
  )
  .argument('[file]', FILE_HELP)
  .option('--seconds <count>', 'how long the clients run', parsePositiveInteger, 300)
  .option('--clients <count>', 'the number of clients', parsePositiveInteger, 32)
  .addOption(new Option('--only <part>', 'just one of the two parts').choices(['mixed', 'responsiveness']))
  .addOption(scaleOption)
  .parse()
  .opts<{ seconds: number; clients: number; only?: string; scale: number }>();
const [file] = program.args;

const corpus = await writeCorpus(selectSingleLabelDocuments(readDocuments(file, scale)));
await using server = await openServer();
await importCorpus(server, NAME, corpus);
const runs = generateRuns(corpus.labels, RUN_COUNT, corpus.labelNames.length);
await storeGroupings(server, NAME, runs);
const { terms } = await queryCorpus<{ terms: { nodes: { text: string }[] } }>(
  server,
  NAME,
  'terms(first: 2000) { nodes { text } }',
);
const fixture = {
  server,
  name: NAME,
  corpus,
  terms: terms.nodes.map(({ text }) => text),
  runs: runs.map(({ name }) => name),
};

printMachine();
printParagraph(`Corpus: ${describeCorpus(file, corpus)}, and ${RUN_COUNT} runs.`);
if (only !== 'responsiveness') await runMixedLoad(fixture, clients, seconds);
if (only !== 'mixed') await runResponsiveness(fixture, scale);
