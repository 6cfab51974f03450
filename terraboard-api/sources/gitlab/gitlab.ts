// GitLab-managed states: listed through GraphQL, downloaded through REST.
import { z } from 'zod';
import { during, Refusal, unexpectedAnswer } from '../failures.js';
import { allPages, type Page } from '../pages.js';
import { joinPath, listParts, partsOf, splitPath } from '../parts.js';
import { NO_CONTENT, SourceError } from '../source.js';
import type { BackendVersion, ListedState, Listing, Source, SourceContext, StateContent } from '../source.js';
import { dateOf, jsonOf, send, stateOf, urlOf } from '../rest.js';
import { transportFor, type Answer } from '../transport.js';
import type { GitLabSettings } from './descriptor.js';

const permission = 'the scope read_api, and the role Developer in the project';

const PAGE_INFO = 'pageInfo { hasNextPage endCursor }';
const VERSION = 'id serial createdAt createdByUser { username }';
const STATE = `name lockedAt deletedAt lockedByUser { username } latestVersion { ${VERSION} }`;
const PROJECTS = `query Projects($after: String) {
  projects(membership: true, first: 50, after: $after) { ${PAGE_INFO} nodes { fullPath terraformStates { count } } } }`;
const STATES = `query States($project: ID!, $after: String) {
  project(fullPath: $project) { terraformStates(first: 50, after: $after) { ${PAGE_INFO} nodes { ${STATE} } } } }`;
const ONE_STATE = `query State($project: ID!, $name: String!) {
  project(fullPath: $project) { terraformState(name: $name) { ${STATE} } } }`;

function connectionOf<Node>(node: z.ZodType<Node>): z.ZodType<Page<Node>> {
  const pageInfo = z.object({ hasNextPage: z.boolean(), endCursor: z.string().nullable() });
  return z
    .object({ pageInfo: pageInfo.refine((info) => !info.hasNextPage || info.endCursor), nodes: z.array(node) })
    .transform(({ pageInfo: info, nodes }) => ({ items: nodes, next: info.hasNextPage ? info.endCursor : undefined }));
}

/** GitLab gives null for a user who is deleted, or whom the token may not see. */
const userSchema = z.object({ username: z.string() }).nullable();
const versionSchema = z.object({
  id: z.string(),
  serial: z.number(),
  createdAt: z.string(),
  createdByUser: userSchema,
});
const stateSchema = z.object({
  name: z.string(),
  lockedAt: z.string().nullable(),
  deletedAt: z.string().nullable(),
  lockedByUser: userSchema,
  latestVersion: versionSchema.nullable(),
});
const projectSchema = z.object({ fullPath: z.string(), terraformStates: z.object({ count: z.number() }).nullable() });
const projectsSchema = z.object({ projects: connectionOf(projectSchema) });
const statesSchema = z.object({ project: z.object({ terraformStates: connectionOf(stateSchema) }).nullable() });
const oneStateSchema = z.object({ project: z.object({ terraformState: stateSchema.nullable() }).nullable() });
const envelopeSchema = z.object({
  data: z.unknown().optional(),
  errors: z.array(z.object({ message: z.string() })).optional(),
});

type GitLabState = z.output<typeof stateSchema>;

function toState(project: string, { name, lockedAt, lockedByUser, latestVersion }: GitLabState): ListedState {
  const lock = lockedAt ? { created: lockedAt, ...(lockedByUser && { who: lockedByUser.username }) } : undefined;
  return { path: joinPath(project, name), workspace: 'default', token: latestVersion?.id ?? NO_CONTENT, lock };
}

function detailsOf(version: GitLabState['latestVersion']): Omit<BackendVersion, 'id'> {
  return { modifiedAt: dateOf(version?.createdAt), author: version?.createdByUser?.username };
}

/** GitLab answers alike for a project that is missing and one that the token may not see. */
function visible<Project>(project: Project | null): Project {
  if (project === null) throw new Refusal(404, {}, 'Project Not Found');
  return project;
}

export function openGitLab(settings: GitLabSettings, context: SourceContext): Source {
  const transport = transportFor(settings, context);
  const headers = { authorization: `Bearer ${settings.token}` };
  /** Projects seen with states. If one shows none, that may be a lost role. */
  const hadStates = new Set<string>();

  async function ask<Data>(
    query: string,
    variables: object,
    schema: z.ZodType<Data>,
    signal: AbortSignal,
  ): Promise<Data> {
    const request = { method: 'POST', headers: { ...headers, 'content-type': 'application/json' }, signal };
    const answer = await send(transport, urlOf(settings.address, '/api/graphql'), {
      ...request,
      body: JSON.stringify({ query, variables }),
    });
    const { data, errors: [error] = [] } = jsonOf(answer, envelopeSchema);
    // The data beside an error is partial.
    if (error)
      throw new SourceError(
        `GitLab answered: ${error.message.slice(0, 200)}`,
        /timeout/i.test(error.message) ? {} : undefined,
      );
    const parsed = schema.safeParse(data);
    if (!parsed.success) throw unexpectedAnswer();
    return parsed.data;
  }

  function download(project: string, name: string, serial: string, signal: AbortSignal): Promise<Answer> {
    // This route matches no name with a bare dot.
    const state = encodeURIComponent(name).replaceAll('.', '%2E');
    const path = `/api/v4/projects/${encodeURIComponent(project)}/terraform/state/${state}/versions/${serial}`;
    return send(transport, urlOf(settings.address, path), { headers, signal });
  }

  async function discover(signal: AbortSignal): Promise<string[]> {
    const all = await allPages(async (after) => (await ask(PROJECTS, { after }, projectsSchema, signal)).projects);
    const projects = all.filter(
      ({ fullPath, terraformStates }) => terraformStates?.count !== 0 || hadStates.has(fullPath),
    );
    if (projects.length === 0) throw new SourceError(`the token sees no project with a state; it needs ${permission}`);
    return projects.map(({ fullPath }) => fullPath);
  }

  async function statesOf(project: string, signal: AbortSignal): Promise<ListedState[]> {
    const states = await allPages(
      async (after) => visible((await ask(STATES, { project, after }, statesSchema, signal)).project).terraformStates,
    );
    if (states.length > 0) hadStates.add(project);
    else {
      // To a role below Developer, GraphQL shows no states and no error. REST refuses before it looks for the state.
      const probe = await download(project, 'kabang', '0', signal);
      if (probe.status !== 404) throw new Refusal(probe.status, probe.headers);
    }
    const live = states.filter(({ deletedAt }) => !deletedAt);
    return live.map((state) => toState(project, state)).filter(({ path }) => context.accepts(path));
  }

  async function list(signal: AbortSignal, paths?: readonly string[]): Promise<Listing> {
    const named = paths ? partsOf(paths) : settings.projects;
    const projects = named ?? (await during({ operation: 'list the projects', permission }, () => discover(signal)));
    return listParts([...new Set(projects)].filter(context.enters), settings.concurrency, signal, (project) =>
      during({ operation: `list the states of the project ${project}`, permission }, () => statesOf(project, signal)),
    );
  }

  async function latestOf(path: string, signal: AbortSignal): Promise<GitLabState['latestVersion']> {
    const [project, name] = splitPath(path);
    const state = visible((await ask(ONE_STATE, { project, name }, oneStateSchema, signal)).project).terraformState;
    return state && !state.deletedAt ? state.latestVersion : null;
  }

  function read(path: string, signal: AbortSignal, version?: string): Promise<StateContent | undefined> {
    return during({ operation: `download the state ${path}`, permission }, async () => {
      const latest = version ? null : await latestOf(path, signal);
      const serial = version ?? latest?.serial.toString();
      if (serial === undefined) return undefined;
      const answer = await download(...splitPath(path), serial, signal);
      if (version && answer.status === 404) return undefined;
      return { bytes: stateOf(answer), version: serial, ...detailsOf(latest) };
    });
  }

  /** Most GitLab releases cannot list versions, so these are the serials that may exist. */
  async function versions(path: string, signal: AbortSignal, limit: number): Promise<BackendVersion[]> {
    const latest = await during({ operation: `list the versions of ${path}`, permission }, () =>
      latestOf(path, signal),
    );
    if (!latest) return [];
    return Array.from({ length: Math.min(limit, latest.serial + 1) }, (_, back) => ({
      id: String(latest.serial - back),
      ...detailsOf(back === 0 ? latest : null),
    }));
  }

  return { showsLocks: true, holdsOnlyStates: true, list, read, versions, close: transport.close };
}
