import { createTransport } from '@graphiql/toolkit';
import { GraphiQL } from 'graphiql';
import 'graphiql/style.css';
import { createElement } from 'react';
import { createRoot } from 'react-dom/client';

const DEBOUNCE_MS = 500;

globalThis.MonacoEnvironment = {
  getWorker: (_id, label) =>
    new Worker(`${label === 'json' || label === 'graphql' ? label : 'editor'}.worker.js`, { type: 'module' }),
};

const defaultQuery = await (await fetch('opening-query')).text();
const root = createRoot(document.getElementById('graphiql'));
let debounceTimer;

/** Creates a new transport, so that GraphiQL repeats the introspection query, which may require the token just entered. */
function renderGraphiql() {
  const url = new URL('../graphql', location.href).href;
  root.render(
    createElement(GraphiQL, {
      transport: createTransport({ url, supportedMethods: ['POST'], enableIncrementalDelivery: false }),
      defaultQuery,
      defaultEditorToolsVisibility: 'headers',
      onEditHeaders() {
        clearTimeout(debounceTimer);
        debounceTimer = setTimeout(renderGraphiql, DEBOUNCE_MS);
      },
    }),
  );
}

renderGraphiql();
