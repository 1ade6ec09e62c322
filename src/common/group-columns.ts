// The compact form of one grouping's rows in the groupings route: each distinct value once, and an index for each row.

export interface GroupColumn<Value> {
  readonly values: readonly Value[];
  /** Base64 of unsigned little-endian integers: one byte each for up to 256 `values`, two for up to 65,536, else four. */
  readonly indexes: string;
}

type IndexArray = Uint8Array | Uint16Array | Uint32Array;

function getIndexType(valueCount: number): typeof Uint8Array | typeof Uint16Array | typeof Uint32Array {
  if (valueCount <= 2 ** 8) return Uint8Array;
  return valueCount <= 2 ** 16 ? Uint16Array : Uint32Array;
}

export function encodeGroupColumn<Value>(rowCount: number, getValue: (row: number) => Value): GroupColumn<Value> {
  const indexesByValue = new Map<Value, number>();
  const indexes = new Uint32Array(rowCount);
  for (let row = 0; row < rowCount; row++)
    indexes[row] = indexesByValue.getOrInsert(getValue(row), indexesByValue.size);
  const { buffer } = new (getIndexType(indexesByValue.size))(indexes);
  return { values: [...indexesByValue.keys()], indexes: new Uint8Array(buffer).toBase64() };
}

/** Returns undefined unless `indexes` is the Base64 of whole indexes that all lie within `values`. */
export function decodeGroupIndexes({ values, indexes }: GroupColumn<unknown>): IndexArray | undefined {
  let decoded: IndexArray;
  try {
    decoded = new (getIndexType(values.length))(Uint8Array.fromBase64(indexes).buffer);
  } catch {
    return undefined;
  }
  for (let row = 0; row < decoded.length; row++) if (decoded[row] >= values.length) return undefined;
  return decoded;
}
