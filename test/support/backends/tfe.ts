// A stand-in for the workspaces and state versions of HCP Terraform's API. Content may be on another host.
import { LOCK } from './backend.js';
import { gatewayTo, startStandIn, type Asked, type Gateway, type Reply } from './gateway.js';

const PAGE_SIZE = 3;
const REQUESTS_PER_SECOND = 30;
const NOT_FOUND = { status: 404, body: { errors: [{ status: '404', title: 'not found' }] } };

interface Workspace {
  /** Newest first. */
  versions: string[];
  readable: boolean;
  lock?: { by: 'users' | 'runs'; reason?: string };
  /** The status of its current run. */
  run?: string;
  /** Whether its current version is a snapshot from the middle of an apply. Terraform Enterprise does not tell. */
  intermediate?: boolean;
  mode?: 'local' | 'remote';
}

function page(items: unknown[], query: URLSearchParams): Reply {
  const number = Number(query.get('page[number]') ?? 1);
  const pagination = {
    'next-page': number * PAGE_SIZE < items.length ? number + 1 : null,
    'total-count': items.length,
  };
  return { body: { data: items.slice((number - 1) * PAGE_SIZE, number * PAGE_SIZE), meta: { pagination } } };
}

function toWorkspace([name, { versions, lock, readable, run, mode = 'remote' }]: [string, Workspace]) {
  const currentRun = { id: `run-${name}`, type: 'runs' };
  return {
    attributes: {
      name,
      locked: !!lock,
      'locked-reason': lock?.reason,
      'execution-mode': mode,
      permissions: { 'can-read-state-versions': readable },
    },
    relationships: {
      'current-state-version': { data: versions[0] ? { id: versions[0], type: 'state-versions' } : null },
      'current-run': { data: run ? currentRun : null },
      ...(lock && { 'locked-by': { data: lock.by === 'runs' ? currentRun : { id: LOCK.Who, type: 'users' } } }),
    },
  };
}

export async function startTfe() {
  async function area(given?: Gateway) {
    const workspaces = new Map<string, Workspace>([['never-applied', { versions: [], readable: true }]]);
    const contents = new Map<string, string>();
    const archivist = await startStandIn(({ url }) => ({ body: contents.get(url.pathname.slice(1)) }));
    /** The user id of each version that has one, and the name (or the refusal) that each id gives. */
    const authors = new Map<string, string>();
    const users = new Map<string, string | number>();
    const links = { content: 'own' as 'own' | 'linked' | 'redirected' };

    function toVersion(id: string) {
      const link =
        links.content === 'linked' ? `${archivist.url}/${id}` : `${gateway.url}/api/state-versions/${id}/hosted_state`;
      return {
        id,
        attributes: {
          'created-at': '2026-01-02T03:04:05.000Z',
          status: 'finalized',
          intermediate: [...workspaces.values()].find(({ versions }) => versions[0] === id)?.intermediate,
          'hosted-state-download-url': link,
        },
        relationships: authors.has(id) ? { 'created-by': { data: { id: authors.get(id), type: 'users' } } } : {},
      };
    }

    /** When the user's requests came. The limit is the user's, whatever the token. */
    const spent: number[] = [];

    function answer({ url: { pathname, searchParams: query }, headers }: Asked): Reply {
      if (headers.authorization !== 'Bearer tfe-team-token') return { status: 401 };
      const waitMs = (spent.at(-REQUESTS_PER_SECOND) ?? -Infinity) + 1000 - performance.now();
      if (waitMs > 0) return { status: 429, headers: { 'x-ratelimit-reset': (waitMs / 1000).toFixed(3) } };
      spent.push(performance.now());
      const last = decodeURIComponent(pathname.split('/').at(-1)!);
      const base = '/api/v2/organizations/bank/workspaces';
      if (pathname === base) return page([...workspaces].map(toWorkspace), query);
      if (pathname.startsWith(base) && workspaces.has(last))
        return { body: { data: toWorkspace([last, workspaces.get(last)!]) } };
      const status = pathname.startsWith('/api/v2/runs/') && workspaces.get(last.slice('run-'.length))?.run;
      if (status) return { body: { data: { attributes: { status } } } };
      const user = pathname.startsWith('/api/v2/users/') && users.get(last);
      if (user)
        return typeof user === 'number' ? { status: user } : { body: { data: { attributes: { username: user } } } };
      if (last === 'hosted_state') {
        const id = pathname.split('/')[3]!;
        return links.content === 'redirected'
          ? { status: 302, headers: { location: `${archivist.url}/${id}` } }
          : { body: contents.get(id) };
      }
      if (pathname.startsWith('/api/v2/state-versions/') && contents.has(last))
        return { body: { data: toVersion(last) } };
      const workspace =
        query.get('filter[organization][name]') === 'bank' && workspaces.get(query.get('filter[workspace][name]')!);
      return pathname === '/api/v2/state-versions' && workspace
        ? page(workspace.versions.map(toVersion), query)
        : NOT_FOUND;
    }

    const gateway = await gatewayTo((await startStandIn(answer)).url, given);
    return {
      settings: { type: 'tfe', address: gateway.url, token: 'tfe-team-token', organization: 'bank' },
      wrongCredentials: { token: 'wrong-credential' },
      elsewhere: { organization: 'no-such-organization' },
      gateway,
      workspaces,
      contents,
      authors,
      users,
      archivist,
      links,
      spent,
      stop: gateway.stop,
      async put(key: string, content: string, name = key) {
        const id = `sv-${contents.size}`;
        contents.set(id, content);
        workspaces.set(name, {
          readable: true,
          versions: [id, ...(workspaces.get(name)?.versions ?? [])],
        });
        return name;
      },
      remove: async (name: string) => workspaces.delete(name),
      async lock(name: string) {
        workspaces.get(name)!.lock = { by: 'users', reason: 'Locked by Terraform' };
        return async () => delete workspaces.get(name)!.lock;
      },
    };
  }
  return { area };
}
