import { InvalidArgumentError, Option } from 'commander';

function parsePositiveNumber(text: string): number {
  if (!(Number(text) > 0 && Number.isFinite(Number(text))))
    throw new InvalidArgumentError('Expected a number above 0.');
  return Number(text);
}

export function parsePositiveInteger(text: string): number {
  if (!Number.isInteger(Number(text))) throw new InvalidArgumentError('Expected an integer.');
  return parsePositiveNumber(text);
}

export const FILE_HELP =
  'JSON Lines of {id, text, labels: {scheme: name}}, gzipped or not (default: a synthetic corpus)';

export const scaleOption = new Option('--scale <factor>', 'resize the synthetic corpora, for a quick trial')
  .argParser(parsePositiveNumber)
  .default(1);
