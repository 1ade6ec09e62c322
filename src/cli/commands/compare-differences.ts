// The part of the table of `compare` that says where two groupings differ.
import { requireResult } from '../../common/graphql-operation.ts';
import { formatGroupName } from '../../common/run-format.ts';
import { formatPercent } from '../../common/text-format.ts';
import type { Client } from '../client.ts';
import {
  DifferencesDocument,
  type DifferencesFragment,
  type DifferencesQueryVariables,
  type RegroupingFragment,
} from '../generated/operations.ts';
import { printColumns } from '../output.ts';
import { printLine } from '../terminal.ts';

type Variables = Omit<DifferencesQueryVariables, 'isByName' | 'first' | 'minShare'> & { against: string };

const MAX_DIFFERENCES = 8;
const MAX_CELLS = 100_000;
const MIN_PART_FRACTION = 0.2;

async function fetchDifferences(client: Client, variables: DifferencesQueryVariables): Promise<DifferencesFragment> {
  return requireResult((await client.graphql(DifferencesDocument, variables)).corpus?.grouping?.compare);
}

/** Prints the largest cells whose two labels differ. `labelCount` bounds the number of the other cells. */
export async function printConfusions(client: Client, variables: Variables, labelCount: number): Promise<void> {
  const { cells } = await fetchDifferences(client, {
    ...variables,
    isByName: true,
    first: Math.min(MAX_CELLS, labelCount + MAX_DIFFERENCES),
  });
  const confusions = cells!.nodes.filter(({ reference, candidate }) => reference.name !== candidate.name);
  if (confusions.length === 0) return printLine('\nNo document has different labels.');
  printLine('\nThe commonest disagreements:');
  await printColumns('table', confusions.slice(0, MAX_DIFFERENCES), {
    documents: ({ count }) => count,
    [`in ${variables.against}`]: ({ reference }) => reference.name,
    [`but in ${variables.grouping}`]: ({ candidate }) => candidate.name,
  });
}

/** Prints the largest splits and merges. */
export async function printRegroupings(client: Client, variables: Variables): Promise<void> {
  const { splits = [], merges = [] } = await fetchDifferences(client, {
    ...variables,
    isByName: false,
    first: MAX_DIFFERENCES,
    minShare: MIN_PART_FRACTION,
  });
  if (splits.length + merges.length === 0) {
    printLine(`\nNo group is split or merged into parts of at least ${formatPercent(MIN_PART_FRACTION)}.`);
  }
  await printParts(splits, 'reference', variables.against, `is split in ${variables.grouping} into`);
  await printParts(merges, 'candidate', variables.grouping, `merges from ${variables.against}`);
}

async function printParts(
  regroupings: RegroupingFragment[],
  dividedSide: 'reference' | 'candidate',
  groupHeading: string,
  partsHeading: string,
): Promise<void> {
  if (regroupings.length === 0) return;
  const partSide = dividedSide === 'reference' ? 'candidate' : 'reference';
  printLine(`\nThe largest ${dividedSide === 'reference' ? 'splits' : 'merges'}:`);
  await printColumns('table', regroupings, {
    size: ({ size }) => size,
    [`in ${groupHeading}`]: ({ parts }) => formatGroupName(parts[0][dividedSide]),
    [partsHeading]: ({ size, parts }) =>
      parts.map((part) => `${formatGroupName(part[partSide])} (${formatPercent(part.count / size)})`),
  });
}
