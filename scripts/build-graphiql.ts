// Bundles GraphiQL into generated/graphiql, so that the server needs neither a CDN nor React as a dependency.
import { build } from 'esbuild';
import { globSync, readFileSync, rmSync, writeFileSync } from 'node:fs';

const OUTPUT_DIRECTORY = 'generated/graphiql';

/** Concatenates the licences of the packages that have code in the bundle. */
function collectLicences(bundledFiles: string[]): string {
  const directories = bundledFiles.flatMap((file) => /^.*node_modules\/(?:@[^/]+\/)?[^/]+/.exec(file) ?? []);
  return [...new Set(directories)]
    .sort()
    .map((directory) => {
      const { name, version, license } = JSON.parse(readFileSync(`${directory}/package.json`, 'utf8'));
      const texts = globSync(`${directory}/{LICEN[CS]E,licen[cs]e}*`).map((file) => readFileSync(file, 'utf8'));
      return [`# ${name} ${version} (${license})`, ...texts].join('\n\n');
    })
    .join('\n\n');
}

rmSync(OUTPUT_DIRECTORY, { recursive: true, force: true });
const { metafile } = await build({
  entryPoints: {
    index: 'scripts/graphiql/index.html',
    page: 'scripts/graphiql/page.js',
    'editor.worker': 'monaco-editor/editor/editor.worker.js',
    'json.worker': 'monaco-editor/languages/features/json/json.worker.js',
    'graphql.worker': 'monaco-graphql/esm/graphql.worker.js',
  },
  outdir: OUTPUT_DIRECTORY,
  bundle: true,
  splitting: true,
  format: 'esm',
  minify: true,
  loader: { '.html': 'copy', '.ttf': 'file' },
  // GraphiQL loads it only for subscriptions, and the API has none.
  external: ['graphql-ws'],
  metafile: true,
});
// esbuild emits an unused style sheet for each lazy chunk; page.css contains all their rules.
for (const file of globSync(`${OUTPUT_DIRECTORY}/*-*.css`)) rmSync(file);
writeFileSync(`${OUTPUT_DIRECTORY}/licences.txt`, collectLicences(Object.keys(metafile.inputs)));
