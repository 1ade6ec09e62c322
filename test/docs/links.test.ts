import { expect, test } from '@jest/globals';
import { existsSync, globSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';

const readText = (path) => readFileSync(path, 'utf8');

/** Returns the anchors that GitHub generates from the headings of a page. */
const listAnchors = (path) =>
  [...readText(path).matchAll(/^#+ (.+)$/gm)].map(([, heading]) =>
    heading
      .toLowerCase()
      .replace(/[^\p{L}\p{N} _-]/gu, '')
      .replaceAll(' ', '-'),
  );

test.each(globSync(['*.md', 'docs/*.md']))('the links of %s lead to files and headings that exist', (page) => {
  const links = [...readText(page).matchAll(/\]\((?!https?:)([^)]+)\)/g)].map(([, link]) => link);
  const brokenLinks = links.filter((link) => {
    const [file, anchor] = link.split('#');
    const target = file ? join(dirname(page), file) : page;
    return !existsSync(target) || (anchor !== undefined && !listAnchors(target).includes(anchor));
  });
  expect(brokenLinks).toEqual([]);
});
