#!/usr/bin/env node
// `engines` only warns at installation, so this file must run on any Node.js: it imports other modules after the check.
const MIN_NODE_VERSION = '26.8';

const [major, minor] = process.versions.node.split('.').map(Number);
const [minMajor, minMinor] = MIN_NODE_VERSION.split('.').map(Number);
if (major < minMajor || (major === minMajor && minor < minMinor)) {
  console.error(`Corpuscope needs Node.js ${MIN_NODE_VERSION} or later, but this is ${process.version}.`);
  process.exit(1);
}

// Saves about 100 ms per start. The default location, in the temporary directory, is writable by other users.
const { enableCompileCache } = await import('node:module');
enableCompileCache(`${import.meta.dirname}/../../node_modules/.cache/corpuscope`);

try {
  (await import('../common/env-file.ts')).loadEnvFile('.env', process.env);
} catch (error) {
  console.error(`error: ${(error as Error).message}`);
  process.exit(1);
}

// Disables the development checks of dependencies, which slow down every request.
process.env.NODE_ENV ??= 'production';

const { main } = await import('./main.ts');
await main(process.argv);
