// HCP Terraform and Terraform Enterprise: a state for each workspace of one organization.
import { z } from 'zod';
import { during } from '../failures.js';
import { allPages } from '../pages.js';
import { mapParallel } from '../parallel.js';
import { NO_CONTENT, SourceError } from '../source.js';
import type { BackendVersion, ListedState, Listing, Source, SourceContext, StateContent } from '../source.js';
import { dateOf, jsonOf, send, stateOf, urlOf } from '../rest.js';
import { transportFor, type Answer } from '../transport.js';
import type { TfeSettings } from './descriptor.js';
import { lockOf } from './locks.js';
import { limiterFor } from './rate-limit.js';
import { metaSchema, userSchema, versionSchema, workspaceSchema, type Version, type Workspace } from './schemas.js';

const permission = "read access to the organization's workspaces and their state versions";

/** Up to this many workspaces are asked for one by one. For more, pages are fewer requests. */
const FEW = 5;

type Query = Record<string, string | undefined>;

function isReadable({ attributes }: Workspace): boolean {
  return attributes.permissions?.['can-read-state-versions'] !== false;
}

export function openTfe(settings: TfeSettings, context: SourceContext): Source {
  const { address, organization } = settings;
  const transport = transportFor(settings, context);
  const headers = { authorization: `Bearer ${settings.token}` };
  const workspaces = `/organizations/${encodeURIComponent(organization)}/workspaces`;

  const usernames = new Map<string, Promise<string>>();
  const { origin } = new URL(address);
  const limited = limiterFor(origin);

  async function request(url: URL, signal: AbortSignal): Promise<Answer> {
    // A link to another host is signed, and the token stays at home.
    if (url.origin !== origin) return send(transport, url, { signal });
    return limited(() => send(transport, url, { headers, signal }), signal);
  }

  function get(path: string, signal: AbortSignal, query?: Query): Promise<Answer> {
    return request(urlOf(address, `/api/v2${path}`, query), signal);
  }

  async function one<Data>(path: string, schema: z.ZodType<Data>, signal: AbortSignal): Promise<Data | undefined> {
    const answer = await get(path, signal);
    return answer.status === 404 ? undefined : jsonOf(answer, z.object({ data: schema })).data;
  }

  function many<Data>(
    path: string,
    query: Query,
    schema: z.ZodType<Data>,
    signal: AbortSignal,
    limit?: number,
  ): Promise<Data[]> {
    const pageSchema = z.object({ data: z.array(schema), meta: metaSchema });
    let total: number | undefined;
    return allPages(async (number) => {
      const { data, meta } = jsonOf(
        await get(path, signal, { ...query, 'page[size]': '100', 'page[number]': number }),
        pageSchema,
      );
      // Pages go by number, so a deletion in between would make the next one skip an item.
      total ??= meta.pagination['total-count'];
      if (total !== meta.pagination['total-count']) throw new SourceError('they changed while they were listed', {});
      return { items: data, next: meta.pagination['next-page']?.toString() };
    }, limit);
  }

  function workspaceNamed(name: string, signal: AbortSignal): Promise<Workspace | undefined> {
    return one(`${workspaces}/${encodeURIComponent(name)}`, workspaceSchema, signal);
  }

  async function toStates(workspace: Workspace, signal: AbortSignal): Promise<ListedState[]> {
    const { name } = workspace.attributes;
    const lock = settings.locks
      ? await lockOf(workspace, organization, (path, schema) => one(path, schema, signal))
      : undefined;
    const version = workspace.relationships['current-state-version']?.data?.id;
    // It may have a state that the token is not shown. Reading it says so.
    if (!isReadable(workspace)) return [{ path: name, workspace: name, lock }];
    return version || lock ? [{ path: name, workspace: name, token: version ?? NO_CONTENT, lock }] : [];
  }

  function list(signal: AbortSignal, paths?: readonly string[]): Promise<Listing> {
    return during({ operation: `list the workspaces of ${organization}`, permission }, async () => {
      const found =
        paths && paths.length <= FEW
          ? await mapParallel(paths, settings.concurrency, (name) => workspaceNamed(name, signal))
          : await many(workspaces, {}, workspaceSchema, signal);
      if (!paths && found.length === 0) throw new SourceError(`the token sees none; it needs ${permission}`);
      const byName = new Map(found.flatMap((each) => (each ? [[each.attributes.name, each]] : [])));
      const wanted = [...byName.values()].filter(({ attributes }) => context.accepts(attributes.name));
      return { states: (await mapParallel(wanted, settings.concurrency, (each) => toStates(each, signal))).flat() };
    });
  }

  async function currentVersion(name: string, signal: AbortSignal): Promise<string | undefined> {
    const workspace = await workspaceNamed(name, signal);
    if (workspace && !isReadable(workspace))
      throw new SourceError('the token needs the permission "Read state versions"');
    return workspace?.relationships['current-state-version']?.data?.id;
  }

  /** Asked apart from the state, so that a user whom the token may not see costs only the name: its id stands in. */
  async function usernameOf(id: string, signal: AbortSignal): Promise<string> {
    try {
      return (await one(`/users/${encodeURIComponent(id)}`, userSchema, signal))?.attributes.username ?? id;
    } catch {
      usernames.delete(id);
      return id;
    }
  }

  async function detailsOf(
    { attributes, relationships }: Version,
    signal: AbortSignal,
  ): Promise<Omit<BackendVersion, 'id'>> {
    const user = relationships?.['created-by']?.data?.id;
    if (user && !usernames.has(user)) usernames.set(user, usernameOf(user, signal));
    return { modifiedAt: dateOf(attributes['created-at']), author: user ? await usernames.get(user) : undefined };
  }

  function read(name: string, signal: AbortSignal, version?: string): Promise<StateContent | undefined> {
    return during({ operation: `download the state of the workspace ${name}`, permission }, async () => {
      const id = version ?? (await currentVersion(name, signal));
      if (!id) return undefined;
      const answer = await get(`/state-versions/${encodeURIComponent(id)}`, signal);
      // A 404 is also the answer to a missing permission, so it does not mean that the current state is empty.
      if (version && answer.status === 404) return undefined;
      const { data } = jsonOf(answer, z.object({ data: versionSchema }));
      const link = data.attributes['hosted-state-download-url'];
      if (!link && version) return undefined;
      if (!link) throw new SourceError('its current version has no content yet', {});
      const bytes = stateOf(await request(new URL(link, address), signal));
      return { bytes, version: id, ...(await detailsOf(data, signal)) };
    });
  }

  function versions(name: string, signal: AbortSignal, limit: number): Promise<BackendVersion[]> {
    return during({ operation: `list the state versions of the workspace ${name}`, permission }, async () => {
      const filter = { 'filter[organization][name]': organization, 'filter[workspace][name]': name };
      const all = await many('/state-versions', filter, versionSchema, signal, limit);
      const finished = all.filter(({ attributes }) => (attributes.status ?? 'finalized') === 'finalized');
      return Promise.all(finished.map(async (each) => ({ id: each.id, ...(await detailsOf(each, signal)) })));
    });
  }

  return { showsLocks: true, holdsOnlyStates: true, list, read, versions, close: transport.close };
}
