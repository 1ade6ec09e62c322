import type { ServerResponse } from 'node:http';
import { UserError } from '../common/errors.ts';
import type { Runtime } from '../services/runtime/runtime.ts';
import { RequestContext } from '../services/runtime/request-context.ts';

const REQUEST_ENDED_ERROR = new UserError('TIMEOUT', 'The request has ended.');

/**
 * Returns a context whose signal is that of `controller`. It is aborted when the client disconnects, and also after a
 * complete response, because resolvers can still be running when a sibling field has failed.
 */
export function openRequestContext(
  runtime: Runtime,
  response: ServerResponse,
  controller: AbortController = new AbortController(),
): RequestContext {
  if (response.closed) controller.abort(REQUEST_ENDED_ERROR);
  response.on('close', () => controller.abort(REQUEST_ENDED_ERROR));
  return new RequestContext(runtime, controller.signal);
}
