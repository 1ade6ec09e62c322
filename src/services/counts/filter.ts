import { hash } from 'node:crypto';
import {
  createPositionRange,
  intersectPositions,
  subtractPositions,
  unionPositions,
  type PositionList,
} from '../../collections/position-list.ts';
import { ALL_DOCUMENTS } from '../../store/catalog.ts';
import type { CountDependencies } from '../../store/change-log.ts';
import type { PositionCondition } from '../../store/counting/count-engine.ts';
import { selectPositionsByMetadata, type MetadataTest } from '../../store/metadata.ts';
import { getRedundantPositions } from '../documents/duplicate-sets.ts';
import { getCodesContainingLabels } from '../groupings/codebook.ts';
import { loadCodebook } from '../groupings/load-codebook.ts';
import type { CorpusReader, SharedContext } from '../runtime/corpus-reader.ts';
import type { Snapshot } from '../runtime/snapshot-registry.ts';
import { defineCount } from './count-cache.ts';
import { selectContainingPositions, type TermCondition } from './phrases.ts';

interface GroupCondition {
  /** `singleLabel` matches the documents with exactly one label. */
  readonly kind: 'in' | 'notIn' | 'singleLabel';
  readonly grouping: number;
  /** The codes of some of its groups. Without them, any group matches. */
  readonly groups?: readonly number[];
}

export type Condition =
  | { readonly kind: 'positions'; readonly positions: readonly number[] }
  | GroupCondition
  | ({ readonly kind: 'terms'; readonly match: 'all' | 'any' } & TermCondition)
  | ({ readonly kind: 'notTerms' } & TermCondition)
  | { readonly kind: 'notRedundant'; readonly threshold: number }
  | { readonly kind: 'metadata'; readonly tests: readonly MetadataTest[] };

/** Cheap and selective conditions come first, since each is tested only on the documents that passed the previous one. */
const EVALUATION_ORDER: readonly Condition['kind'][] = [
  'positions',
  'in',
  'singleLabel',
  'terms',
  'metadata',
  'notRedundant',
  'notIn',
  'notTerms',
];

/** These read term vectors or metadata. */
const SCANNING_KINDS: readonly Condition['kind'][] = ['terms', 'notTerms', 'metadata'];

const hashesByCondition = new WeakMap<Condition, string>();

/** A conjunction of conditions on documents, with their names resolved. */
export class Filter {
  static readonly NONE: Filter = new Filter([], 0);
  readonly conditions: readonly Condition[];
  readonly key: string;
  /** Whether a write can change the result only for the documents that it changes. */
  readonly isLocal: boolean;

  private constructor(conditions: readonly Condition[], indexRevision: number) {
    this.conditions = conditions.toSorted(
      (a, b) => EVALUATION_ORDER.indexOf(a.kind) - EVALUATION_ORDER.indexOf(b.kind),
    );
    const hashes = this.conditions.map((condition) => hashesByCondition.getOrInsertComputed(condition, hashJson));
    this.key = conditions.length === 0 ? 'all' : hashJson([indexRevision, hashes]);
    this.isLocal = conditions.every(({ kind }) => kind !== 'notRedundant');
  }

  and({ corpus, groupingsByNumber }: Snapshot, conditions: readonly Condition[]): Filter {
    const matchesAll = (condition: Condition): boolean =>
      condition.kind === 'in' &&
      !condition.groups &&
      groupingsByNumber.get(condition.grouping)?.documentCount === corpus.documentCount;
    const added = conditions.filter((condition) => !matchesAll(condition));
    return added.length === 0 ? this : new Filter([...this.conditions, ...added], corpus.indexRevision);
  }

  /** Returns the dependencies of a count of `groupings` under this filter. */
  getDependencies(groupings: readonly number[], readsDocuments: boolean): CountDependencies {
    const numbers = [...groupings];
    for (const condition of this.conditions) if ('grouping' in condition) numbers.push(condition.grouping);
    const testsDocuments = this.conditions.some(({ kind }) => kind !== 'in');
    return { groupings: numbers, documents: readsDocuments || testsDocuments || groupings.includes(ALL_DOCUMENTS) };
  }
}

export const filterPositions = defineCount<Filter, PositionList>({
  name: 'filter-positions',
  getKey: ({ key }) => key,
  getInputs: (filter) => filter.getDependencies([], filter.conditions.length === 0),
  getByteSize: ({ buffer }) => buffer.byteLength,
  shouldCache: (_, { conditions }) => conditions.length !== 1 || conditions[0].kind !== 'positions',
  estimateWork: ({ corpus }, { conditions }) =>
    conditions.some(({ kind }) => SCANNING_KINDS.includes(kind)) ? 5 * corpus.documentCount : 0,
  count: (shared, { conditions }) => evaluateConditions(shared, conditions),
  update: async (shared, { conditions, isLocal }, { value, changed }) =>
    isLocal
      ? unionPositions([subtractPositions(value, changed), await evaluateConditions(shared, conditions, changed)])
      : undefined,
});

/** Returns the documents that pass `filter`, or undefined if it has no conditions. */
export async function getFilterPositionsOrAll(reader: CorpusReader, filter: Filter): Promise<PositionList | undefined> {
  return filter.conditions.length === 0 ? undefined : getFilterPositions(reader, filter);
}

export function getFilterPositions(reader: CorpusReader, filter: Filter): Promise<PositionList> {
  return filterPositions.get(reader, filter);
}

async function evaluateConditions(
  shared: SharedContext,
  conditions: readonly Condition[],
  within?: PositionList,
): Promise<PositionList> {
  let passing = within;
  // Only a negated condition does not exclude deleted documents by itself.
  if (conditions.every(isNegated)) passing = await selectExistingPositions(shared, within);
  for (const condition of conditions) {
    const matching = await selectMatchingPositions(shared, condition, passing);
    passing = isNegated(condition) ? subtractPositions(passing!, matching) : matching;
  }
  return passing!;
}

function isNegated({ kind }: Condition): boolean {
  return kind === 'notIn' || kind === 'notRedundant' || kind === 'notTerms';
}

/** For a negated condition, returns the documents that it excludes. */
async function selectMatchingPositions(
  shared: SharedContext,
  condition: Condition,
  within: PositionList | undefined,
): Promise<PositionList> {
  const { countEngine, store } = shared;
  switch (condition.kind) {
    case 'positions':
      return intersectPositions(Int32Array.from(condition.positions), within);
    case 'notRedundant':
      return getRedundantPositions(shared, condition.threshold);
    case 'metadata':
      return selectPositionsByMetadata(store, condition.tests, within);
    case 'terms':
      return selectContainingPositions(shared, condition.match, condition, within);
    case 'notTerms':
      return selectContainingPositions(shared, 'any', condition, within);
    default:
      return countEngine.selectPositions(store, await toCodeCondition(shared, condition), within);
  }
}

async function selectExistingPositions(
  { countEngine, store, corpus }: SharedContext,
  within: PositionList | undefined,
): Promise<PositionList> {
  if (corpus.documentCount === corpus.nextPosition && !within) return createPositionRange(corpus.nextPosition);
  return countEngine.selectPositions(store, { kind: 'codes', grouping: ALL_DOCUMENTS }, within);
}

async function toCodeCondition(
  reader: CorpusReader,
  { kind, grouping, groups }: GroupCondition,
): Promise<PositionCondition> {
  if (!groups && kind !== 'singleLabel') return { kind: 'codes', grouping };
  const codebook = await loadCodebook(reader, reader.snapshot.groupingsByNumber.get(grouping)!);
  const codes = groups
    ? getCodesContainingLabels(codebook, groups)
    : Array.from(codebook.names.keys()).filter((code) => code > 0 && !codebook.sets.has(code));
  return { kind: 'codes', grouping, codes };
}

function hashJson(value: unknown): string {
  return hash('sha256', JSON.stringify(value), 'base64url');
}
