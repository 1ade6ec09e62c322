// The routes that take a table of plain records, such as a data frame, and read it by the rules of the import commands.
import express, { type Request, type Response } from 'express';
import type { Settings } from '../../common/settings.ts';
import { createReadOnlyError } from '../../graphql/apollo.ts';
import type { Runtime } from '../../services/runtime/runtime.ts';
import { authenticateRequest } from '../access.ts';
import { openRequestContext } from '../open-request-context.ts';
import { readQueryParameters } from '../query-parameters.ts';

/** Loaded on first use, because the files layer would slow the server's start. */
const HANDLER_LOADERS = {
  documents: async () => (await import('./table-documents.ts')).postDocumentTable,
  grouping: async () => (await import('./table-grouping.ts')).postGroupingTable,
  index: async () => (await import('./table-index.ts')).compareIndex,
};

export function createTableRoutes(runtime: Runtime, settings: Settings): express.Router {
  const router = express.Router();
  for (const [path, loadHandler] of Object.entries(HANDLER_LOADERS)) {
    router.post(`/corpora/:name/table/${path}`, async (request: Request<{ name: string }>, response: Response) => {
      if (authenticateRequest(request, settings) !== 'write') throw createReadOnlyError();
      readQueryParameters(request, []);
      using context = openRequestContext(runtime, response);
      const handleRequest = await loadHandler();
      response.json(await handleRequest(context, request.params.name, request));
    });
  }
  return router;
}
