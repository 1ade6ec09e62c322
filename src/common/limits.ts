import { UserError } from './errors.ts';

const MEBIBYTE = 2 ** 20;

/** Every limit that has a setting, with its default. docs/operations.md explains them. */
export const LIMITS = {
  requestBytes: { setting: 'MAX_REQUEST_BYTES', defaultValue: 128 * MEBIBYTE },
  documentBytes: { setting: 'MAX_DOCUMENT_BYTES', defaultValue: 8 * MEBIBYTE },
  decompressedBytes: { setting: 'MAX_UNPACKED_BYTES', defaultValue: 16_384 * MEBIBYTE },
  compressionRatio: { setting: 'MAX_UNPACKED_RATIO', defaultValue: 100 },
  rowCharacters: { setting: 'MAX_ROW_CHARACTERS', defaultValue: 32 * MEBIBYTE },
  fileFields: { setting: 'MAX_FILE_FIELDS', defaultValue: 16_384 },
  workbookBytes: { setting: 'MAX_WORKBOOK_BYTES', defaultValue: 1024 * MEBIBYTE },
  workbookCells: { setting: 'MAX_WORKBOOK_CELLS', defaultValue: 100_000_000 },
  responseCharacters: { setting: 'MAX_ANSWER_TEXT', defaultValue: 256 * MEBIBYTE },
  first: { setting: 'MAX_FIRST', defaultValue: 100_000 },
  depth: { setting: 'MAX_DEPTH', defaultValue: 20 },
  queryTokens: { setting: 'MAX_QUERY_TOKENS', defaultValue: 100_000 },
  cost: { setting: 'MAX_COST', defaultValue: 2_000_000 },
  resamples: { setting: 'MAX_RESAMPLES', defaultValue: 10_000 },
  similarityRuns: { setting: 'MAX_SIMILARITY_RUNS', defaultValue: 1_000 },
  queryMs: { setting: 'QUERY_TIMEOUT_MS', defaultValue: 120_000 },
  lockTimeoutMs: { setting: 'LOCK_TIMEOUT_MS', defaultValue: 120_000 },
  stalledMs: { setting: 'STALLED_TIMEOUT_MS', defaultValue: 120_000 },
  cacheBytes: { setting: 'CACHE_BYTES', defaultValue: 768 * MEBIBYTE },
  workingMemoryBytes: { setting: 'WORKING_MEMORY_BYTES', defaultValue: 512 * MEBIBYTE },
  duckdbMemoryBytes: { setting: 'DUCKDB_MEMORY_BYTES', defaultValue: 512 * MEBIBYTE },
  historyBytes: { setting: 'HISTORY_BYTES', defaultValue: 256 * MEBIBYTE },
  storedCountBytes: { setting: 'STORED_COUNT_BYTES', defaultValue: 1024 * MEBIBYTE },
} as const;

/** The limits that bound the server's memory. Their defaults fit `FULL_MEMORY_BYTES`. */
const MEMORY_LIMITS: readonly (keyof Limits)[] = [
  'cacheBytes',
  'workingMemoryBytes',
  'duckdbMemoryBytes',
  'requestBytes',
  'responseCharacters',
  'cost',
];
const FULL_MEMORY_BYTES = 2.5e9;
/** What a server with the embedded database uses apart from those limits. */
const BASE_MEMORY_BYTES = 0.6e9;
const MIN_MEMORY_SCALE = 1 / 16;

/** `memoryBytes` is a result of `process.constrainedMemory()`, which is 0 or huge if there is no constraint. */
export function getDefaultLimit(limit: keyof Limits, memoryBytes: number): number {
  const { defaultValue } = LIMITS[limit];
  if (memoryBytes === 0 || memoryBytes >= FULL_MEMORY_BYTES || !MEMORY_LIMITS.includes(limit)) return defaultValue;
  const scale = (memoryBytes - BASE_MEMORY_BYTES) / (FULL_MEMORY_BYTES - BASE_MEMORY_BYTES);
  return Math.floor(defaultValue * Math.max(MIN_MEMORY_SCALE, scale));
}

/** A gzip segment that decompresses to at most this size may exceed `compressionRatio`, as a list of clusters often does. */
export const RATIO_FLOOR_BYTES = 64 * MEBIBYTE;

export type Limits = Readonly<Record<keyof typeof LIMITS, number>>;

/** `quantity` describes the measured value, as in "The request's size in bytes". */
export function createLimitError(limits: Limits, limit: keyof Limits, quantity: string, advice?: string): UserError {
  const problem = `${quantity} is over the limit of ${limits[limit].toLocaleString('en')} (${LIMITS[limit].setting}).`;
  return new UserError('LIMIT_EXCEEDED', advice ? `${problem} ${advice}` : problem);
}

export function enforceLimit(limits: Limits, limit: keyof Limits, value: number, quantity: string): void {
  if (value > limits[limit]) throw createLimitError(limits, limit, `${quantity}, ${value.toLocaleString('en')},`);
}
