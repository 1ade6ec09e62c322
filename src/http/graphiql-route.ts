import { join } from 'node:path';
import express from 'express';

const BUNDLE_DIRECTORY = join(import.meta.dirname, '../../generated/graphiql');

/** Users enter tokens on this page, so it must not connect to other hosts or be framed by other sites. */
const CONTENT_SECURITY_POLICY = [
  "default-src 'self'",
  "style-src 'self' 'unsafe-inline'",
  "font-src 'self' data:",
  "img-src 'self' data:",
  "frame-ancestors 'none'",
].join('; ');

/** Serves the bundled GraphiQL, which needs no internet access. Mount it as a sibling of `/graphql`. */
export function createGraphiqlRoute(getOpeningQuery: () => Promise<string>): express.Router {
  return express
    .Router()
    .get('/opening-query', async (_request, response) => void response.type('text').send(await getOpeningQuery()))
    .use(
      express.static(BUNDLE_DIRECTORY, {
        setHeaders: (response) => response.setHeader('Content-Security-Policy', CONTENT_SECURITY_POLICY),
      }),
    );
}
