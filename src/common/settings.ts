import { resolve } from 'node:path';
import { createBadInputError, quoteText } from './errors.ts';
import { getDefaultLimit, LIMITS, type Limits } from './limits.ts';

const LOG_LEVELS = ['silent', 'error', 'warn', 'info', 'debug'];
const COUNT_ENGINES = ['duckdb', 'postgres'] as const;

export interface Settings {
  readonly host: string;
  readonly port: number;
  readonly dataDir: string;
  readonly databaseUrl?: string;
  /** Undefined selects the default for the database. */
  readonly countEngine?: (typeof COUNT_ENGINES)[number];
  /** Where the DuckDB copy is stored when `databaseUrl` is set. */
  readonly cacheDir?: string;
  readonly writeToken?: string;
  readonly readToken?: string;
  readonly corsOrigins: readonly string[];
  readonly logLevel: string;
  readonly limits: Limits;
}

/** An empty variable counts as unset. */
export function readSettings(env: NodeJS.ProcessEnv = process.env): Settings {
  const readText = (name: string): string | undefined => env[name]?.trim() || undefined;
  const readInteger = (name: string, defaultValue: number, min: number, max: number): number => {
    const value = Number(readText(name) ?? defaultValue);
    if (Number.isInteger(value) && value >= min && value <= max) return value;
    throw createBadInputError(`${name} must be an integer from ${min} to ${max}, not ${quoteText(env[name]!)}.`);
  };

  const readChoice = <Choice extends string>(name: string, choices: readonly Choice[]): Choice | undefined => {
    const value = readText(name) as Choice | undefined;
    if (value === undefined || choices.includes(value)) return value;
    throw createBadInputError(`${name} must be one of ${choices.join(', ')}, not ${quoteText(value)}.`);
  };

  const cacheDir = readText('CACHE_DIR');
  const databaseUrl = readText('DATABASE_URL');
  if (databaseUrl && !/^postgres(ql)?:\/\//.test(databaseUrl)) {
    throw createBadInputError('DATABASE_URL must look like postgresql://USER:PASSWORD@HOST:PORT/DATABASE.');
  }
  const limits = Object.entries(LIMITS).map(([name, { setting }]) => {
    const defaultValue = getDefaultLimit(name as keyof Limits, process.constrainedMemory());
    const max = name.endsWith('Ms') ? 2 ** 31 - 1 : Number.MAX_SAFE_INTEGER;
    return [name, readInteger(setting, defaultValue, name === 'historyBytes' ? 0 : 1, max)];
  });

  return {
    host: readText('HOST') ?? '127.0.0.1',
    port: readInteger('PORT', 4000, 0, 65_535),
    dataDir: resolve(readText('DATA_DIR') ?? 'corpuscope-data'),
    databaseUrl: databaseUrl && toExplicitSslMode(databaseUrl),
    countEngine: readChoice('COUNT_ENGINE', COUNT_ENGINES),
    cacheDir: cacheDir && resolve(cacheDir),
    writeToken: readText('WRITE_TOKEN'),
    readToken: readText('READ_TOKEN'),
    corsOrigins: (readText('CORS_ORIGINS')?.split(',') ?? []).map(parseOrigin),
    logLevel: readChoice('LOG_LEVEL', LOG_LEVELS) ?? 'info',
    limits: Object.fromEntries(limits) as Limits,
  };
}

function parseOrigin(text: string): string {
  const origin = URL.parse(text.trim())?.origin;
  if (origin && origin !== 'null') return origin;
  throw createBadInputError(
    `CORS_ORIGINS must list origins such as https://tools.example.com, not ${quoteText(text)}.`,
  );
}

/** `pg` reads three SSL modes as `verify-full`, and warns that its next major version will verify less. */
function toExplicitSslMode(url: string): string {
  if (/[?&]uselibpqcompat=true\b/.test(url)) return url;
  return url.replace(/(?<=[?&]sslmode=)(prefer|require|verify-ca)\b/, 'verify-full');
}
