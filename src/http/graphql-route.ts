import type { IncomingMessage, ServerResponse } from 'node:http';
import { HeaderMap, type ApolloServer } from '@apollo/server';
import { createBadInputError, quoteText } from '../common/errors.ts';
import { parseJsonLosslessly } from '../common/lossless-json.ts';
import type { Settings } from '../common/settings.ts';
import { checkQueryText } from '../graphql/cost.ts';
import { Execution, type ExecutionContext } from '../graphql/execution.ts';
import { ResponseQueue } from '../graphql/response-queue.ts';
import type { Runtime } from '../services/runtime/runtime.ts';
import { authenticateRequest } from './access.ts';
import { readJson } from './body.ts';
import { openRequestContext } from './open-request-context.ts';
import { streamResult } from './stream-result.ts';

type Route = (request: IncomingMessage, response: ServerResponse, search: string) => Promise<void>;

/** The route bypasses Express, whose overhead exceeds the execution time of a small query. */
export function createGraphqlRoute(
  apollo: ApolloServer<ExecutionContext>,
  runtime: Runtime,
  settings: Settings,
): Route {
  const { limits } = runtime;
  const responseQueue = new ResponseQueue();
  return async (request, response, search) => {
    const method = request.method!;
    const queryInUrl = search ? new URLSearchParams(search).get('query') : null;
    // A GET without a query requests the Sandbox page, for which Apollo does not call `context`.
    const permission = method === 'GET' && queryInUrl === null ? undefined : authenticateRequest(request, settings);
    const body = method === 'POST' ? await readBody(request, runtime) : undefined;
    const query = body?.query ?? queryInUrl;
    if (typeof query === 'string') checkQueryText(query, limits);

    const headers = new HeaderMap();
    for (const [name, value] of Object.entries(request.headers)) headers.set(name, String(value));
    const controller = new AbortController();
    const { signal } = controller;
    using execution = new Execution(limits, controller, responseQueue);
    let result;
    {
      using requestContext = openRequestContext(runtime, response, controller);
      requestContext.setDeadline((error) => controller.abort(error));
      result = await apollo.executeHTTPGraphQLRequest({
        httpGraphQLRequest: { method, headers, search: normalizeVariables(search), body, signal },
        context: async () => ({
          request: requestContext,
          execution,
          mayWrite: (permission ?? authenticateRequest(request, settings)) === 'write',
        }),
      });
    }

    if (result.body.kind !== 'complete') throw new Error('Expected a complete response, as @defer is not enabled.');
    response.statusCode = result.status ?? 200;
    response.setHeaders(result.headers);
    if (execution.largeResult) await streamResult(response.setTimeout(limits.stalledMs), execution.largeResult, signal);
    else if (result.headers.get('content-type') !== 'text/html') response.end(result.body.string);
    else
      response.setHeader('Content-Type', 'text/html; charset=utf-8').end(addGraphiqlLink(result.body.string, request));
  };
}

async function readBody(request: IncomingMessage, { limits }: Runtime): Promise<Record<string, unknown> | undefined> {
  const contentType = request.headers['content-type'] ?? '';
  if (!/^application\/json\b/i.test(contentType)) {
    throw createBadInputError(
      `Expected a POST to /graphql to have "Content-Type: application/json", but got ${quoteText(contentType)}.`,
    );
  }
  return (await readJson(request, limits)) as Record<string, unknown> | undefined;
}

/** Apollo reads `?variables=` with `JSON.parse`, which rounds large integers. This quotes them first, as in a POST. */
function normalizeVariables(search: string): string {
  if (!search) return search;
  const parameters = new URLSearchParams(search);
  const values = parameters.getAll('variables');
  if (values.length !== 1 || !values[0]) return search;
  try {
    parameters.set('variables', JSON.stringify(parseJsonLosslessly(values[0])));
  } catch (error) {
    // Apollo reports invalid JSON.
    if (!(error instanceof SyntaxError)) throw error;
  }
  return `?${parameters.toString()}`;
}

/** Apollo Sandbox loads from a CDN. When that fails, its page shows a fallback message, below an empty full-page element. */
function addGraphiqlLink(sandboxPage: string, { url }: IncomingMessage): string {
  const href = url!.startsWith('/graphql/') ? '../graphiql/' : 'graphiql/';
  return sandboxPage
    .replace('</style>', '#embeddableSandbox:empty { display: none; }</style>')
    .replace(/<div class="fallback">.*?<\/p>/s, `$&<p><a href="${href}">Open GraphiQL</a>, which works offline.</p>`);
}
