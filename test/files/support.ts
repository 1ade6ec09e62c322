import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { afterAll } from '@jest/globals';
import { planDocuments, readDocuments } from '../../src/files/documents.ts';
import { readAssignments } from '../../src/files/groupings.ts';
import { KeySet } from '../../src/files/keys.ts';
import { openTable } from '../../src/files/open-table.ts';
import { readSettings } from '../../src/common/settings.ts';

/** Creates a temporary directory for one test file, and returns it with a function that writes a file to it. */
export function useTemporaryDirectory() {
  const directory = mkdtempSync(join(tmpdir(), 'corpuscope-test-'));
  afterAll(() => rmSync(directory, { recursive: true, force: true }));
  function write(name, content) {
    const path = join(directory, name);
    mkdirSync(dirname(path), { recursive: true });
    writeFileSync(path, content);
    return path;
  }
  return { directory, write };
}

export function openTestTable(path, options = {}) {
  const expectedNames = [...(options.text ?? []), ...(options.label ?? [])];
  return openTable(path, { limits: readSettings(options.env ?? {}).limits, expectedNames, ...options });
}

/** Reads the documents of some files, with their labels as `{scheme: names}`. */
export async function readAllDocuments(paths, options = {}) {
  const tables = await Promise.all([paths].flat().map((path) => openTestTable(path, options)));
  const seenKeys = new KeySet();
  const documents = [];
  for (const plan of await planDocuments(tables, options)) {
    for await (const batch of readDocuments(plan, seenKeys)) documents.push(...batch);
  }
  return documents.map(({ labels, ...rest }) => ({
    ...rest,
    labels: labels && Object.fromEntries(labels.map(({ scheme, names }) => [scheme, names])),
  }));
}

/** Reads the grouping names of a plan, and its rows as `[key, ...groups]`. */
export async function readPlan(plan) {
  const records = (await Array.fromAsync(readAssignments(plan))).flat();
  return { names: plan.groupings.map(({ name }) => name), rows: records.map(({ key, groups }) => [key, ...groups]) };
}

export function getFixturePath(name) {
  return fileURLToPath(new URL(`fixtures/${name}`, import.meta.url));
}

export function toJsonLines(values) {
  return values.map((value) => `${JSON.stringify(value)}\n`).join('');
}
