// Parameterised SQL, and arrays in PostgreSQL's binary form, which it reads several times faster than literals.
import { join, raw, sqltag as sql, type Sql } from '@prisma/client/runtime/client';

export { join, raw, sql, type Sql };

const INT4_OID = 23;
const TEXT_OID = 25;
const HEADER_BYTES = 20;

export function toIntArray(values: ArrayLike<number>): Sql {
  const buffer = allocateArray(INT4_OID, values.length, 8 * values.length);
  const words = new Int32Array(buffer.buffer, buffer.byteOffset + HEADER_BYTES, 2 * values.length);
  const source = values instanceof Int32Array ? values : new Int32Array(values);
  for (let index = 0; index < source.length; index++) {
    words[2 * index] = 4;
    words[2 * index + 1] = source[index];
  }
  buffer.subarray(HEADER_BYTES).swap32();
  return sql`${buffer}::int[]`;
}

export function toTextArray(values: readonly (string | null)[]): Sql {
  const byteCount = values.reduce((bytes, value) => bytes + 4 + (value === null ? 0 : Buffer.byteLength(value)), 0);
  const buffer = allocateArray(TEXT_OID, values.length, byteCount);
  let end = HEADER_BYTES;
  for (const value of values) {
    const length = value === null ? -1 : buffer.write(value, end + 4);
    end = buffer.writeInt32BE(length, end) + Math.max(length, 0);
  }
  return sql`${buffer}::text[]`;
}

/** Decodes the integers in a `string_agg` of `int4send` or `int8send`, 32 bits at a time. */
export function readInts(bytes: Buffer | null): Int32Array {
  const values = new Int32Array((bytes?.length ?? 0) / 4);
  const target = Buffer.from(values.buffer);
  bytes?.copy(target);
  target.swap32();
  return values;
}

/** Decodes the elements of an `array_send` of integers. */
export function readIntArray(bytes: Buffer): Int32Array {
  const words = readInts(bytes.subarray(HEADER_BYTES));
  const values = new Int32Array(words.length / 2);
  for (let index = 0; index < values.length; index++) values[index] = words[2 * index + 1];
  return values;
}

function allocateArray(elementType: number, length: number, bytes: number): Buffer {
  const buffer = Buffer.allocUnsafe(HEADER_BYTES + bytes);
  // Dimensions, flags, element type, length, lower bound.
  [1, 0, elementType, length, 1].forEach((word, i) => buffer.writeInt32BE(word, 4 * i));
  return buffer;
}
