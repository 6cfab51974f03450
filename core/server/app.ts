// What a route module sees: `export function routes(app: App, deps): void`.
import type {
  FastifyBaseLogger,
  FastifyInstance,
  FastifyReply,
  FastifyRequest,
  FastifyTypeProvider,
  RawReplyDefaultExpression,
  RawRequestDefaultExpression,
  RawServerDefault,
  RouteOptions,
} from 'fastify';
import type { Registry } from 'prom-client';
import type { output, ZodType } from 'zod';
import type { Scope } from '../model/access.js';
import type { Caller, Keyring } from './caller.js';

/** A function chooses per request. It runs before validation, so it sees the query as it was sent. */
export type RouteScope = Scope | 'public' | ((request: FastifyRequest) => Scope);

/** Zod schemas type and check what comes in. Those of answers only document, so a route may send prepared bytes. */
interface ZodRequests extends FastifyTypeProvider {
  validator: this['schema'] extends ZodType ? output<this['schema']> : unknown;
  serializer: unknown;
}

export type App = FastifyInstance<
  RawServerDefault,
  RawRequestDefaultExpression,
  RawReplyDefaultExpression,
  FastifyBaseLogger,
  ZodRequests
>;

declare module 'fastify' {
  interface FastifyContextConfig {
    /** Required: registering a route without one throws. */
    scope?: RouteScope;
  }

  interface FastifySchema {
    summary?: string;
    description?: string;
    tags?: readonly string[];
    /** Leaves the route out of the OpenAPI document. */
    hide?: boolean;
  }

  interface FastifyRequest {
    caller: Caller;
  }

  interface FastifyInstance {
    /** Parts register their own metrics here. Confined tokens are never shown them. */
    metrics: Registry;
    /** The path of `--base-url`, or empty. Routes are declared without it; only links and redirects need it. */
    basePath: string;
    keyring: Keyring;
    routeTable: readonly RouteOptions[];
    /**
     * Runs `wait` as one of a limited number of long polls, or throws a 429. The signal aborts when the client leaves
     * or the server begins to stop: `wait` should then return what it has.
     */
    longPoll<T>(reply: Pick<FastifyReply, 'raw'>, wait: (signal: AbortSignal) => Promise<T>): Promise<T>;
  }
}
