// What happens to every request: who sent it, the headers of its answer, its count and its line in the log.
import type { FastifyReply, FastifyRequest } from 'fastify';
import { Counter } from 'prom-client';
import type { App } from './app.js';
import { callerIdentifier } from './caller.js';
import { pathOf } from './errors.js';
import type { ServerSettings } from './settings.js';

/** A route may replace any of these. */
const DEFAULT_HEADERS = {
  'cache-control': 'no-store',
  'content-security-policy':
    "default-src 'self'; img-src 'self' data:; base-uri 'self'; form-action 'self'; frame-ancestors 'none'",
  'referrer-policy': 'same-origin',
  'x-content-type-options': 'nosniff',
};

const MAX_REFUSALS_LOGGED_A_MINUTE = 60;

export function observeRequests(app: App, settings: ServerSettings): void {
  const identify = callerIdentifier(settings, app.keyring);
  const debugging = app.log.level === 'debug';
  const requests = new Counter({
    name: 'kabang_http_requests_total',
    help: 'Requests answered, by route and status.',
    labelNames: ['route', 'status'],
    registers: [app.metrics],
  });
  let refusals = { minute: 0, count: 0 };

  /** Writes and refusals are worth a line. Polls are not, and a client stuck on a wrong token must not fill the disk. */
  function levelOf(request: FastifyRequest, status: number): 'warn' | 'info' | 'debug' {
    // A browser's first request has no password: that is how it learns to ask for one.
    if (status === 403 || (status === 401 && request.headers.authorization !== undefined)) {
      const minute = Math.floor(Date.now() / 60_000);
      refusals = { minute, count: minute === refusals.minute ? refusals.count + 1 : 1 };
      return refusals.count <= MAX_REFUSALS_LOGGED_A_MINUTE ? 'warn' : 'debug';
    }
    return request.method === 'POST' && status < 400 ? 'info' : 'debug';
  }

  function record(request: FastifyRequest, { statusCode }: FastifyReply): void {
    requests.inc({ route: request.routeOptions.url ?? 'unknown', status: statusCode });
    const level = levelOf(request, statusCode);
    if (level === 'debug' && !debugging) return;
    const { name, identity } = request.caller;
    const who = { token: name, user: identity?.user ?? identity?.email, from: request.ip };
    app.log[level](who, `${request.method} ${pathOf(request)} answered ${statusCode}`);
  }

  app.decorateRequest('caller');
  app.addHook('onRequest', (request, reply, done) => {
    request.caller = identify(request.raw);
    reply.headers(DEFAULT_HEADERS);
    reply.raw.once('finish', () => record(request, reply));
    done();
  });
}
