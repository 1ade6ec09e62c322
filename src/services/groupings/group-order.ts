import type { Direction } from '../../metrics/order.ts';
import { getMeanLikelihoodGain } from '../../metrics/groupings/likelihood-gain.ts';
import { Filter } from '../counts/filter.ts';
import { likelihoodGains } from '../review/likelihood-gain.ts';
import type { CorpusView } from '../runtime/corpus-view.ts';
import { createTermTableSpec } from '../terms/term-table.ts';
import type { GroupIndex } from './group-index.ts';

/** Gains are compared at this many decimals, so that rounding noise in a sum does not split a tie. */
const GAIN_DECIMALS = 12;

/** Returns the indexes of `groups` in order. In either direction, ties go by name and null values come last. */
export async function orderGroups(
  view: CorpusView,
  groups: GroupIndex,
  field: 'SIZE' | 'NAME' | 'LIKELIHOOD_GAIN',
  direction: Direction | null | undefined,
): Promise<Int32Array> {
  if (field === 'SIZE' && direction !== 'ASC') return groups.indexesBySize;
  const indexes = Int32Array.from(groups.codes.keys());
  if (field === 'NAME') return direction === 'DESC' ? indexes.reverse() : indexes;
  const values =
    field === 'SIZE' ? Array.from(indexes, (index) => groups.at(index).size) : await listGains(view, groups);
  const sign = direction === 'ASC' ? 1 : -1;
  const keys = Float64Array.from(values, (value) => (value === null ? Infinity : sign * value));
  return indexes.sort((a, b) => keys[a] - keys[b] || a - b);
}

function listGains(view: CorpusView, groups: GroupIndex): Promise<(number | null)[]> {
  return likelihoodGains.open(view, createTermTableSpec(view, groups, Filter.NONE)).use((gains) =>
    Array.from(groups.codes, (_, index) => {
      const gain = getMeanLikelihoodGain(gains, index);
      return gain && Number(gain.toFixed(GAIN_DECIMALS));
    }),
  );
}
