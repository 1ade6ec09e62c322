// The flags that several of the commands that compute statistics share.
import { Option } from 'commander';
import {
  collectRepeatedOption,
  createDeduplicateOption,
  createFormatOption,
  createMultiLabelOption,
  createNoiseOption,
  createWhereOption,
  parseIntegerOption,
  parseNumberOption,
} from './options.ts';

export const format = createFormatOption();
export const where = createWhereOption();
export const deduplicate = createDeduplicateOption();
export const noise = createNoiseOption();
export const multiLabel = createMultiLabelOption('refuse');
export const by = new Option('--by <grouping>', 'a label scheme or run (default: the default scheme)');
export const against = new Option(
  '--against <grouping>',
  'the reference label scheme or run (default: the default scheme)',
);
export const runMetric = new Option(
  '--metric <name>',
  'the score to rank by: a field of Comparison, such as vMeasure; or one that needs no reference: quality, consensus, ' +
    'likelihoodGain, coherence, or metrics.NAME for a number stored with the runs ' +
    '(default: adjustedMutualInformation, or quality without labels)',
);
export const ascending = new Option('--ascending', 'rank the lowest value of --metric metrics.NAME first');
export const beta = new Option(
  '--beta <number>',
  'for vMeasure: above 1 gives completeness more weight (default: 1)',
).argParser(parseNumberOption);
export const minDf = new Option('--min-df <n>', 'only terms in at least this many documents').argParser(
  parseIntegerOption,
);
export const excludeStopWords = new Option(
  '--exclude-stop-words <language>',
  'exclude the terms of a stop list, such as en or zh; repeatable',
).argParser(collectRepeatedOption);
