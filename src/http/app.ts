import type { IncomingMessage, RequestListener, ServerResponse } from 'node:http';
import cors from 'cors';
import express, { type ErrorRequestHandler } from 'express';
import type { Logger } from 'pino';
import { currentRequest } from '../common/current-request.ts';
import { createBadInputError, HTTP_STATUS, quoteText, toPublicError, UserError } from '../common/errors.ts';
import { startApollo } from '../graphql/apollo.ts';
import type { Runtime } from '../services/runtime/runtime.ts';
import type { Settings } from '../common/settings.ts';
import { checkOrigin, requiresToken, authenticateRequest } from './access.ts';
import { createCorpusRoutes } from './corpus-routes.ts';
import { createGraphiqlRoute } from './graphiql-route.ts';
import { createGraphqlRoute } from './graphql-route.ts';
import { createMonitor } from './monitoring.ts';
import { buildOpeningQuery } from './opening-query.ts';
import { createTableRoutes } from './tables/table-routes.ts';

export interface AppOptions {
  readonly hasDemo: boolean;
  readonly isPrepared: () => boolean;
}

const GRAPHQL_PATHS = ['/graphql', '/graphql/'];

export async function createApp(
  runtime: Runtime,
  settings: Settings,
  { hasDemo, isPrepared }: AppOptions,
): Promise<RequestListener> {
  const { log } = runtime;
  const options = { hasDemo, requiresToken: requiresToken(settings) };
  const getOpeningQuery = (): Promise<string> => buildOpeningQuery(runtime, options);
  const apollo = await startApollo({ getOpeningQuery, requiresToken: options.requiresToken, log });
  const monitor = createMonitor(runtime);

  const handleGraphql = createGraphqlRoute(apollo, runtime, settings);
  const handleCors = settings.corsOrigins.length > 0 ? cors({ origin: [...settings.corsOrigins] }) : undefined;

  const app = express().disable('x-powered-by').disable('etag');
  app.use('/graphiql', createGraphiqlRoute(getOpeningQuery));
  app.use(createCorpusRoutes(runtime, settings), createTableRoutes(runtime, settings));
  app.get('/', (_request, response) => response.redirect('graphql'));
  app.get('/healthz', (_request, response) => void response.json({ status: 'ok' }));
  app.get('/readyz', async (_request, response) => {
    if (!isPrepared()) return void response.status(503).json({ status: 'starting' });
    await runtime.ping();
    response.json({ status: 'ready' });
  });
  app.get('/metrics', async (request, response) => {
    authenticateRequest(request, settings);
    response.type(monitor.registry.contentType).send(await monitor.registry.metrics());
  });
  app.use(({ method, path }) => {
    throw new UserError('NOT_FOUND', `There is no route for ${method} ${quoteText(path)}. The API is at /graphql.`);
  });

  app.use(((error, _request, response, _next) => sendError(error, response, log)) satisfies ErrorRequestHandler);

  async function routeRequest(request: IncomingMessage, response: ServerResponse, path: string): Promise<void> {
    response.setHeader('X-Content-Type-Options', 'nosniff');
    // Without a timeout, a response that the client never reads would stay in memory and block shutdown.
    response.on('prefinish', () => response.writableLength > 0 && response.setTimeout(settings.limits.stalledMs));
    checkOrigin(request, settings);
    // For a preflight request, the middleware sends the response and does not call `next`.
    if (handleCors) await new Promise((next) => handleCors(request, response, next));
    if (GRAPHQL_PATHS.includes(path)) await handleGraphql(request, response, request.url!.slice(path.length));
    else app(request, response);
  }

  return (request, response) => {
    const [path] = request.url!.split('?', 1);
    const id = monitor.trackRequest(request, response, path, GRAPHQL_PATHS.includes(path) ? '/graphql' : undefined);
    currentRequest.run({ id }, () => {
      routeRequest(request, response, path).catch((error: unknown) => sendError(error, response, log));
    });
  };
}

function sendError(error: unknown, response: ServerResponse, log: Logger): void {
  // Express and serve-static set a 4xx `status` on errors about malformed requests.
  const isMalformed = error instanceof Error && 'status' in error && Number(error.status) < 500;
  const { message, ...extensions } = toPublicError(isMalformed ? createBadInputError(error.message) : error, log);
  if (response.headersSent) return void response.destroy();
  if (extensions.code === 'UNAUTHENTICATED') response.setHeader('WWW-Authenticate', 'Bearer');
  if (extensions.code === 'TIMEOUT') response.setHeader('Connection', 'close');
  response.statusCode = HTTP_STATUS[extensions.code];
  response
    .setHeader('Content-Type', 'application/json; charset=utf-8')
    .end(JSON.stringify({ errors: [{ message, extensions }] }));
}
