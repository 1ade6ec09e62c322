import { ApolloServer, type ApolloServerPlugin, type GraphQLRequestListener } from '@apollo/server';
import { ApolloServerErrorCode, unwrapResolverError } from '@apollo/server/errors';
import {
  ApolloServerPluginCacheControlDisabled,
  ApolloServerPluginInlineTraceDisabled,
  ApolloServerPluginSchemaReportingDisabled,
  ApolloServerPluginUsageReportingDisabled,
} from '@apollo/server/plugin/disabled';
import { ApolloServerPluginLandingPageLocalDefault } from '@apollo/server/plugin/landingPage/default';
import { InMemoryLRUCache } from '@apollo/utils.keyvaluecache';
import { GraphQLError, OperationTypeNode, type DocumentNode, type GraphQLFormattedError } from 'graphql';
import type { Logger } from 'pino';
import { HTTP_STATUS, toPublicError, UserError } from '../common/errors.ts';
import { assertExactIds, stripCompositeArguments } from './arguments.ts';
import { checkOperation } from './cost.ts';
import type { ExecutionContext } from './execution.ts';
import { schema } from './schema.ts';

interface ApolloOptions {
  /** Returns the operations that Apollo Sandbox opens with. */
  readonly getOpeningQuery: () => Promise<string>;
  readonly requiresToken: boolean;
  readonly log: Logger;
}

/** A parsed query retains its tokens, about 100 bytes for each character. Apollo's default size function omits them. */
const MAX_CACHED_QUERY_CHARACTERS = 100_000;

const requestListener: GraphQLRequestListener<ExecutionContext> = {
  async didResolveOperation(requestContext) {
    const { document, operation, request, contextValue } = requestContext;
    if (!operation) return;
    const variables = request.variables ?? {};
    try {
      if (operation.operation === OperationTypeNode.MUTATION && !contextValue.mayWrite) throw createReadOnlyError();
      checkOperation({ schema, document, operation, variables }, contextValue.request.limits);
      assertExactIds(schema, operation, variables);
    } catch (error) {
      if (!(error instanceof UserError)) throw error;
      const status = error.code === 'LIMIT_EXCEEDED' ? 400 : HTTP_STATUS[error.code];
      throw new GraphQLError(error.message, { extensions: { code: error.code, http: { status } } });
    }
    Object.assign(requestContext, { document: stripCompositeArguments(schema, document) });
  },

  async willSendResponse({ request, response, source, errors, contextValue: { execution } }) {
    if (response.body.kind !== 'single') return;
    if (errors?.[0].extensions.code === ApolloServerErrorCode.REQUEST_ABORTED) {
      // An exceeded limit or a timeout is an execution error, like one that a resolver throws.
      response.http.status = 200;
      response.body.singleResult.data = null;
    } else if (execution.budget.needsStreaming) {
      execution.largeResult = response.body.singleResult;
      response.body.singleResult = {};
    }
    // GraphQL over HTTP requires status 200 for every well-formed request that accepts only application/json.
    const acceptsOnlyJson = request.http?.headers.get('accept') === 'application/json';
    if (response.http.status === 400 && source !== undefined && acceptsOnlyJson) response.http.status = 200;
  },
};

export function createReadOnlyError(): UserError {
  return new UserError('FORBIDDEN', 'Write operations require WRITE_TOKEN, but the request used READ_TOKEN.');
}

/** Apollo's plugin takes a fixed document, so one is created for each request of the page. */
function createSandboxPlugin({ getOpeningQuery, requiresToken }: ApolloOptions): ApolloServerPlugin {
  return {
    async serverWillStart(service) {
      const renderPage = async (): Promise<string> => {
        const plugin = ApolloServerPluginLandingPageLocalDefault({
          document: await getOpeningQuery(),
          ...(requiresToken && { headers: { Authorization: 'Bearer PASTE_YOUR_TOKEN' } }),
          footer: false,
          embed: { runTelemetry: false },
        });
        const { html } = await (await plugin.serverWillStart!(service))!.renderLandingPage!();
        return typeof html === 'string' ? html : html();
      };
      return { renderLandingPage: async () => ({ html: renderPage }) };
    },
  };
}

/** The server ignores NODE_ENV and Apollo's environment variables, and sends no telemetry. */
export async function startApollo(options: ApolloOptions): Promise<ApolloServer<ExecutionContext>> {
  const { log } = options;
  const server = new ApolloServer<ExecutionContext>({
    schema,
    introspection: true,
    includeStacktraceInErrorResponses: false,
    persistedQueries: false,
    documentStore: new InMemoryLRUCache<DocumentNode>({
      maxSize: MAX_CACHED_QUERY_CHARACTERS,
      sizeCalculation: ({ loc }) => loc!.source.body.length,
    }),
    stopOnTerminationSignals: false,
    logger: log,
    formatError: (formatted, error) => formatError(formatted, getCause(error), log),
    plugins: [
      { requestDidStart: async () => requestListener },
      createSandboxPlugin(options),
      ApolloServerPluginCacheControlDisabled(),
      ApolloServerPluginInlineTraceDisabled(),
      ApolloServerPluginSchemaReportingDisabled(),
      ApolloServerPluginUsageReportingDisabled(),
    ],
  });
  await server.start();
  return server;
}

/** Returns what a resolver threw, or the reason for which the request was aborted. */
function getCause(error: unknown): unknown {
  const isAbort = error instanceof GraphQLError && error.extensions.code === ApolloServerErrorCode.REQUEST_ABORTED;
  return isAbort ? error.cause : unwrapResolverError(error);
}

function formatError(formatted: GraphQLFormattedError, cause: unknown, log: Logger): GraphQLFormattedError {
  const hasCode = formatted.extensions?.code !== 'INTERNAL_SERVER_ERROR';
  // Errors of graphql-js about the request or an argument are public. Its errors about a result indicate a server bug.
  if (cause instanceof GraphQLError && (hasCode || !formatted.path || cause.message.startsWith('Argument '))) {
    return hasCode ? formatted : { ...formatted, extensions: { code: 'BAD_USER_INPUT' } };
  }
  const { message, code } = toPublicError(cause, log);
  return { ...formatted, message, extensions: { code } };
}
