// Results go to standard output as Markdown, and progress to standard error.
import { availableParallelism, cpus, machine, totalmem, type } from 'node:os';

const formatSignificantDigits = (value: number): string => value.toLocaleString('en', { maximumSignificantDigits: 3 });

export function formatCount(count: number): string {
  return Math.round(count).toLocaleString('en');
}

export function formatTime(milliseconds: number): string {
  if (Number.isNaN(milliseconds)) return '';
  if (milliseconds < 1000) return `${formatSignificantDigits(milliseconds)} ms`;
  return `${formatSignificantDigits(milliseconds / 1000)} s`;
}

export function formatBytes(bytes: number): string {
  return `${formatSignificantDigits(bytes / 1e6)} MB`;
}

export function formatRatio(ratio: number): string {
  return `${formatSignificantDigits(ratio)}x`;
}

export function printParagraph(text: string): void {
  console.log(`${text}\n`);
}

export function printTable(header: string[], rows: string[][]): void {
  const lines = [header, header.map(() => '---'), ...rows].map((cells) =>
    cells.map((cell) => cell.replaceAll('|', '\\|').replaceAll(/\p{Cc}/gu, ' ')),
  );
  printParagraph(lines.map((cells) => `| ${cells.join(' | ')} |`).join('\n'));
}

export function printMachine({ embedded = !process.env.TEST_DATABASE_URL } = {}): void {
  const hardware = `${availableParallelism()} cores of ${cpus()[0].model}, ${Math.round(totalmem() / 2 ** 30)} GiB`;
  const database = embedded ? 'the embedded database' : 'a PostgreSQL server';
  printParagraph(
    `${hardware}, ${type()} on ${machine()}. Node.js ${process.versions.node}, ${database}, requests not logged.`,
  );
}
