// Decides, before a body is read or a route runs, whether a request may go on.
import type { FastifyReply, FastifyRequest } from 'fastify';
import type { Scope } from '../model/access.js';
import { ApiError } from '../model/errors.js';
import { isLoopback } from './addresses.js';
import type { App } from './app.js';
import { allows } from './caller.js';
import { DEFAULT_LISTEN, type ServerSettings } from './settings.js';

const READING_METHODS = new Set(['GET', 'HEAD', 'OPTIONS']);
const CHALLENGES = ['Basic realm="Kabang", charset="UTF-8"', 'Bearer realm="Kabang"'];

/** A page on any site can point its own name at 127.0.0.1, and so read a server that asks for no token. */
function hostCheck({ listen = DEFAULT_LISTEN, tokens, baseUrl }: ServerSettings): (request: FastifyRequest) => void {
  if (tokens?.length || !isLoopback(listen.host)) return () => {};
  const publicName = baseUrl?.origin && new URL(baseUrl.origin).hostname;
  let lastAccepted: string | undefined;
  return (request) => {
    const { host } = request.headers;
    if (host === undefined || host === lastAccepted) return;
    const name = host.toLowerCase().replace(/:\d*$/, '');
    if (name !== publicName && !isLoopback(name)) {
      const fix = 'Behind a proxy, give its whole URL as --base-url, or configure tokens.';
      throw new ApiError(403, 'Foreign Host header', `Without tokens this server answers only as localhost. ${fix}`);
    }
    lastAccepted = host;
  };
}

/** A browser adds a remembered password to any site's form post. Programs send neither of these headers. */
function refuseCrossSiteWrite(request: FastifyRequest, { baseUrl, corsOrigins }: ServerSettings): void {
  if (READING_METHODS.has(request.method)) return;
  const { origin, host, 'sec-fetch-site': site } = request.headers;
  if (site === 'same-origin' || site === 'none') return;
  if (origin === undefined && site === undefined) return;
  if (origin !== undefined && (origin === baseUrl?.origin || corsOrigins?.includes(origin))) return;
  if (site === undefined && (origin === `http://${host}` || origin === `https://${host}`)) return;
  throw new ApiError(403, 'Cross-site request', 'A page of another site may write only if cors.origins lists it.');
}

function requireScope(request: FastifyRequest, reply: FastifyReply, scope: Scope): void {
  const { caller } = request;
  if (allows(caller, scope)) return;
  if (caller.name !== undefined) {
    const details = `This needs the scope "${scope}". The token "${caller.name}" has: ${caller.scopes.join(', ')}.`;
    throw new ApiError(403, 'Forbidden', details);
  }
  reply.header('www-authenticate', CHALLENGES);
  const cause = request.headers.authorization === undefined ? 'No token was sent' : 'The token is not known';
  const fix = 'Send one as "Authorization: Bearer TOKEN", or as the password of any user name.';
  throw new ApiError(401, 'Unauthorized', `${cause}. ${fix}`);
}

export function guardRoutes(app: App, settings: ServerSettings): void {
  const checkHost = hostCheck(settings);

  app.addHook('onRoute', ({ method, url, config }) => {
    if (config?.scope === undefined) throw new Error(`The route ${String(method)} ${url} declares no config.scope`);
  });

  app.addHook('onRequest', (request, reply, done) => {
    checkHost(request);
    refuseCrossSiteWrite(request, settings);
    // Only the answer for an unknown path has no scope.
    const { scope = 'public' } = request.routeOptions.config;
    if (scope !== 'public') requireScope(request, reply, typeof scope === 'function' ? scope(request) : scope);
    done();
  });
}
