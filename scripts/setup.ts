// Installs the dependencies, then runs each step whose inputs or outputs changed.
// It runs before anything is installed, so it imports only Node's own modules. `--dist` also compiles the package.
import { spawnSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import { existsSync, globSync, mkdirSync, readFileSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { DatabaseSync } from 'node:sqlite';

interface Step {
  name: string;
  script: string;
  /** What the script reads, apart from the modules that it imports. */
  inputs: string[];
  outputs: string[];
}

const STEPS: Step[] = [
  {
    name: 'types',
    script: 'scripts/generate.ts',
    inputs: ['schema.graphql', 'prisma/schema.prisma', 'src/graphql/models.ts', 'src/{common,cli,report}/**/*.graphql'],
    outputs: ['src/{store,graphql,common,cli,report}/generated/**'],
  },
  {
    name: 'graphiql',
    script: 'scripts/build-graphiql.ts',
    inputs: ['scripts/graphiql/**'],
    outputs: ['generated/graphiql/**'],
  },
  { name: 'demo', script: 'scripts/build-demo.ts', inputs: ['scripts/demo/**'], outputs: ['generated/demo/**'] },
];
const DIST: Step = {
  name: 'dist',
  script: 'scripts/build-dist.ts',
  inputs: ['src/**', 'tsconfig.json'],
  outputs: ['dist/**'],
};
const STATE_DIRECTORY = 'generated/setup';

/** Standard input and output belong to the command that follows the set-up, which may be in a pipe. */
function runCommand(command: string): void {
  const { status } = spawnSync(command, { shell: true, stdio: ['ignore', process.stderr, process.stderr] });
  if (status === 0) return;
  console.error(`The set-up stopped, because this command failed: ${command}`);
  process.exit(1);
}

function readLockedPackages(lockFile: string): Record<string, { version?: string; optional?: boolean }> {
  return existsSync(lockFile) ? JSON.parse(readFileSync(lockFile, 'utf8')).packages : {};
}

/** npm lists what it has installed in node_modules/.package-lock.json. Other platforms' binaries are optional. */
function isInstalled(): boolean {
  const installed = readLockedPackages('node_modules/.package-lock.json');
  return Object.entries(readLockedPackages('package-lock.json')).every(
    ([path, { version, optional }]) =>
      path === '' || (installed[path] ? installed[path].version === version : optional),
  );
}

/** A module and all the modules of the project that it imports, directly or not. */
function listImportedModules(script: string): string[] {
  const modules = new Set([script]);
  for (const module of modules) {
    for (const [, path] of readFileSync(module, 'utf8').matchAll(/from '(\.[^']+\.ts)';$/gm)) {
      const imported = join(dirname(module), path);
      if (existsSync(imported)) modules.add(imported);
    }
  }
  return [...modules];
}

function hashFiles(patterns: string[]): string {
  const hash = createHash('sha256');
  for (const file of globSync(patterns).sort()) {
    if (statSync(file).isFile()) hash.update(`\0${file}\0`).update(readFileSync(file));
  }
  return hash.digest('hex');
}

function runStepIfStale({ name, script, inputs, outputs }: Step): void {
  const stampFile = join(STATE_DIRECTORY, name);
  const inputHash = hashFiles(['package-lock.json', ...listImportedModules(script), ...inputs]);
  const computeStamp = (): string => `${inputHash} ${hashFiles(outputs)}`;
  if (existsSync(stampFile) && readFileSync(stampFile, 'utf8') === computeStamp()) return;
  console.error(`Building ${name}…`);
  rmSync(stampFile, { force: true });
  runCommand(`node ${script}`);
  writeFileSync(stampFile, computeStamp());
}

process.chdir(join(import.meta.dirname, '..'));
mkdirSync(STATE_DIRECTORY, { recursive: true });

// Serializes concurrent set-ups. Unlike a lock file, this lock ends with its process.
using lock = new DatabaseSync(join(STATE_DIRECTORY, 'lock'), { timeout: 30 * 60_000 });
lock.exec('BEGIN EXCLUSIVE');

if (!isInstalled()) {
  console.error('Installing the dependencies…');
  // With scripts, npm would run this file again as `prepare`. No dependency needs its own.
  runCommand('npm install --include=dev --no-save --ignore-scripts --no-global --no-dry-run');
}
for (const step of process.argv.includes('--dist') ? [...STEPS, DIST] : STEPS) runStepIfStale(step);
