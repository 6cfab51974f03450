import { maxHeaderSize, STATUS_CODES } from 'node:http';
import type { Socket } from 'node:net';
import type { FastifyError, FastifyReply, FastifyRequest, FastifySchemaCompiler } from 'fastify';
import type { core, ZodType } from 'zod';
import { ApiError, type ErrorBody } from '../model/errors.js';
import { allows, type Caller } from './caller.js';

const METHODS = ['GET', 'HEAD', 'POST', 'PUT', 'PATCH', 'DELETE'];
const MAX_PROBLEMS_SHOWN = 5;

function describeIssue(issue: core.$ZodIssue, noun: string): string {
  // The place of a value among those of a repeated parameter is no part of its name.
  const named = (path: PropertyKey[]): string => `${noun} "${noun === 'field' ? path.join('.') : String(path[0])}"`;
  if (issue.code === 'unrecognized_keys') {
    return issue.keys.map((key) => `unknown ${named([...issue.path, key])}`).join('; ');
  }
  if (issue.path.length === 0) return issue.message;
  return `${named(issue.path)}: ${issue.code === 'invalid_type' && issue.input === undefined ? 'is required' : issue.message}`;
}

export const compileValidator: FastifySchemaCompiler<ZodType> = ({ schema, httpPart }) => {
  const noun = httpPart === 'body' ? 'field' : 'parameter';
  function check(data: unknown): { value: unknown } | { error: ApiError } {
    const result = schema.safeParse(data, { reportInput: true });
    if (result.success) return { value: result.data };
    const problems = result.error.issues.slice(0, MAX_PROBLEMS_SHOWN).map((issue) => describeIssue(issue, noun));
    return { error: new ApiError(400, 'Bad request', problems.join('; ')) };
  }
  if (httpPart !== 'querystring') return check;
  // Most polls have no parameters, and that query needs checking only once.
  let plain: ReturnType<typeof check> | undefined;
  return (query: object) => (Object.keys(query).length === 0 ? (plain ??= check(query)) : check(query));
};

function refusalFor(error: unknown, request: FastifyRequest): ApiError {
  if (error instanceof ApiError) return error;
  const { code, statusCode = 500, message = '' } = (error ?? {}) as Partial<FastifyError>;
  if (code === 'FST_ERR_CTP_BODY_TOO_LARGE') {
    const limit = request.routeOptions.bodyLimit / 2 ** 20;
    return new ApiError(413, 'Request too large', `The body of this request may be at most ${limit} MiB.`);
  }
  // Other libraries put a backend's status on their errors; only Fastify's own describe the request.
  if (statusCode < 500 && typeof code === 'string' && code.startsWith('FST_')) {
    return new ApiError(statusCode, STATUS_CODES[statusCode] ?? 'Bad request', message);
  }
  request.log.error({ err: error, request: request.id }, `${request.method} ${pathOf(request)} failed`);
  return new ApiError(500, 'Internal error', `The server's log has the cause, under ${request.id}.`);
}

/** Without the query, which may hold what someone searched for. */
export function pathOf(request: FastifyRequest): string {
  return request.url.split('?', 1)[0] ?? '';
}

/** Why a service is unavailable names sources and states, which only a caller who sees the whole fleet may learn. */
function detailsFor({ status, details }: ApiError, caller: Caller | undefined): string {
  if (status !== 503 || (caller && allows(caller, 'discovery') && !caller.only)) return details;
  return 'Try again later. A token that sees the whole fleet is told the reason.';
}

export function sendError(error: unknown, request: FastifyRequest, reply: FastifyReply): void {
  const refusal = refusalFor(error, request);
  const body: ErrorBody = { error: refusal.error, details: detailsFor(refusal, request.caller) };
  // The route may have described the answer that it meant to send.
  reply.removeHeader('content-encoding').removeHeader('etag').header('cache-control', 'no-store');
  reply.code(refusal.status).type('application/json').send(JSON.stringify(body));
}

export function sendNotFound(request: FastifyRequest, reply: FastifyReply): void {
  const path = pathOf(request);
  const allowed = METHODS.filter((method) => {
    const route = request.server.findRoute({ method, url: path });
    // The pages' catch-all route matches every path, and so says nothing of this one.
    return route !== null && route.params['*'] === undefined;
  });
  if (allowed.length === 0 || allowed.includes(request.method)) {
    sendError(new ApiError(404, 'Not found', `Nothing is served at ${path}.`), request, reply);
    return;
  }
  reply.header('allow', allowed.join(', '));
  sendError(new ApiError(405, 'Method not allowed', `${path} takes ${allowed.join(', ')}.`), request, reply);
}

const UNPARSED_REQUESTS: Record<string, [status: number, details: string]> = {
  HPE_HEADER_OVERFLOW: [431, `The URL and the headers together may be at most ${maxHeaderSize / 1024} KiB.`],
  ERR_HTTP_REQUEST_TIMEOUT: [408, 'The request did not arrive in time.'],
};

/** For what Node refuses before there is a request to answer. */
export function refuseConnection({ code }: { code: string }, socket: Socket): void {
  if (socket.writable && code !== 'ECONNRESET') {
    const [status, details] = UNPARSED_REQUESTS[code] ?? [400, 'The request is not valid HTTP.'];
    const body = JSON.stringify({ error: STATUS_CODES[status] ?? '', details } satisfies ErrorBody);
    const headers = `content-type: application/json\r\ncontent-length: ${body.length}\r\nconnection: close`;
    socket.write(`HTTP/1.1 ${status} ${STATUS_CODES[status]}\r\n${headers}\r\n\r\n${body}`);
  }
  socket.destroy();
}
