// The separability and quality of one grouping. The sample's term vectors are read once for all groupings.
import type { PositionList } from '../../collections/position-list.ts';
import { findLowerBound } from '../../collections/sparse-table.ts';
import { forEachRangeInSteps, type Steps } from '../../common/steps.ts';
import { getMeanLikelihoodGain } from '../../metrics/groupings/likelihood-gain.ts';
import { NaiveBayesClassifier } from '../../metrics/groupings/naive-bayes.ts';
import {
  computeQuality,
  SEPARABILITY_SAMPLE_SIZE,
  selectSeparabilitySampleInSteps,
} from '../../metrics/groupings/quality.ts';
import type { GroupingRecord } from '../../store/catalog.ts';
import type { TermVectorBlock } from '../../store/counting/count-engine.ts';
import { getPostingCount } from '../../store/scan-batches.ts';
import { getFilterPositions, type Filter } from '../counts/filter.ts';
import type { GroupIndex } from '../groupings/group-index.ts';
import { getGroupIndex } from '../groupings/group.ts';
import type { SharedContext } from '../runtime/corpus-reader.ts';
import type { CorpusView } from '../runtime/corpus-view.ts';
import { defineDerivedValue } from '../runtime/derived-value.ts';
import { runSteps } from '../runtime/run-steps.ts';
import { createTermTableSpec, termTables, type TermTableSpec } from '../terms/term-table.ts';
import { likelihoodGains } from './likelihood-gain.ts';

export interface GroupingQuality {
  readonly separability: number | null;
  readonly quality: number | null;
}

interface Sample {
  readonly positions: PositionList;
  readonly blocks: readonly TermVectorBlock[];
}

const UNDEFINED_QUALITY: GroupingQuality = { separability: null, quality: null };
const LOAD_BYTES_PER_POSTING = 16;
const DOCUMENTS_PER_STEP = 8;

const samples = defineDerivedValue<Filter, Sample>({
  name: 'separability-sample',
  getKey: (filter, { corpus }) => `${corpus.indexRevision}/${filter.key}`,
  getInputs: (filter) => filter.getDependencies([], true),
  getByteSize: ({ positions, blocks }) =>
    blocks.reduce((sum, { terms }) => sum + terms.byteLength, 3 * positions.byteLength),
  estimatePeakBytes: ({ corpus }) =>
    (LOAD_BYTES_PER_POSTING * getPostingCount(corpus) * SEPARABILITY_SAMPLE_SIZE) /
    Math.max(SEPARABILITY_SAMPLE_SIZE, corpus.documentCount),
  compute: async (shared, filter) => {
    const positions = await runSteps(
      shared.signal,
      selectSeparabilitySampleInSteps(await getFilterPositions(shared, filter)),
    );
    return { positions, blocks: await Array.fromAsync(shared.countEngine.listTermVectors(shared.store, positions)) };
  },
});

const qualities = defineDerivedValue<TermTableSpec, GroupingQuality>({
  name: 'quality',
  getKey: ({ key }) => key,
  getInputs: ({ inputs }) => inputs,
  getByteSize: () => 0,
  estimatePeakBytes: (reader, spec) =>
    termTables.estimatePeakBytes(reader, spec) + samples.estimatePeakBytes(reader, spec.filter),
  compute: measureQuality,
});

/** Both scores are null for a multi-label scheme, and if no document passes `filter`. */
export async function getQuality(view: CorpusView, grouping: GroupingRecord, filter: Filter): Promise<GroupingQuality> {
  if (grouping.isMultiLabel) return UNDEFINED_QUALITY;
  const spec = createTermTableSpec(view, await getGroupIndex(view, grouping), filter);
  return qualities.open(view, spec).use((quality) => quality);
}

async function measureQuality(shared: SharedContext, spec: TermTableSpec): Promise<GroupingQuality> {
  const groups = spec.groups!;
  const sample = await samples.get(shared, spec.filter);
  if (sample.positions.length === 0) return UNDEFINED_QUALITY;
  const [table, gains, ownGroups] = await Promise.all([
    termTables.get(shared, spec),
    likelihoodGains.get(shared, spec),
    readOwnGroups(shared, groups, sample.positions),
  ]);
  const classifier = await runSteps(shared.signal, NaiveBayesClassifier.train(table, groups.noise?.index));
  const separability =
    (await runSteps(shared.signal, countHitsInSteps(classifier, sample, ownGroups))) / ownGroups.length;
  const gain = getMeanLikelihoodGain(gains, undefined);
  return { separability, quality: gain === null ? null : computeQuality(gain, separability) };
}

/** Returns the group index of each of `positions`, or −1 for a document without a group. */
async function readOwnGroups(
  { countEngine, store }: SharedContext,
  { grouping, indexByCode }: GroupIndex,
  positions: PositionList,
): Promise<Int32Array> {
  const ownGroups = new Int32Array(positions.length).fill(-1);
  for await (const { rows, columns } of countEngine.listMembers(store, grouping.number, positions)) {
    for (let cell = 0; cell < rows.length; cell++)
      ownGroups[findLowerBound(positions, columns[cell])] = indexByCode[rows[cell]];
  }
  return ownGroups;
}

/** Counts the documents of `sample` that `classifier` returns to their own group. */
function* countHitsInSteps(classifier: NaiveBayesClassifier, sample: Sample, ownGroups: Int32Array): Steps<number> {
  let hitCount = 0;
  for (const { positions, offsets, terms } of sample.blocks) {
    yield* forEachRangeInSteps(positions.length, DOCUMENTS_PER_STEP, (start, end) => {
      for (let index = start; index < end; index++) {
        const ownGroup = ownGroups[findLowerBound(sample.positions, positions[index])];
        if (classifier.predictsOwnGroup(terms.subarray(offsets[index], offsets[index + 1]), ownGroup)) hitCount++;
      }
    });
  }
  return hitCount;
}
