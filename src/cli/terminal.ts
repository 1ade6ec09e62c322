import { once } from 'node:events';
import { stringifyJsonLosslessly } from '../common/lossless-json.ts';
import { CONTROL_CHARACTERS } from '../common/text-format.ts';

/** Replaces each control character in `text`, line breaks included, by its JSON escape sequence. */
export function escapeControlCharacters(text: string): string {
  return text.replace(CONTROL_CHARACTERS, (control) =>
    control < ' ' ? JSON.stringify(control).slice(1, -1) : `\\u${control.charCodeAt(0).toString(16).padStart(4, '0')}`,
  );
}

function escapeLines(text: string): string {
  return text.split('\n').map(escapeControlCharacters).join('\n');
}

/** Prints a result to standard output. */
export function printLine(text: string): void {
  process.stdout.write(`${escapeLines(text)}\n`);
}

export function printJson(value: unknown): void {
  printLine(stringifyJsonLosslessly(value, 2));
}

/** Prints a status message or an error. */
export function printToStderr(text: string): void {
  process.stderr.write(`${escapeLines(text)}\n`);
}

/** Streams `chunks` to standard output, escaped only on a terminal. Returns early if the pipe is closed. */
export async function printData(chunks: Iterable<string> | AsyncIterable<string>): Promise<void> {
  const { stdout } = process;
  for await (const chunk of chunks) {
    if (stdout.write(stdout.isTTY ? escapeLines(chunk) : chunk)) continue;
    try {
      await once(stdout, 'drain');
    } catch {
      return;
    }
  }
}
