// A stand-in for GitLab's GraphQL fields and REST route for states. Like GitLab, it hides what a role may not see.
import { LOCK } from './backend.js';
import { gatewayTo, startStandIn, type Asked, type Gateway, type Reply } from './gateway.js';

const PAGE_SIZE = 2;

interface State {
  name: string;
  versions: string[];
  /** Of the latest version. None if the token may not see the user. */
  author?: string;
  lockedAt: string | null;
  deletedAt: string | null;
}

interface Project {
  role: 'developer' | 'reporter' | 'none';
  states: State[];
}

function connection(nodes: unknown[], after: string | undefined) {
  const end = Number(after ?? 0) + PAGE_SIZE;
  return {
    nodes: nodes.slice(end - PAGE_SIZE, end),
    pageInfo: { hasNextPage: end < nodes.length, endCursor: String(end) },
  };
}

function toNode({ versions, author, ...state }: State, query: string) {
  const serial = versions.length;
  const latestVersion = {
    id: `gid://gitlab/Terraform::StateVersion/${serial}`,
    serial,
    createdAt: '2026-01-02T03:04:05Z',
    ...(query.includes('createdByUser { username }') && { createdByUser: author ? { username: author } : null }),
  };
  return { ...state, latestVersion, lockedByUser: state.lockedAt && { username: LOCK.Who } };
}

export async function startGitLab() {
  async function area(given?: Gateway) {
    const projects = new Map<string, Project>([['bank/docs', { role: 'reporter', states: [] }]]);
    const shown = ({ role, states }: Project) => (role === 'developer' ? states : []);
    const member = (path: string) => [projects.get(path)].find((project) => project?.role !== 'none');

    function graphql({ query, variables }: any): object {
      if (query.includes('projects(membership: true')) {
        const mine = [...projects].filter(([path]) => member(path));
        const nodes = mine.map(([fullPath, project]) => ({
          fullPath,
          terraformStates: { count: shown(project).length },
        }));
        return { projects: connection(nodes, variables.after) };
      }
      const project = member(variables.project);
      if (!project) return { project: null };
      const nodes = shown(project).map((state) => toNode(state, query));
      if (query.includes('terraformStates('))
        return { project: { terraformStates: connection(nodes, variables.after) } };
      return { project: { terraformState: nodes.find(({ name }) => name === variables.name) ?? null } };
    }

    function answer({ method, url, headers, body }: Asked): Reply {
      if (headers.authorization !== 'Bearer gitlab-token')
        return { status: 401, body: { errors: [{ message: 'Invalid token' }] } };
      if (method === 'POST' && url.pathname === '/api/graphql') return { body: { data: graphql(JSON.parse(body)) } };
      // As in Grape, a parameter takes no bare dot unless the route allows it, and this one does so only for the project.
      const route = /^\/api\/v4\/projects\/([^/]+)\/terraform\/state\/([^/.]+)\/versions\/(\d+)$/;
      const [, path = '', name, serial] = route.exec(url.pathname)?.map(decodeURIComponent) ?? [];
      const project = member(path);
      if (project?.role === 'reporter') return { status: 403, body: { message: '403 Forbidden' } };
      const content = project?.states.find((state) => state.name === name)?.versions[Number(serial) - 1];
      return content === undefined ? { status: 404, body: { message: '404 Not Found' } } : { body: content };
    }

    const gateway = await gatewayTo((await startStandIn(answer)).url, given);
    const byPath = new Map<string, State>();

    async function write(fullPath: string, name: string, content: string, author?: string) {
      const path = `${fullPath}/${name.replaceAll('%', '%25')}`;
      if (!projects.has(fullPath)) projects.set(fullPath, { role: 'developer', states: [] });
      if (!byPath.has(path)) {
        byPath.set(path, { name, versions: [], lockedAt: null, deletedAt: null });
        projects.get(fullPath)!.states.push(byPath.get(path)!);
      }
      byPath.get(path)!.versions.push(content);
      byPath.get(path)!.author = author;
      return path;
    }

    return {
      settings: { type: 'gitlab', address: gateway.url, token: 'gitlab-token' },
      wrongCredentials: { token: 'wrong-credential' },
      elsewhere: { projects: 'bank/no-such-project' },
      gateway,
      projects,
      write,
      stop: gateway.stop,
      /** Spread over projects, so that both kinds of page are turned. */
      put: (name: string, content: string) =>
        write(`bank/infra/project-${name.charCodeAt(name.length - 1)}`, name, content),
      remove: async (path: string) => (byPath.get(path)!.deletedAt = LOCK.Created),
      async lock(path: string) {
        byPath.get(path)!.lockedAt = LOCK.Created;
        return async () => (byPath.get(path)!.lockedAt = null);
      },
    };
  }
  return { area };
}
