// Requests to plain REST backends, and the checks that an answer really is the backend's.
import { unescape } from 'node:querystring';
import type { z } from 'zod';
import type { Exchange } from '../../core/net/transport.js';
import { Refusal, unexpectedAnswer } from './failures.js';
import { SourceError } from './source.js';
import type { Answer, SourceTransport } from './transport.js';

const MAX_REDIRECTS = 5;

export function basicAuthorization(username: string, password = ''): string {
  return `Basic ${Buffer.from(`${username}:${password}`).toString('base64')}`;
}

/** `path` under `base`, which may have a path of its own. Undefined parameters are left out. */
export function urlOf(base: string, path: string, query: Record<string, string | undefined> = {}): URL {
  const url = new URL(base);
  url.pathname = url.pathname.replace(/\/$/, '') + path;
  for (const [name, value] of Object.entries(query)) if (value !== undefined) url.searchParams.set(name, value);
  return url;
}

/** Follows the redirects of a GET. Headers stay with the first origin, since any of them may be a credential. */
export async function send(
  transport: SourceTransport,
  first: URL,
  request: Omit<Exchange, 'origin' | 'path'>,
): Promise<Answer> {
  const own: Record<string, string> = { ...request.headers };
  if (first.username) own.authorization ??= basicAuthorization(unescape(first.username), unescape(first.password));
  let url = first;
  let headers = own;
  for (let redirects = 0; redirects <= MAX_REDIRECTS; redirects++) {
    const answer = await transport.exchange({
      ...request,
      origin: url.origin,
      path: url.pathname + url.search,
      headers,
    });
    const { location } = answer.headers;
    if (![301, 302, 303, 307, 308].includes(answer.status) || !location) return answer;
    const next = URL.canParse(location, url) ? new URL(location, url) : undefined;
    if (!next || request.body !== undefined || !['https:', url.protocol].includes(next.protocol)) {
      throw new SourceError(
        `the server redirects to ${next?.origin ?? 'no URL'}, which is not followed; check the address`,
      );
    }
    if (next.origin !== first.origin) headers = {};
    url = next;
  }
  throw new SourceError(`the server redirects more than ${MAX_REDIRECTS} times`);
}

/** The body of a success. */
export function bodyOf({ status, headers, body }: Answer): Buffer {
  if (status !== 200 && status !== 204) throw new Refusal(status, headers);
  return body;
}

export function parseJson<Shape>(body: Buffer, schema: z.ZodType<Shape>): Shape {
  try {
    return schema.parse(JSON.parse(body.toString()));
  } catch {
    throw unexpectedAnswer();
  }
}

export function jsonOf<Shape>(answer: Answer, schema: z.ZodType<Shape>): Shape {
  return parseJson(bodyOf(answer), schema);
}

/** Where only a state can be, a web page is a failure. It must not be skipped as a foreign file. */
export function stateOf(answer: Answer): Buffer {
  const body = bodyOf(answer);
  if (/^\s*</.test(body.toString('utf8', 0, 1024))) throw unexpectedAnswer();
  return body;
}

export function dateOf(text: string | null | undefined): Date | undefined {
  const date = new Date(text ?? NaN);
  return Number.isNaN(date.getTime()) ? undefined : date;
}
