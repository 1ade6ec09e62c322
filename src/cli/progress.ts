import type { SingleBar } from 'cli-progress';
import { escapeControlCharacters } from './terminal.ts';

/** A progress bar on standard error, if that is a terminal. It is cleared on disposal. */
export interface Progress extends Disposable {
  update: (subject: string, fraction: number) => void;
}

export async function showProgress(verb: string): Promise<Progress> {
  if (!process.stderr.isTTY) return { update: () => {}, [Symbol.dispose]: () => {} };
  const { default: cliProgress } = await import('cli-progress');
  const bar: SingleBar = new cliProgress.SingleBar({
    format: `${verb} [{bar}] {percentage}% {subject}`,
    barsize: 30,
    clearOnComplete: true,
    // Truncates long lines. Otherwise the library disables the terminal's line wrapping, and Ctrl-C leaves it disabled.
    linewrap: true,
  });
  return {
    update(subject, fraction) {
      const payload = { subject: escapeControlCharacters(subject) };
      if (bar.isActive) bar.update(fraction, payload);
      else bar.start(1, fraction, payload);
    },
    [Symbol.dispose]: () => bar.stop(),
  };
}
