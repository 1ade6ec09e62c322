// Bundles GraphiQL into generated/graphiql, so that the server needs neither a CDN nor React as a dependency.
import { build } from 'esbuild';
import { globSync, rmSync, writeFileSync } from 'node:fs';
import { collectLicences } from './licences.ts';

const OUTPUT_DIRECTORY = 'generated/graphiql';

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
