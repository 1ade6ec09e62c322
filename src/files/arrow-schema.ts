// Parquet has no type for a duration and no time zones. Arrow's writers keep both in the footer, as a FlatBuffer of the
// Arrow schema. The slot numbers below are the field orders in Arrow's Message.fbs and Schema.fbs.

export interface ArrowField {
  name: string | undefined;
  children: ArrowField[];
  timeZone?: string;
  /** Set for a duration: the nanoseconds in its unit. */
  durationUnit?: bigint;
}

const TYPE_IDS = { timestamp: 10, duration: 18 };
/** By `TimeUnit`. */
const UNIT_NANOSECONDS = [1_000_000_000n, 1_000_000n, 1000n, 1n];

/** Parses the value of the footer's key `ARROW:schema`. Throws a RangeError if it is corrupt. */
export function parseArrowSchema(base64: string): ArrowField[] {
  const bytes = Buffer.from(base64, 'base64');
  const followOffset = (offset: number): number => offset + bytes.readUInt32LE(offset);
  // Offsets can be shared, so a corrupt schema could otherwise describe exponentially many fields.
  let remainingFieldCount = bytes.length;

  /** Returns the offset of a table's field, or `undefined` if the field has its default value. */
  function findSlot(table: number, slot: number): number | undefined {
    const vtable = table - bytes.readInt32LE(table);
    const entry = 4 + 2 * slot;
    const offset = entry < bytes.readUInt16LE(vtable) ? bytes.readUInt16LE(vtable + entry) : 0;
    return offset === 0 ? undefined : table + offset;
  }

  function findObject(table: number, slot: number): number | undefined {
    const offset = findSlot(table, slot);
    return offset && followOffset(offset);
  }

  function readString(table: number, slot: number): string | undefined {
    const start = findObject(table, slot);
    return start === undefined ? undefined : bytes.toString('utf8', start + 4, start + 4 + bytes.readUInt32LE(start));
  }

  function readByte(table: number, slot: number): number | undefined {
    const offset = findSlot(table, slot);
    return offset && bytes.readUInt8(offset);
  }

  function readFields(table: number, slot: number): ArrowField[] {
    const vector = findObject(table, slot);
    if (vector === undefined) return [];
    const length = bytes.readUInt32LE(vector);
    if ((remainingFieldCount -= length) < 0) throw new RangeError('its Arrow schema has more fields than bytes');
    return Array.from({ length }, (_, index) => {
      const field = followOffset(vector + 4 + 4 * index);
      const [typeId, type] = [readByte(field, 2), findObject(field, 3)!];
      return {
        name: readString(field, 0),
        children: readFields(field, 5),
        timeZone: typeId === TYPE_IDS.timestamp ? readString(type, 1) : undefined,
        durationUnit: typeId === TYPE_IDS.duration ? UNIT_NANOSECONDS[readByte(type, 0) ?? 1] : undefined,
      };
    });
  }

  // The message follows its length, which follows a continuation marker since Arrow 0.15.
  const message = followOffset(bytes.readInt32LE(0) === -1 ? 8 : 4);
  return readFields(findObject(message, 2)!, 1);
}
