// Compiles the package, since Node.js strips no types under node_modules. A development dependency that the source
// imports is bundled into dist/vendor: those libraries install over 100 MB in 300 packages, of which little runs.
import { build } from 'esbuild';
import { execSync } from 'node:child_process';
import { globSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, relative, sep } from 'node:path';
import { fileURLToPath } from 'node:url';
import { collectLicences } from './licences.ts';

const VENDOR_DIRECTORY = 'dist/vendor';
/** The quoted specifier of an import or a `require`, and its package's name. */
const SPECIFIER = /(?<=(?:from |import\(|require\())['"](((?:@[\w-]+\/)?[\w-]+)[\w./-]*)['"]/g;

const { devDependencies } = JSON.parse(readFileSync('package.json', 'utf8'));
const bundlesBySpecifier = new Map<string, string>();

/** The @stdlib packages are CommonJS, and stay so, because `require` must return their function itself. */
function getBundlePath(specifier: string): string {
  return `${VENDOR_DIRECTORY}/${specifier.replaceAll(/\W+/g, '-').replace(/^-/, '')}.${specifier.startsWith('@stdlib/') ? 'cjs' : 'js'}`;
}

function redirectImports(file: string): void {
  const code = readFileSync(file, 'utf8').replace(SPECIFIER, (quoted, specifier: string, packageName: string) => {
    if (!Object.hasOwn(devDependencies, packageName)) return quoted;
    const bundle = bundlesBySpecifier.getOrInsertComputed(specifier, getBundlePath);
    return `'./${relative(dirname(file), bundle).replaceAll(sep, '/')}'`;
  });
  writeFileSync(file, code);
}

rmSync('dist', { recursive: true, force: true });
execSync('node node_modules/typescript/bin/tsc', { stdio: 'inherit' });
for (const file of globSync('dist/**/*.js')) redirectImports(file);

const bundledFiles: string[] = [];
for (const [specifier, outfile] of bundlesBySpecifier) {
  const { metafile } = await build({
    // Node resolves Prisma's runtime to its CommonJS build, whose named exports a bundle would lose.
    entryPoints: [fileURLToPath(import.meta.resolve(specifier)).replace(/(?<=runtime.client\.)js$/, 'mjs')],
    outfile,
    bundle: true,
    platform: 'node',
    format: outfile.endsWith('.cjs') ? 'cjs' : 'esm',
    // An optional peer of linkedom.
    external: ['canvas'],
    legalComments: 'none',
    metafile: true,
  });
  bundledFiles.push(...Object.keys(metafile.inputs));
}
writeFileSync(`${VENDOR_DIRECTORY}/licences.txt`, collectLicences(bundledFiles));
