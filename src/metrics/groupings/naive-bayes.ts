// Multinomial naive Bayes on term presence, with an exact leave-one-out fit for the training documents.
import { getRowTotals } from '../../collections/sparse-table.ts';
import { forEachRangeInSteps, type Steps } from '../../common/steps.ts';
import type { TermTable } from '../terms/table.ts';

/** The classifier's result for each document, by position. */
export interface DocumentScores {
  /** The index of the document's own group, or −1 if it has none. */
  readonly ownGroups: Int32Array;
  /** The best group other than its own, or −1 if the document was skipped. */
  readonly bestGroups: Int32Array;
  /**
   * The score of that group, less that of the document's own group or, outside the training set, of the second best,
   * divided by the square root of its number of known terms.
   */
  readonly margins: Float64Array;
}

const SMOOTHING = 0.1;
/** The weights of small counts, which almost all cells have. */
const SMALL_COUNT_WEIGHTS = Float64Array.from({ length: 4096 }, (_, count) => Math.log(1 + count / SMOOTHING));
const CELLS_PER_STEP = 1 << 17;
/** Scores whose relative difference is below this are equal but for rounding. */
const TIE_TOLERANCE = 1e-12;

export class NaiveBayesClassifier {
  readonly #table: TermTable;
  readonly #noiseGroup: number;
  readonly #classes: Int32Array;
  readonly #isKnownTerm: Uint8Array;
  /** ln(1 + A/α) for each cell of `byTerm`: what the term adds to a group's score, relative to an unseen term. */
  readonly #cellWeights: Float64Array;
  /** T + α·V by group. */
  readonly #denominators: Float64Array;
  readonly #logPriors: Float64Array;
  readonly #unseenWeights: Float64Array;
  readonly #scores: Float64Array;

  /** Trains on every non-empty group of `table` other than `noiseGroup`. */
  static *train(table: TermTable, noiseGroup: number = -1): Steps<NaiveBayesClassifier> {
    const { counts } = table.byTerm;
    const cellWeights = new Float64Array(counts.length);
    yield* forEachRangeInSteps(counts.length, CELLS_PER_STEP, (start, end) => {
      for (let cell = start; cell < end; cell++) cellWeights[cell] = computeCellWeight(counts[cell]);
    });
    return new NaiveBayesClassifier(table, noiseGroup, cellWeights);
  }

  private constructor(table: TermTable, noiseGroup: number, cellWeights: Float64Array) {
    const { byTerm, byGroup, groupSizes } = table;
    this.#table = table;
    this.#noiseGroup = noiseGroup;
    this.#classes = Int32Array.from(groupSizes.keys()).filter((group) => group !== noiseGroup && groupSizes[group] > 0);
    this.#isKnownTerm = new Uint8Array(byTerm.rowCount);
    let knownTermCount = 0;
    for (let term = 0; term < byTerm.rowCount; term++) {
      const cellCount = byTerm.offsets[term + 1] - byTerm.offsets[term];
      const isKnown = cellCount > 1 || (cellCount === 1 && byTerm.columns[byTerm.offsets[term]] !== noiseGroup);
      knownTermCount += this.#isKnownTerm[term] = Number(isKnown);
    }
    this.#cellWeights = cellWeights;
    this.#denominators = getRowTotals(byGroup).map((postingCount) => postingCount + SMOOTHING * knownTermCount);
    this.#logPriors = groupSizes.map(Math.log);
    this.#unseenWeights = this.#denominators.map((denominator) => Math.log(SMOOTHING / denominator));
    this.#scores = new Float64Array(groupSizes.length);
  }

  get classCount(): number {
    return this.#classes.length;
  }

  /** Stores in `result` the scores of the document at `position`, whose distinct terms are `terms`. */
  scoreDocument(position: number, terms: Int32Array, result: DocumentScores): void {
    const ownGroup = result.ownGroups[position] === this.#noiseGroup ? -1 : result.ownGroups[position];
    if (this.classCount < 2 || (ownGroup >= 0 && this.#table.groupSizes[ownGroup] === 1)) return;
    const termCount = this.#computeScores(terms, ownGroup);
    if (termCount === 0) return;
    const bestGroup = this.#findBestGroup(ownGroup);
    const bestScore = this.#scores[bestGroup];
    const difference = bestScore - this.#scores[ownGroup >= 0 ? ownGroup : this.#findBestGroup(bestGroup)];
    result.bestGroups[position] = bestGroup;
    result.margins[position] = Math.abs(difference) <= getTolerance(bestScore) ? 0 : difference / Math.sqrt(termCount);
  }

  /**
   * Whether `ownGroup` scores at least as high as any other for the training document whose distinct terms are `terms`.
   * False for noise, for no group (−1) and for a document that is skipped.
   */
  predictsOwnGroup(terms: Int32Array, ownGroup: number): boolean {
    if (ownGroup < 0 || ownGroup === this.#noiseGroup || this.#table.groupSizes[ownGroup] === 1) return false;
    if (this.#computeScores(terms, ownGroup) === 0) return false;
    if (this.classCount < 2) return true;
    const bestScore = this.#scores[this.#findBestGroup(ownGroup)];
    return bestScore - this.#scores[ownGroup] <= getTolerance(bestScore);
  }

  /** Fills `#scores`, with the document subtracted from `ownGroup`, and returns the number of its known terms. */
  #computeScores(terms: Int32Array, ownGroup: number): number {
    const { offsets, columns, counts } = this.#table.byTerm;
    const [scores, cellWeights] = [this.#scores.fill(0), this.#cellWeights];
    let termCount = 0;
    let ownWeight = 0;
    for (let index = 0; index < terms.length; index++) {
      const term = terms[index];
      termCount += this.#isKnownTerm[term];
      const [start, end] = [offsets[term], offsets[term + 1]];
      for (let cell = start; cell < end; cell++) {
        const group = columns[cell];
        scores[group] += cellWeights[cell];
        if (group === ownGroup) ownWeight += computeCellWeight(counts[cell] - 1);
      }
    }
    const [classes, logPriors, unseenWeights] = [this.#classes, this.#logPriors, this.#unseenWeights];
    for (let index = 0; index < classes.length; index++) {
      const group = classes[index];
      scores[group] += logPriors[group] + termCount * unseenWeights[group];
    }
    if (ownGroup >= 0) {
      const unseenWeight = Math.log(SMOOTHING / (this.#denominators[ownGroup] - termCount));
      scores[ownGroup] = ownWeight + Math.log(this.#table.groupSizes[ownGroup] - 1) + termCount * unseenWeight;
    }
    return termCount;
  }

  /** Of tied groups, returns the first by name. */
  #findBestGroup(excludedGroup: number): number {
    let bestGroup = -1;
    let threshold = -Infinity;
    const [classes, scores] = [this.#classes, this.#scores];
    for (let index = 0; index < classes.length; index++) {
      const group = classes[index];
      if (scores[group] <= threshold || group === excludedGroup) continue;
      bestGroup = group;
      threshold = scores[group] + getTolerance(scores[group]);
    }
    return bestGroup;
  }
}

function computeCellWeight(documentCount: number): number {
  return documentCount < SMALL_COUNT_WEIGHTS.length
    ? SMALL_COUNT_WEIGHTS[documentCount | 0]
    : Math.log(1 + documentCount / SMOOTHING);
}

function getTolerance(score: number): number {
  return TIE_TOLERANCE * Math.max(100, Math.abs(score));
}
