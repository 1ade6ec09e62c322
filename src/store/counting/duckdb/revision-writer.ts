import type { PositionList } from '../../../collections/position-list.ts';
import { ALL_DOCUMENTS, type CatalogEntry } from '../../catalog.ts';
import { BLOCK_SIZE } from '../../scan-batches.ts';
import { MAX_REVISION } from '../../staging.ts';
import type { CodeBlock, TermVectorRows } from '../count-engine.ts';
import { buildManifestUpdate, type Manifest } from './copy-schema.ts';
import type { Session } from './session.ts';

/** Two of DuckDB's row groups. An insert that ends within a row group makes the next checkpoint rewrite it. */
const ROWS_PER_INSERT = 2 * 122_880;

/** Rows of three integers, stored by column. */
class RowBuffer {
  columns: Int32Array[] = [new Int32Array(0), new Int32Array(0), new Int32Array(0)];
  length: number = 0;

  reserve(rowCount: number): void {
    if (this.length + rowCount <= this.columns[0].length) return;
    this.columns = this.columns.map((column) => {
      const grown = new Int32Array(2 * (this.length + rowCount));
      grown.set(column.subarray(0, this.length));
      return grown;
    });
  }
}

/** Adds one revision to a copy, in one transaction. Calls must not overlap. */
export class RevisionWriter {
  readonly #session: Session;
  readonly #catalog: string;
  readonly #base: Manifest;
  readonly #revision: number;
  readonly #buffers: Record<'posting' | 'assignment', RowBuffer> = {
    posting: new RowBuffer(),
    assignment: new RowBuffer(),
  };
  readonly #replacedPositions: number[] = [];
  readonly #deletedPositions: number[] = [];
  readonly #replacedBlocks: { groupings: number[]; blocks: number[] } = { groupings: [], blocks: [] };
  readonly #supersededGroupings: Set<number> = new Set();
  readonly #baseGroupings: ReadonlySet<number>;

  /** `session` must have begun a transaction. */
  constructor(session: Session, catalog: string, base: Manifest, revision: number) {
    this.#session = session;
    this.#catalog = catalog;
    this.#base = base;
    this.#revision = revision;
    this.#baseGroupings = new Set([ALL_DOCUMENTS, ...base.groupings]);
  }

  async addVectors({ positions, offsets, terms, repeatOffsets, repeats }: TermVectorRows): Promise<void> {
    const buffer = this.#buffers.posting;
    buffer.reserve(terms.length);
    const [positionColumn, termColumn, repeatColumn] = buffer.columns.map((column) => column.subarray(buffer.length));
    termColumn.set(terms);
    repeatColumn.fill(0, 0, terms.length);
    for (let index = 0; index < positions.length; index++) {
      const position = positions[index];
      if (position < this.#base.nextPosition) this.#replacedPositions.push(position);
      for (let row = offsets[index]; row < offsets[index + 1]; row++) positionColumn[row] = position;
      for (let row = offsets[index], source = repeatOffsets[index]; source < repeatOffsets[index + 1];) {
        repeatColumn[row++] = repeats[source++];
      }
    }
    buffer.length += terms.length;
    await this.#flush('posting', ROWS_PER_INSERT);
  }

  async addCodeBlocks(blocks: readonly CodeBlock[]): Promise<void> {
    const buffer = this.#buffers.assignment;
    buffer.reserve(blocks.reduce((rowCount, { codes }) => rowCount + codes.length, 0));
    const [groupingColumn, positionColumn, codeColumn] = buffer.columns;
    for (const { grouping, block, codes } of blocks) {
      if (this.#baseGroupings.has(grouping) && block * BLOCK_SIZE < this.#base.nextPosition) {
        this.#replacedBlocks.groupings.push(grouping);
        this.#replacedBlocks.blocks.push(block);
      }
      let row = buffer.length;
      for (let index = 0; index < codes.length; index++) {
        if (codes[index] === 0) continue;
        groupingColumn[row] = grouping;
        positionColumn[row] = block * BLOCK_SIZE + index;
        codeColumn[row++] = codes[index];
      }
      buffer.length = row;
    }
    await this.#flush('assignment', ROWS_PER_INSERT);
  }

  supersedeGrouping(grouping: number): void {
    this.#supersededGroupings.add(grouping);
  }

  deleteDocuments(positions: PositionList): void {
    for (const position of positions) this.#deletedPositions.push(position);
  }

  /** Supersedes the rows that `entry` no longer has, commits, and returns the new manifest. */
  async commit({ corpus, groupings }: CatalogEntry): Promise<Manifest> {
    await this.#flush('posting', 1);
    await this.#flush('assignment', 1);
    const { revision, revisionId, nextPosition, indexRevision } = corpus;
    const manifest: Manifest = {
      revisions: [...this.#base.revisions, { revision, revisionId }],
      groupings: groupings.map(({ number }) => number),
      nextPosition,
      indexRevision,
    };
    await this.#supersedeAssignments(new Set(this.#base.groupings).difference(new Set(manifest.groupings)));
    // Readers skip the postings that are older than `indexRevision`, so a re-index updates none.
    if (indexRevision === this.#base.indexRevision) await this.#supersedePostings();
    await this.#session.execute(`${buildManifestUpdate(this.#catalog, manifest)}; COMMIT`);
    return manifest;
  }

  async #supersedeAssignments(deletedGroupings: ReadonlySet<number>): Promise<void> {
    const session = this.#session;
    const whole = [...this.#supersededGroupings.union(deletedGroupings)];
    if (whole.length > 0) {
      await this.#supersede('assignment', await session.buildMembershipCondition('grouping_number', whole));
    }
    if (this.#deletedPositions.length > 0) {
      await this.#supersede('assignment', await session.buildMembershipCondition('position', this.#deletedPositions));
    }
    const { groupings, blocks } = this.#replacedBlocks;
    if (blocks.length === 0) return;
    const addresses = await session.createTable({ number: Int32Array.from(groupings), block: Int32Array.from(blocks) });
    // The ranges let DuckDB skip row groups.
    await this.#supersede(
      'assignment',
      `${buildRangeCondition('grouping_number', groupings, 1)} AND ${buildRangeCondition('position', blocks, BLOCK_SIZE)}
       AND EXISTS (FROM ${addresses} WHERE number = grouping_number AND block = position // ${BLOCK_SIZE})`,
    );
  }

  /** A document has been deleted if it has lost its assignment in the grouping of all documents. */
  async #supersedePostings(): Promise<void> {
    let positions = this.#replacedPositions;
    if (this.#deletedPositions.length > 0 || this.#replacedBlocks.groupings.includes(ALL_DOCUMENTS)) {
      const members = `SELECT position FROM ${this.#catalog}.assignment WHERE grouping_number = ${ALL_DOCUMENTS}`;
      const [deleted] = await this.#session.queryColumns<[Int32Array]>(
        `${members} AND until = ${this.#revision} EXCEPT ${members} AND since = ${this.#revision}`,
      );
      positions = [...positions, ...deleted];
    }
    if (positions.length === 0) return;
    await this.#supersede('posting', await this.#session.buildMembershipCondition('position', positions));
  }

  #supersede(table: 'posting' | 'assignment', condition: string): Promise<void> {
    return this.#session.execute(`
      UPDATE ${this.#catalog}.${table} SET until = ${this.#revision}
      WHERE since < ${this.#revision} AND until = ${MAX_REVISION} AND ${condition}`);
  }

  /** Inserts the largest multiple of `multiple` rows that the buffer has. */
  async #flush(table: 'posting' | 'assignment', multiple: number): Promise<void> {
    const buffer = this.#buffers[table];
    const rowCount = buffer.length - (buffer.length % multiple);
    if (rowCount === 0) return;
    const [a, b, c] = buffer.columns.map((column) => column.subarray(0, rowCount));
    const input = await this.#session.createTable({ a, b, c });
    await this.#session.execute(`
      INSERT INTO ${this.#catalog}.${table} SELECT a, b, c, ${this.#revision}, ${MAX_REVISION} FROM ${input};
      DROP TABLE ${input}`);
    for (const column of buffer.columns) column.copyWithin(0, rowCount, buffer.length);
    buffer.length -= rowCount;
  }
}

/** The smallest range of `column` that covers the intervals `[index * length, (index + 1) * length)` of `indexes`. */
function buildRangeCondition(column: string, indexes: readonly number[], length: number): string {
  const sorted = Int32Array.from(indexes).sort();
  return `${column} >= ${sorted[0] * length} AND ${column} < ${(sorted.at(-1)! + 1) * length}`;
}
