import { hash, timingSafeEqual } from 'node:crypto';
import type { IncomingMessage } from 'node:http';
import { isIPv4 } from 'node:net';
import { createBadInputError, quoteText, UserError } from '../common/errors.ts';
import type { Settings } from '../common/settings.ts';

export type Permission = 'read' | 'write';

export function requiresToken({ readToken, writeToken }: Settings): boolean {
  return Boolean(readToken ?? writeToken);
}

export function checkAddress(settings: Settings): void {
  if (requiresToken(settings) || isLoopback(settings.host)) return;
  throw createBadInputError(
    `HOST=${settings.host} would let anyone who can reach this machine read and delete everything. ` +
      'Set WRITE_TOKEN (and READ_TOKEN for readers), or leave HOST at 127.0.0.1.',
  );
}

/** Without a token, a loopback connection is the only credential, so cross-site requests and DNS rebinding are rejected. */
export function checkOrigin({ headers }: IncomingMessage, settings: Settings): void {
  if (requiresToken(settings)) return;
  const { host = '', origin } = headers;
  if (!isLoopback(host.replace(/:\d+$/, ''))) {
    throw new UserError(
      'FORBIDDEN',
      `Expected the Host header to be localhost, because no token is set, but got ${quoteText(host)}.`,
    );
  }
  if (origin !== undefined && settings.corsOrigins.includes(origin)) return;
  const site = headers['sec-fetch-site'] ?? 'none';
  if ((origin !== undefined && origin !== `http://${host}`) || (site !== 'none' && site !== 'same-origin')) {
    throw new UserError(
      'FORBIDDEN',
      'Cross-site requests are rejected. Open the URL directly, or add the origin to CORS_ORIGINS.',
    );
  }
}

export function authenticateRequest({ headers }: IncomingMessage, settings: Settings): Permission {
  if (!requiresToken(settings)) return 'write';
  const bearerToken = /^Bearer +(.+)$/i.exec(headers.authorization ?? '')?.[1];
  if (bearerToken === undefined)
    throw new UserError('UNAUTHENTICATED', 'This server requires the header "Authorization: Bearer TOKEN".');
  const [isWriteToken, isReadToken] = [settings.writeToken, settings.readToken].map(
    (token) => token !== undefined && isEqualInConstantTime(bearerToken, token),
  );
  if (isWriteToken || isReadToken) return isWriteToken ? 'write' : 'read';
  throw new UserError('UNAUTHENTICATED', 'The bearer token matches neither READ_TOKEN nor WRITE_TOKEN.');
}

/** Compares fixed-length digests, so that the timing does not reveal the length of the token either. */
function isEqualInConstantTime(a: string, b: string): boolean {
  return timingSafeEqual(hash('sha256', a, 'buffer'), hash('sha256', b, 'buffer'));
}

function isLoopback(host: string): boolean {
  return ['localhost', '::1', '[::1]'].includes(host.toLowerCase()) || (isIPv4(host) && host.startsWith('127.'));
}
