// Run in a project that has installed only Corpuscope.
import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { registerHooks } from 'node:module';

const readJson = (path) => JSON.parse(readFileSync(path, 'utf8'));

// No development dependency comes along, not even as an optional peer, unless a library needs it for itself.
const { devDependencies } = readJson('node_modules/corpuscope/package.json');
const installed = Object.keys(readJson('package-lock.json').packages).map((path) => path.split('node_modules/').at(-1));
const SHARED_WITH_LIBRARIES = /^@types\/|^@prisma\/driver-adapter-utils$/;
assert.deepEqual(
  installed.filter((name) => Object.hasOwn(devDependencies, name) && !SHARED_WITH_LIBRARIES.test(name)),
  [],
);

const loaded = [];
registerHooks({
  load(url, context, next) {
    loaded.push(url);
    return next(url, context);
  },
});
await import('corpuscope/metrics');
assert.ok(loaded.some((url) => url.endsWith('/dist/metrics/index.js')));
assert.deepEqual(
  loaded.filter((url) =>
    /\/corpuscope\/dist\/(?!metrics\/|collections\/|common\/)|\/node_modules\/(@apollo|@prisma|@electric-sql|express|graphql|pg)\//.test(
      url,
    ),
  ),
  [],
);
