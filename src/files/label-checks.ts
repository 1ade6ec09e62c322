// Rejects label columns that would be stored as labels that the user did not mean.
import { createBadInputError, quoteText, type UserError } from '../common/errors.ts';
import { describeColumn } from './cells.ts';
import type { Column } from './table.ts';

/** The separator between the labels in one cell, or `false` if each cell is known to be one label. */
export type SeparatorOption = string | false | undefined;

const SEPARATOR = /[,;|]/;
const INDICATOR = String.raw`(?:[01](?:\.0*)?|true|false)`;
const INDICATOR_VECTOR = new RegExp(String.raw`^\[?\s*${INDICATOR}(?:[\s,;|]+${INDICATOR})+\s*\]?$`, 'i');

/** Parses a row of a 0/1 matrix with at least two columns: a list, or a text such as `[1, 0, 0]` or `[1. 0.]`. */
export function parseIndicatorVector(cell: unknown): boolean[] | undefined {
  if (Array.isArray(cell)) {
    const isVector = cell.length > 1 && cell.every((item) => item === 0 || item === 1 || typeof item === 'boolean');
    return isVector ? cell.map(Boolean) : undefined;
  }
  if (typeof cell !== 'string' || !INDICATOR_VECTOR.test(cell.trim())) return undefined;
  return cell.match(/[\w.]+/g)!.map((item) => /^[1t]/i.test(item));
}

/** Checks the cells of one label column, in order. */
export class LabelColumnCheck {
  readonly #column: Column;
  readonly #separator: SeparatorOption;
  /** The stored labels, and the labels so far that were alone in their cell. */
  readonly #labels = new Set<string>();
  /** For each part of a label that contains a separator, that label. */
  readonly #labelsByPart = new Map<string, string>();
  #vectorSample: boolean[] | undefined;
  #hasOtherCells = false;

  constructor(column: Column, separator: SeparatorOption, storedLabels: Iterable<string> = []) {
    this.#column = column;
    this.#separator = separator;
    for (const label of storedLabels) this.#labels.add(label);
  }

  /** `names` are the labels that were read from `cell`. */
  addCell(cell: unknown, names: readonly string[]): void {
    if (names.length === 0) return;
    const isList = typeof cell !== 'string' || cell.trimStart().startsWith('[');
    const isOneLabel = !isList && (this.#separator === false || this.#labels.has(cell));
    const vector = isOneLabel ? undefined : parseIndicatorVector(cell);
    // `[0, 1]` can be the labels 0 and 1, but a list of labels has no repeats.
    if (vector && new Set(vector).size < vector.length) throw this.#createVectorError(vector);
    if (vector) this.#vectorSample ??= vector;
    else this.#hasOtherCells = true;
    if (this.#separator === undefined && !isList) this.#addLabel(names[0]);
  }

  /** Call it after the last cell. */
  finish(tableName: string): void {
    if (!this.#vectorSample || this.#hasOtherCells) return;
    throw createBadInputError(`${tableName}: ${this.#createVectorError(this.#vectorSample).message}`);
  }

  /** A cell has several labels if its parts are all integers, or if one of them is a label on its own. */
  #addLabel(label: string): void {
    const joinedLabels = this.#labelsByPart.get(label);
    if (joinedLabels !== undefined) throw this.#createSeparatorError(joinedLabels);
    if (this.#labels.has(label)) return;
    this.#labels.add(label);
    const parts = label.split(SEPARATOR).map((part) => part.trim());
    if (parts.length === 1) return;
    if (parts.every((part) => /^\d+$/.test(part)) || parts.some((part) => this.#labels.has(part))) {
      throw this.#createSeparatorError(label);
    }
    for (const part of parts) this.#labelsByPart.set(part, label);
  }

  #createSeparatorError(label: string): UserError {
    return createBadInputError(
      `${quoteText(label)} in ${describeColumn(this.#column)} looks like several labels. If it is, pass ` +
        `--label-separator '${SEPARATOR.exec(label)![0]}'; if each cell is one label, pass --no-label-separator.`,
    );
  }

  #createVectorError(vector: boolean[]): UserError {
    const names = vector.slice(0, 3).map((_, index) => `NAME${index + 1}`);
    return createBadInputError(
      `the cells of ${describeColumn(this.#column)} are 0/1 vectors, not labels. Name the label of each of its ${vector.length} ` +
        `indexes with --one-hot ${this.#column.name}=${names.join(',')}${vector.length > 3 ? ',…' : ''}, or give lists of names.`,
    );
  }
}
