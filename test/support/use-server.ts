import { afterAll, beforeAll } from '@jest/globals';
import { TestServer, type ServerOptions } from './server.ts';

/** A server that the tests of one file or `describe` share. */
export function useServer(options?: ServerOptions) {
  const server = new TestServer();
  beforeAll(() => server.open(options));
  afterAll(() => server.close());
  return server;
}
