import { stopwords } from '@orama/stopwords/english';
import { randomLcg, randomNormal } from 'd3-random';
import { DEFAULT_ANALYZER } from '../../src/text/analyzer-settings.ts';
import { createAnalyzer } from '../../src/text/analyzer.ts';
import { StringTable } from '../../src/collections/string-table.ts';

const DIMENSION_COUNT = 20;
const ITERATION_COUNT = 8;
const MIN_DOCUMENT_FREQUENCY = 5;

/** The docs quote the scores of the demo's runs, so this list is independent of the analyzer's built-in one. */
const STOP_WORDS = stopwords.filter((word) => !word.includes("'"));

interface SparseRow {
  terms: Int32Array;
  weights: Float64Array;
}

function computeDotProduct(a: Float64Array, b: Float64Array): number {
  return a.reduce((sum, value, index) => sum + value * b[index], 0);
}

function toUnitVector(vector: Float64Array): Float64Array {
  const length = Math.sqrt(computeDotProduct(vector, vector));
  return vector.map((value) => value / length);
}

/** Returns a unit-length row for each text: term presence weighted by inverse document frequency. */
function buildIdfRows(texts: string[]): { rows: SparseRow[]; termCount: number } {
  const analyzer = createAnalyzer({ ...DEFAULT_ANALYZER, minLength: 3, stopWords: STOP_WORDS });
  const vocabulary = new StringTable();
  const documents = texts.map((text) => analyzer.vectorize(text, vocabulary).terms.slice());
  const frequencies = new Int32Array(vocabulary.size);
  for (const terms of documents) for (const term of terms) frequencies[term]++;
  const rows = documents.map((allTerms) => {
    const terms = allTerms.filter((term) => frequencies[term] >= MIN_DOCUMENT_FREQUENCY);
    return {
      terms,
      weights: toUnitVector(Float64Array.from(terms, (term) => Math.log(texts.length / frequencies[term]))),
    };
  });
  return { rows, termCount: vocabulary.size };
}

function projectRow({ terms, weights }: SparseRow, axis: Float64Array): number {
  let sum = 0;
  for (let index = 0; index < terms.length; index++) sum += weights[index] * axis[terms[index]];
  return sum;
}

/** One step of subspace iteration: multiplies each axis by XᵀX, then applies Gram–Schmidt orthonormalization. */
function refineAxes(axes: Float64Array[], rows: SparseRow[]): Float64Array[] {
  const refined: Float64Array[] = [];
  for (const axis of axes) {
    const next = new Float64Array(axis.length);
    for (const row of rows) {
      const coordinate = projectRow(row, axis);
      for (let index = 0; index < row.terms.length; index++) next[row.terms[index]] += coordinate * row.weights[index];
    }
    for (const previousAxis of refined) {
      const projection = computeDotProduct(next, previousAxis);
      for (let index = 0; index < next.length; index++) next[index] -= projection * previousAxis[index];
    }
    refined.push(toUnitVector(next));
  }
  return refined;
}

/** Returns a dense unit vector for each text, by latent semantic analysis. */
export function embedTexts(texts: string[]): number[][] {
  const { rows, termCount } = buildIdfRows(texts);
  const sampleGaussian = randomNormal.source(randomLcg(0))();
  let axes: Float64Array[] = Array.from({ length: DIMENSION_COUNT }, () =>
    new Float64Array(termCount).map(() => sampleGaussian()),
  );
  for (let index = 0; index < ITERATION_COUNT; index++) axes = refineAxes(axes, rows);
  return rows.map((row) => Array.from(toUnitVector(Float64Array.from(axes, (axis) => projectRow(row, axis)))));
}
