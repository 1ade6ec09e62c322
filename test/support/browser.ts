import { existsSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { afterAll, beforeAll, describe } from '@jest/globals';
import { chromium } from 'playwright-core';

const OFFLINE_FLAGS = [
  '--disable-background-networking',
  '--disable-component-update',
  '--disable-sync',
  '--disable-quic',
  '--no-first-run',
];

const executablePath =
  process.env.CHROMIUM_PATH ||
  (process.env.PATH ?? '')
    .split(delimiter)
    .flatMap((directory) => [join(directory, 'chromium'), join(directory, 'chromium-browser')])
    .find((path) => existsSync(path));

/**
 * A `describe` whose body gets a function that opens a page in Chromium. Without a browser it is skipped with a
 * warning, except in CI, where it fails.
 */
export function describeInBrowser(name, body) {
  const isSkipped = !executablePath && process.env.CI !== 'true';
  if (isSkipped) process.stderr.write(`Skipping "${name}": there is no chromium on PATH or in CHROMIUM_PATH.\n`);

  (isSkipped ? describe.skip : describe)(name, () => {
    let browser;
    beforeAll(async () => {
      if (!executablePath) throw new Error('Expected chromium on PATH or in CHROMIUM_PATH, as CI is true.');
      browser = await chromium.launch({ executablePath, args: OFFLINE_FLAGS });
    });
    afterAll(() => browser?.close());
    body((options) => browser.newPage(options));
  });
}
