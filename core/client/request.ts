// The one piece that calls the API. It runs in a browser too; connect.ts gives it a transport for Node.
import { formatDuration } from '../model/duration.js';
import { ApiError, messageOf } from '../model/errors.js';
import { REDACTED } from '../model/formats.js';
import { isObject } from '../model/values.js';
import { TimeoutError, withTimeout } from '../net/wait.js';
import { parseJson } from './parse-json.js';

export interface FetchRequest {
  method: string;
  headers: Record<string, string>;
  body?: string;
  redirect: 'manual';
  signal: AbortSignal;
}

export interface FetchResponse {
  status: number;
  headers: { get(name: string): string | null };
  text(): Promise<string>;
}

/** As much of the standard `fetch` as is needed. */
export type Fetch = (url: string, request: FetchRequest) => Promise<FetchResponse>;

export interface ApiOptions {
  /** Where the server is, with its path prefix if it has one. A user and password in it are sent as basic auth. */
  url: string;
  token?: string;
  /** For a whole request, to the last byte of its answer. 60 s by default. */
  timeoutMs?: number;
  /** The global `fetch` by default. */
  fetch?: Fetch;
}

type QueryValue = string | number | boolean;
/** A list repeats its parameter; undefined leaves it out. */
export type Query = Readonly<Record<string, QueryValue | readonly QueryValue[] | undefined>>;

export interface Call {
  method?: 'GET' | 'POST' | 'DELETE';
  query?: Query;
  /** JSON text. */
  body?: string;
  /** How long the server was asked to hold the request. It is added to the time-out. */
  heldMs?: number;
  signal?: AbortSignal;
}

export interface Api {
  /** Without credentials or a final slash: safe to print. */
  readonly url: string;
  /** The JSON at a path such as `/api/status`. A status outside 2xx rejects with an `ApiError`. */
  request(path: string, call?: Call): Promise<unknown>;
}

/** What to suspect when something answers, but not as Kabang does. */
export const WRONG_SERVER_HINT =
  'Check that the URL is that of "kabang serve", with its path prefix if it has one, and that no login page is in the way';

export function parseApiUrl(text: string): URL {
  const url = URL.canParse(text) ? new URL(text) : undefined;
  // The text is not repeated: it may hold a password.
  if (!url || !/^https?:$/.test(url.protocol) || url.search || url.hash) {
    throw new Error("The API's URL must look like http://HOST:PORT or https://HOST/PREFIX, with no query");
  }
  return url;
}

/** A stray `%` in a password is taken as written. */
function percentDecodedBytes(text: string): string {
  return text.replace(/%([0-9a-f]{2})/gi, (_, hex: string) => String.fromCharCode(parseInt(hex, 16)));
}

function credentials(url: URL, token: string | undefined): { scheme: string; secret: string } | undefined {
  const login = url.username || url.password ? `${url.username}:${url.password}` : undefined;
  if (!token) return login ? { scheme: 'Basic', secret: btoa(percentDecodedBytes(login)) } : undefined;
  if (login) throw new Error("Give either a token or a user and password in the API's URL, not both");
  if (!/^[ -~]+$/.test(token)) throw new Error('The token holds a line break or a character outside ASCII');
  return { scheme: 'Bearer', secret: token };
}

function queryText(query: Query): string {
  const pairs = Object.entries(query).flatMap(([name, values]) =>
    [values ?? []].flat().map((value) => [name, String(value)]),
  );
  return pairs.length > 0 ? `?${new URLSearchParams(pairs).toString()}` : '';
}

/** The text of a foreign answer is never repeated: it may echo the request, credentials included. */
function refusal(place: string, { status, headers }: FetchResponse, body: unknown): Error {
  // A browser shows a redirect as status 0.
  if (status < 400) {
    const location = headers.get('location');
    const target = location && URL.canParse(location, place) ? new URL(location, place) : undefined;
    const where = target ? ` to ${target.origin}${target.pathname}` : '';
    return new Error(`${place} redirects${where}, and redirects are not followed. ${WRONG_SERVER_HINT}`);
  }
  if (isObject(body) && typeof body.error === 'string' && typeof body.details === 'string') {
    return new ApiError(status, body.error, body.details);
  }
  return new ApiError(status, `HTTP ${status}`, `${place} did not answer as Kabang does. ${WRONG_SERVER_HINT}`);
}

function notJson(place: string, response: FetchResponse): Error {
  const type = response.headers.get('content-type')?.split(';')[0] ?? 'untyped data';
  if (type === 'application/json') return new Error(`The answer of ${place} is cut off, or is not valid JSON`);
  return new Error(`${place} answered with ${type}, not JSON. ${WRONG_SERVER_HINT}`);
}

export function createApi({ url: given, token, timeoutMs = 60_000, fetch = globalThis.fetch }: ApiOptions): Api {
  const parsed = parseApiUrl(given);
  const url = parsed.origin + parsed.pathname.replace(/\/+$/, '');
  const auth = credentials(parsed, token?.trim());

  /** A gateway in front of the server may quote the credential that it refuses. */
  function withoutSecret(text: string): string {
    return auth && auth.secret.length >= 8 ? text.replaceAll(auth.secret, REDACTED) : text;
  }

  async function exchange(place: string, call: Call): Promise<{ response: FetchResponse; text: string }> {
    const { method = 'GET', query = {}, body, heldMs = 0, signal } = call;
    const headers = {
      accept: 'application/json',
      ...(auth && { authorization: `${auth.scheme} ${auth.secret}` }),
      ...(body !== undefined && { 'content-type': 'application/json' }),
    };
    let response: FetchResponse | undefined;
    async function ask(limit: AbortSignal): Promise<{ response: FetchResponse; text: string }> {
      response = await fetch(place + queryText(query), { method, headers, body, redirect: 'manual', signal: limit });
      return { response, text: await response.text() };
    }
    try {
      return await withTimeout(ask, timeoutMs + heldMs, signal);
    } catch (error) {
      signal?.throwIfAborted();
      if (error instanceof TimeoutError) {
        throw new Error(`${place} did not answer in full within ${formatDuration(timeoutMs + heldMs)}`);
      }
      // The standard fetch says only "fetch failed", and keeps the reason in `cause`.
      const reason = withoutSecret(messageOf((error instanceof TypeError && error.cause) || error));
      throw new Error(response ? `The answer of ${place} is cut off: ${reason}` : `Cannot reach ${place}: ${reason}`);
    }
  }

  async function request(path: string, call: Call = {}): Promise<unknown> {
    const place = url + path;
    const { response, text } = await exchange(place, call);
    if (response.status < 200 || response.status > 299) throw refusal(place, response, parseJson(withoutSecret(text)));
    if (response.status === 204 && call.method === 'DELETE') return undefined;
    const body = parseJson(text);
    if (body === undefined) throw notJson(place, response);
    return body;
  }

  return { url, request };
}
