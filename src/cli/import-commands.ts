import { type Command, InvalidArgumentError, Option } from 'commander';
import type { DateFormatOption } from '../files/documents.ts';
import type { OneHotOption } from '../files/schemes.ts';
import { createLazyAction } from './actions.ts';
import { collectRepeatedOption, parseIntegerOption, parseJsonObjectOption } from './options.ts';

export function addImportCommands(program: Command): void {
  const labelSeparator = new Option('--label-separator <text>', 'the separator between several labels in one cell');
  const noLabelSeparator = new Option('--no-label-separator', 'each cell is one label, even one such as 4,27');
  const oneHot = new Option(
    '--one-hot <scheme=columns>',
    'read 0/1 columns as one multi-label scheme, such as tags=rude,threat, or name the items of the 0/1 lists in the column tags; repeatable',
  ).argParser(collectOneHotOption);

  addImportCommand(program, 'import <corpus> <file...>')
    .summary('add documents from files, creating the corpus if it is new')
    .description(
      'Add documents from CSV, TSV, JSON Lines, JSON, xlsx, Parquet or text files, directories, or - for standard input.',
    )
    .option('--text <column>', 'the text column; repeat to join several (default: text)', collectRepeatedOption)
    .option(
      '--label <column>',
      'a label column; repeatable (default: label, labels, category, class)',
      collectRepeatedOption,
    )
    .addOption(labelSeparator)
    .addOption(noLabelSeparator)
    .addOption(oneHot)
    .addOption(
      new Option('--date-order <order>', 'the order in ambiguous dates such as 01/02/2024').choices(['dmy', 'mdy']),
    )
    .option(
      '--date-format <column=format>',
      "read a column as dates: epoch-s, epoch-ms, rfc2822 (e-mail) or a Luxon pattern such as 'dd/MMM/yy h:mm a'; repeatable",
      collectDateFormatOption,
    )
    .addOption(
      new Option('--decimal <mark>', 'the decimal mark in ambiguous numbers such as 1,000').choices(['.', ',']),
    )
    .option('--analyzer <json>', 'the analyzer of a new corpus, such as {"stemmer":"en"}', parseJsonObjectOption)
    .option('--append', 'allow adding documents without keys to a non-empty corpus')
    .addOption(
      new Option('--on-duplicate <policy>', 'how to handle a key that already exists in the corpus')
        .choices(['refuse', 'skip', 'replace'])
        .default('refuse'),
    )
    .action(createLazyAction(async () => (await import('./commands/import.ts')).importDocuments));

  addEditOptions(addImportCommand(program, 'import-labels <corpus> <file>'))
    .description('set the labels of existing documents; an empty cell removes them')
    .option(
      '--label <column>',
      "a label column; repeatable (default: the corpus's schemes, label, labels, category, class)",
      collectRepeatedOption,
    )
    .option('--name <name>', "the scheme's name, for a single label column (default: its heading)")
    .addOption(labelSeparator)
    .addOption(noLabelSeparator)
    .addOption(oneHot)
    .action(createLazyAction(async () => (await import('./commands/import-labels.ts')).importLabels));

  addEditOptions(addImportCommand(program, 'import-runs <corpus> <file>'))
    .description('store clustering runs, one for each column')
    .option(
      '--run <column>',
      'a cluster column; repeatable (default: all except the key and the text)',
      collectRepeatedOption,
    )
    .option('--name <name>', "the run's name, for a single cluster column (default: its heading)")
    .option('--about <file.json>', 'an object from run name to its algorithm, params, metrics, tags and notes')
    .option('--noise <value>', 'the noise cluster (default: -1)')
    .option('--no-noise', 'treat no cluster as noise')
    .option('--replace', 'replace existing runs of the same name')
    .addOption(
      new Option('--append', 'set clusters in existing runs; an empty cell removes the document').conflicts([
        'replace',
        'about',
        'noise',
      ]),
    )
    .action(createLazyAction(async () => (await import('./commands/import-runs.ts')).importRuns));
}

/** Adds the options of the commands that apply an edited sheet. */
export function addEditOptions(command: Command): Command {
  return command
    .option('--force', 'store an edit even if someone else has changed that value since the sheet was written')
    .option('--max-changes <n>', 'the number of changes that --dry-run lists (default: 100)', parseIntegerOption);
}

/** Adds the options that decode a table file. */
export function addFileOptions(command: Command): Command {
  return command
    .optionsGroup('Input file:')
    .option('--encoding <name>', 'the text encoding, such as gb18030 or windows-1252 (default: utf-8)')
    .option('--delimiter <char>', 'the field delimiter (default: detected)', parseDelimiter)
    .option('--quote <on|off>', 'whether quotation marks quote cells, or are text', parseOnOff)
    .option('--sheet <name>', 'the sheet of a workbook')
    .optionsGroup('Options:');
}

function addImportCommand(program: Command, usage: string): Command {
  const command = program
    .command(usage)
    .optionsGroup('Input file:')
    .addOption(
      new Option('--input-format <format>', 'the format of a text file (default: detected)').choices([
        'csv',
        'json',
        'lines',
        'fasttext',
      ]),
    )
    .option('--key <column>', 'the key column (default: key, id, or the index that pandas saves)')
    .option('--no-key', 'use no column as the key')
    .option('--header', 'the first row is a header, even if it is numeric')
    .option('--no-header', 'there is no header: columns are named 1, 2, 3')
    .option('--missing <value>', 'a cell value to read as empty, such as NA; repeatable', collectRepeatedOption);
  return addFileOptions(command).option('--dry-run', 'print the summary and store nothing');
}

function collectOneHotOption(text: string, previous: OneHotOption[] = []): OneHotOption[] {
  const [, scheme, columns] = /^([^=]+)=(.+)$/.exec(text) ?? [];
  if (!scheme) throw new InvalidArgumentError('Expected SCHEME=COLUMN,COLUMN, such as tags=rude,threat.');
  return [...previous, { scheme, columns: columns.split(',') }];
}

function collectDateFormatOption(text: string, previous: DateFormatOption[] = []): DateFormatOption[] {
  const [, column, format] = /^(.+)=([^=]+)$/.exec(text) ?? [];
  if (!column) throw new InvalidArgumentError('Expected COLUMN=FORMAT, such as created=epoch-s or day=dd.MM.yyyy.');
  return [...previous, { column, format }];
}

function parseDelimiter(text: string): string {
  if (text === '' || /["\r\n]/.test(text)) throw new InvalidArgumentError('Expected a character such as | or \\t.');
  return text === '\\t' || text === 'tab' ? '\t' : text;
}

function parseOnOff(text: string): boolean {
  if (text !== 'on' && text !== 'off') throw new InvalidArgumentError('Expected on or off.');
  return text === 'on';
}
