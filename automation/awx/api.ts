// AWX's REST API: its errors, its pages and where it is.
import { z } from 'zod';
import { ApiError } from '../../core/model/errors.js';
import { REDACTED } from '../../core/model/formats.js';
import { parseJson } from '../../core/client/parse-json.js';
import { backOffMs, mayPass, retry } from '../../core/net/retry.js';
import { pause } from '../../core/net/wait.js';
import type { Remote } from '../remote.js';
import type { AwxSettings } from './settings.js';

/** AAP 2.5 and later serve the API behind their gateway, at the first. */
const PREFIXES = ['/api/controller/v2/', '/api/v2/'];
/** With the default `poll`, these span half a minute. */
const ATTEMPTS = 7;
const LONGEST_DETAIL = 300;

const ADVICE: Readonly<Record<number, string>> = {
  301: 'Redirects are not followed, so give the url that it leads to',
  401: 'Check that the token-file holds a token that has not expired',
  403: 'Give the token the scope write, and its user the roles that docs/awx.md lists',
};

type Query = Readonly<Record<string, string | number>>;

/** Something in AWX must be changed first; asking again cannot cure it. */
export class Refusal extends Error {
  constructor(
    readonly problem: string,
    readonly fix: string,
  ) {
    super(`${problem}. ${fix}`);
  }
}

/** A path is relative to the API, or is a link from one of its answers. */
export interface Awx {
  /** The id of the token's user. */
  readonly user: number;
  get<Shape extends z.ZodType>(path: string, shape: Shape, query?: Query): Promise<z.output<Shape>>;
  list<Shape extends z.ZodType>(path: string, shape: Shape, query?: Query): Promise<z.output<Shape>[]>;
  /** Is tried again like a `get`, so it must do no harm twice. */
  post<Shape extends z.ZodType>(path: string, shape: Shape): Promise<z.output<Shape>>;
  postOnce<Shape extends z.ZodType>(path: string, shape: Shape, body: object): Promise<z.output<Shape>>;
  /** Until it is time to ask again. */
  pause(): Promise<void>;
  /** The address at which people see a job. */
  pageOf(job: { id: number; type: string }): string;
}

export function hasStatus(error: unknown, status: number): boolean {
  return error instanceof ApiError && error.status === status;
}

export function pageShape<Shape extends z.ZodType>(
  row: Shape,
): z.ZodType<{ results: z.output<Shape>[]; next: string | null }> {
  return z.object({ results: z.array(row), next: z.string().nullable() });
}

/** Only JSON is quoted: any other text is a proxy's, and may echo the request. */
function failure(method: string, place: string, status: number, answer: unknown): ApiError {
  const detail = answer === undefined ? undefined : JSON.stringify(answer).slice(0, LONGEST_DETAIL);
  const details = [`${method} ${place}`, detail, ADVICE[status]].filter(Boolean).join('. ');
  return new ApiError(status, `AWX answered ${status}`, details);
}

export async function connectAwx(
  remote: Remote,
  settings: AwxSettings,
  signal: AbortSignal,
  attempts = ATTEMPTS,
): Promise<Awx> {
  const { url, poll, 'token-file': token } = settings;
  const root = new URL(url).pathname.replace(/\/+$/, '');
  let prefix = '';
  const delayAfter = (failures: number, error: unknown): number | undefined =>
    failures < attempts && mayPass(error) ? backOffMs({ firstMs: poll / 4 }, failures) : undefined;

  async function once<Shape extends z.ZodType>(target: string, shape: Shape, body?: object): Promise<z.output<Shape>> {
    // Whatever host a link names, the token goes only to the configured one.
    const { pathname, search } = new URL(target, remote.origin + root + prefix);
    const method = body ? 'POST' : 'GET';
    const headers = { accept: 'application/json', 'content-type': 'application/json' };
    const request = { method, path: pathname + search, headers, body: JSON.stringify(body), signal };
    const [status, text] = await remote.send(
      request,
      async (reply) => [reply.status, String(await reply.readBody())] as const,
    );
    if (status > 299)
      throw failure(method, remote.origin + pathname, status, parseJson(text.replaceAll(token(), REDACTED)));
    const parsed = shape.safeParse(parseJson(text));
    if (parsed.success) return parsed.data;
    const field = parsed.error.issues[0]?.path.join('.');
    throw new Error(`${remote.origin + pathname} did not answer as AWX does${field ? `, at ${field}` : ''}`);
  }

  function get<Shape extends z.ZodType>(path: string, shape: Shape, query?: Query): Promise<z.output<Shape>> {
    const pairs = Object.entries(query ?? {}).map(([key, value]) => `${key}=${encodeURIComponent(value)}`);
    return retry(() => once(query ? `${path}?${pairs.join('&')}` : path, shape), delayAfter, signal);
  }

  async function list<Shape extends z.ZodType>(path: string, shape: Shape, query?: Query): Promise<z.output<Shape>[]> {
    let page = await get(path, pageShape(shape), { ...query, page_size: 200 });
    const rows = page.results;
    while (page.next) {
      page = await get(page.next, pageShape(shape));
      rows.push(...page.results);
    }
    return rows;
  }

  async function signIn(): Promise<number> {
    for (prefix of PREFIXES) {
      const users = await list('me/', z.object({ id: z.int() })).catch((error: unknown) => {
        if (hasStatus(error, 404)) return [];
        throw error;
      });
      if (users[0]) return users[0].id;
    }
    throw new Refusal(`There is no AWX at ${remote.origin + root}`, 'Give the url of its front page, without /api');
  }

  return {
    user: await signIn(),
    get,
    list,
    post: (path, shape) => retry(() => once(path, shape, {}), delayAfter, signal),
    postOnce: once,
    pause: () => pause(poll, signal),
    pageOf({ id, type }) {
      const pages = prefix === PREFIXES[0] ? 'execution/jobs' : '#/jobs';
      const kind = { workflow_job: 'workflow', inventory_update: 'inventory' }[type] ?? 'playbook';
      return `${remote.origin + root}/${pages}/${kind}/${id}/output`;
    },
  };
}
