import { UserError } from '../common/errors.ts';
import { stringifyJsonLosslessly } from '../common/lossless-json.ts';
import { readSettings } from '../common/settings.ts';
import { locateError } from '../files/map-rows.ts';
import type { ReadOptions, Table } from '../files/table.ts';
import { type Progress, showProgress } from './progress.ts';

/** The flags shared by all commands that read tables. */
export interface FileFlags extends Omit<ReadOptions, 'limits' | 'expectedNames' | 'rowCache' | 'onProgress'> {
  dryRun?: boolean;
}

const ROW_CACHE_BYTES = 64 * 2 ** 20;

/** The read options of one command, with a progress bar for each phase. */
export class InputReader {
  readonly options: ReadOptions;
  #progress: Progress | undefined;

  /** `columnNames` are the columns that other flags name. */
  constructor(flags: FileFlags, columnNames: string[] = []) {
    this.options = {
      ...flags,
      expectedNames: flags.key ? [flags.key, ...columnNames] : columnNames,
      limits: readSettings().limits,
      rowCache: { remainingBytes: ROW_CACHE_BYTES },
      onProgress: (name, fraction) => this.#progress?.update(name, fraction),
    };
  }

  /** Runs `task` while showing a progress bar with the title `verb`. */
  async runPhase<Result>(verb: string, task: () => Promise<Result>): Promise<Result> {
    using progress = await showProgress(verb);
    this.#progress = progress;
    try {
      return await task();
    } finally {
      this.#progress = undefined;
    }
  }
}

export function toJsonLines(values: readonly unknown[]): string {
  let lines = '';
  for (const value of values) lines += `${stringifyJsonLosslessly(value)}\n`;
  return lines;
}

/** If the server's `error` is about a line of the request body, prefixes it with the corresponding file, row and column. */
export async function locateServerError(
  error: unknown,
  tables: readonly Table[],
  headerLineCount: number,
): Promise<unknown> {
  if (!(error instanceof UserError) || error.line === undefined || error.line <= headerLineCount) return error;
  return locateError(error, tables, error.line - headerLineCount - 1);
}
