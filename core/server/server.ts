import Fastify, { LogController, type FastifyHttpOptions, type RawServerDefault, type RouteOptions } from 'fastify';
import { Registry } from 'prom-client';
import type { App } from './app.js';
import { refuseOutsideBasePath, withoutBasePath } from './base-url.js';
import { Keyring } from './caller.js';
import { drainOnClose } from './drain.js';
import { compileValidator, refuseConnection, sendError, sendNotFound } from './errors.js';
import { guardRoutes } from './guard.js';
import { healthRoutes, type Readiness } from './health.js';
import { createLog, type Log } from './log.js';
import { openApiRoutes } from './openapi.js';
import type { Credential } from './credential.js';
import { keepRenewed } from './renewal.js';
import { observeRequests } from './requests.js';
import { DEFAULT_MAX_LONG_POLLS, TLS_OPTIONS, type ServerSettings } from './settings.js';

export interface ServerParts {
  readonly log?: Log;
  readonly ready?: Readiness;
  /** Of the package, for the OpenAPI document. */
  readonly version?: string;
  /** To keep renewed, besides the server's own tokens and certificate. */
  readonly credentials?: readonly Credential[];
}

const LIMITS = {
  /** A route that takes more sets its own `bodyLimit`. */
  bodyLimit: 2 ** 20,
  /** To receive a whole request, a large plan on a slow link included. */
  requestTimeout: 120_000,
  /** Of silence on a connection: more than the longest long poll. */
  connectionTimeout: 360_000,
  /** More than the 60 s of Prometheus's refresh and of most load balancers, so that they close first. */
  keepAliveTimeout: 75_000,
  /** A state's id holds a backend's key, of up to 1,024 bytes, each perhaps percent-encoded. */
  routerOptions: { maxParamLength: 4096 },
};

function fastifyOptions(log: Log, basePath: string): FastifyHttpOptions<RawServerDefault> {
  return {
    ...LIMITS,
    loggerInstance: log,
    childLoggerFactory: (parent) => parent,
    logController: new LogController({ disableRequestLogging: true }),
    pluginTimeout: 0,
    // drain.ts decides when connections may be cut, and what latecomers are told.
    forceCloseConnections: true,
    return503OnClosing: false,
    // `__proto__` is a legal key in a state or a plan, and JSON.parse makes it an ordinary one.
    onProtoPoisoning: 'ignore',
    onConstructorPoisoning: 'ignore',
    frameworkErrors: sendError,
    clientErrorHandler: refuseConnection,
    rewriteUrl: basePath ? ({ url = '/' }) => withoutBasePath(url, basePath) : undefined,
    // Given here, they keep Fastify from loading Ajv and its serialiser.
    schemaController: {
      compilersFactory: {
        buildValidator: (() => compileValidator) as never,
        buildSerializer: () => () => JSON.stringify,
      },
    },
  };
}

/** Builds a service with its guards, health checks and metrics. Add routes to it, then `listen`, or `inject` in tests. */
export async function createServer(
  settings: ServerSettings = {},
  { log = createLog({ level: 'silent' }), ready = () => {}, version = 'unknown', credentials = [] }: ServerParts = {},
): Promise<App> {
  const basePath = settings.baseUrl?.path ?? '';
  const tls = settings.tls && { https: { cert: settings.tls.cert, key: settings.tls.key, ...TLS_OPTIONS } };
  const app: App = Fastify({ ...fastifyOptions(log, basePath), ...tls }).withTypeProvider();

  const routeTable: RouteOptions[] = [];
  app.decorate('basePath', basePath).decorate('metrics', new Registry()).decorate('routeTable', routeTable);
  app.decorate('keyring', new Keyring(settings.tokens));
  app.addHook('onRoute', (route) => void routeTable.push({ ...route }));
  app.setErrorHandler(sendError).setNotFoundHandler(sendNotFound);

  observeRequests(app, settings);
  drainOnClose(app, settings.maxLongPolls ?? DEFAULT_MAX_LONG_POLLS);
  if (basePath) refuseOutsideBasePath(app);
  if (settings.corsOrigins?.length) {
    // Before the guard: a preflight request carries no token, and a page must be able to read a refusal.
    await app.register(import('@fastify/cors'), {
      origin: [...settings.corsOrigins],
      allowedHeaders: ['authorization', 'content-type'],
      strictPreflight: false,
      maxAge: 600,
    });
  }
  guardRoutes(app, settings);
  keepRenewed(app, settings, credentials);
  healthRoutes(app, ready);
  openApiRoutes(app, version);
  return app;
}
