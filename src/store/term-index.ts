// Term vectors, and the vocabulary that maps term ids to text.
import type { PositionList } from '../collections/position-list.ts';
import type { TermVectorRows } from './counting/count-engine.ts';
import { buildVisibilityCondition, planScanBatches, runQuery, scanBatches, type ReadContext } from './read-context.ts';
import { buildRowCondition, createPostingCostFunction, getBlockIndex, type ScanBatch } from './scan-batches.ts';
import { readInts, sql, toIntArray, toTextArray, type Sql } from './sql.ts';
import type { Staging } from './staging.ts';

const TERMS_PER_ROW = 20_000;
const TERMS_PER_STATEMENT = 100_000;

/** Lists of integers, stored consecutively in one array. */
class IntLists {
  readonly #offsets: number[] = [0];
  #values: Int32Array = new Int32Array(1 << 12);

  get offsets(): Int32Array {
    return Int32Array.from(this.#offsets);
  }

  get values(): Int32Array {
    return this.#values.subarray(0, this.#offsets.at(-1));
  }

  push(values: Int32Array): void {
    const start = this.#offsets.at(-1)!;
    if (start + values.length > this.#values.length) {
      const grown = new Int32Array(4 * start + values.length);
      grown.set(this.#values);
      this.#values = grown;
    }
    this.#values.set(values, start);
    this.#offsets.push(start + values.length);
  }
}

/** The term vectors of one INSERT statement. */
export class VectorBatch {
  readonly #positions: number[] = [];
  readonly #terms: IntLists = new IntLists();
  readonly #repeats: IntLists = new IntLists();

  add(position: number, { terms, repeats }: { terms: Int32Array; repeats: Int32Array }): void {
    this.#positions.push(position);
    this.#terms.push(terms);
    this.#repeats.push(repeats);
  }

  stage(staging: Staging): Promise<void> {
    return stageTermVectors(staging, {
      positions: Int32Array.from(this.#positions),
      offsets: this.#terms.offsets,
      terms: this.#terms.values,
      repeatOffsets: this.#repeats.offsets,
      repeats: this.#repeats.values,
    });
  }
}

async function stageTermVectors(staging: Staging, vectors: TermVectorRows): Promise<void> {
  const { positions, offsets, terms, repeatOffsets, repeats } = vectors;
  // Slicing the array of one large document would double the time for which its statement blocks PGlite.
  const buildSlice = (values: Int32Array, bounds: Int32Array): Sql =>
    positions.length === 1
      ? toIntArray(values)
      : sql`(${toIntArray(values)})[(${toIntArray(bounds)})[i] + 1 : (${toIntArray(bounds)})[i + 1]]`;
  await staging.enqueue(sql`
    INSERT INTO term_vector (corpus_id, since, position, block, terms, repeats)
    SELECT ${staging.corpusId}, ${staging.revision}, position, block,
      ${buildSlice(terms, offsets)}, ${buildSlice(repeats, repeatOffsets)}
    FROM unnest(${toIntArray(positions)}, ${toIntArray(positions.map(getBlockIndex))})
      WITH ORDINALITY AS u(position, block, i)`);
  await staging.countFeed?.addVectors(vectors);
}

/** Yields the vectors of the documents in `within` that were written after `afterRevision`, in any order. */
export async function* readTermVectors(
  context: ReadContext,
  within: PositionList | undefined,
  afterRevision: number = 0,
): AsyncGenerator<TermVectorRows> {
  const buildStatement = (batch: ScanBatch): Sql => sql`
    SELECT string_agg(int4send(position) || array_send(terms) || array_send(repeats), '') AS packed FROM term_vector
    WHERE ${buildVisibilityCondition(context)} AND ${buildRowCondition(batch)} AND since > ${afterRevision}`;
  const batches = planScanBatches(context, within, createPostingCostFunction(context.corpus));
  for await (const [{ packed }] of scanBatches<{ packed: Buffer | null }>(context, batches, buildStatement)) {
    yield decodeTermVectors(readInts(packed));
  }
}

/** Each document is its position followed by two arrays in PostgreSQL's binary format. */
function decodeTermVectors(words: Int32Array): TermVectorRows {
  const positions: number[] = [];
  const [terms, repeats] = [0, 1].map(() => ({ offsets: [0], values: new Int32Array(words.length >> 1) }));
  for (let index = 0; index < words.length;) {
    positions.push(words[index++]);
    for (const { offsets, values } of [terms, repeats]) {
      // The header has three words, then two for each dimension. An empty array has no dimension.
      const dimensionCount = words[index];
      const end = offsets.at(-1)! + (dimensionCount === 0 ? 0 : words[index + 3]);
      index += 3 + 2 * dimensionCount;
      for (let target = offsets.at(-1)!; target < end; index += 2) values[target++] = words[index + 1];
      offsets.push(end);
    }
  }
  return {
    positions: Int32Array.from(positions),
    offsets: Int32Array.from(terms.offsets),
    terms: terms.values.subarray(0, terms.offsets.at(-1)),
    repeatOffsets: Int32Array.from(repeats.offsets),
    repeats: repeats.values.subarray(0, repeats.offsets.at(-1)),
  };
}

/** Yields the terms from `firstId` on, in id order. `firstId` must be a size that the vocabulary had at some revision. */
export async function* readVocabulary(context: ReadContext, firstId: number): AsyncGenerator<string[]> {
  const { id, vocabularySize } = context.corpus;
  for (let nextId = firstId; nextId < vocabularySize;) {
    const buildStatement = (): Sql => sql`
      SELECT array_to_json(terms) AS terms FROM vocabulary
      WHERE ${buildVisibilityCondition(context)} AND first_id >= ${nextId} AND first_id < ${nextId + TERMS_PER_STATEMENT}
      ORDER BY first_id`;
    const rows = await runQuery<{ terms: string[] }>(context, buildStatement, vocabularySize - nextId);
    if (rows.length === 0) throw new Error(`The vocabulary of corpus ${id} has no row for term id ${nextId}.`);
    for (const { terms } of rows) {
      nextId += terms.length;
      yield terms;
    }
  }
}

/** Stages the terms with ids in `[firstId, endId)`. */
export async function stageTerms(
  staging: Staging,
  firstId: number,
  endId: number,
  getTerm: (id: number) => string,
): Promise<void> {
  for (let start = firstId; start < endId; start += TERMS_PER_ROW) {
    const terms = Array.from({ length: Math.min(TERMS_PER_ROW, endId - start) }, (_, i) => getTerm(start + i));
    await staging.enqueue(sql`
      INSERT INTO vocabulary (corpus_id, since, first_id, terms)
      VALUES (${staging.corpusId}, ${staging.revision}, ${start}, ${toTextArray(terms)})`);
  }
}

export async function supersedeVocabulary(staging: Staging, vocabularySize: number): Promise<void> {
  await staging.supersede('vocabulary', sql`true`, vocabularySize / 100);
}
