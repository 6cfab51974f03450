import type { Finding } from '../model/findings.js';
import type { ApplicationList, FindingList, HostDetail, HostList } from '../model/fleet-answers.js';
import type {
  Diff,
  DiffQuery,
  Page,
  PlanSubmission,
  StateList,
  StateQuery,
  StateSummary,
  VersionChoice,
  VersionContents,
  VersionList,
  VersionResourceQuery,
  VersionResources,
} from '../model/history.js';
import type { ResourceAnswer } from '../model/resources.js';
import { SYNC_WAIT_MS, type Status, type SyncAnswer } from '../model/status.js';
import { isObject } from '../model/values.js';
import { keepingDigits } from './exact-numbers.js';
import { follow, type FollowOptions, type ResourceQuery } from './follow.js';
import { parseJson } from './parse-json.js';
import { createApi, WRONG_SERVER_HINT, type ApiOptions, type Call, type Query } from './request.js';

export type ClientOptions = ApiOptions;

export interface RequestOptions {
  signal?: AbortSignal;
}

type AnyOf<Value = string> = Value | readonly Value[];

export interface FindingQuery {
  severity?: AnyOf<Finding['severity']>;
  code?: AnyOf<Finding['code']>;
  state?: AnyOf;
  /** By default, all. */
  limit?: number;
  offset?: number;
}

/** Filters are exact, and a list means "any of". */
export interface FleetQuery extends Page {
  /** Text in an application's id, or in a host's name or IP address, in any case. */
  q?: string;
  project?: AnyOf;
  service?: AnyOf;
  application?: AnyOf;
  environment?: AnyOf;
  zone?: AnyOf;
  account?: AnyOf;
  deployment?: AnyOf;
  status?: AnyOf;
  workspace?: AnyOf;
  source?: AnyOf;
  [label: `labels.${string}`]: AnyOf | undefined;
}

/** A refusal rejects with an `ApiError`. A number that a double cannot hold arrives as a string of its digits. */
export interface Client {
  /** The current resources of every state, at one revision. */
  resources(query?: ResourceQuery, options?: RequestOptions): Promise<ResourceAnswer>;
  /** Everything, then each change. An answer that is `full` replaces all before it. It outlasts a server's absence. */
  followResources(query?: ResourceQuery, options?: FollowOptions): AsyncIterable<ResourceAnswer>;
  status(options?: RequestOptions): Promise<Status>;
  /** Asks for a cycle of the sources, and waits up to 50 s for it: see `done` and `error` in the answer. */
  sync(query?: { source?: AnyOf }, options?: RequestOptions): Promise<SyncAnswer>;
  findings(query?: FindingQuery, options?: RequestOptions): Promise<FindingList>;
  applications(query?: FleetQuery, options?: RequestOptions): Promise<ApplicationList>;
  hosts(query?: FleetQuery, options?: RequestOptions): Promise<HostList>;
  /** By hostname or IP address. */
  host(name: string, options?: RequestOptions): Promise<HostDetail>;
  states(query?: StateQuery, options?: RequestOptions): Promise<StateList>;
  state(id: string, options?: RequestOptions): Promise<StateSummary>;
  versions(id: string, query?: Page, options?: RequestOptions): Promise<VersionList>;
  /** The modules, resource types and outputs of one version of a state. */
  stateContents(id: string, query?: VersionChoice, options?: RequestOptions): Promise<VersionContents>;
  stateResources(id: string, query?: VersionResourceQuery, options?: RequestOptions): Promise<VersionResources>;
  diff(id: string, query?: DiffQuery, options?: RequestOptions): Promise<Diff>;
  submitPlan(plan: PlanSubmission, options?: RequestOptions): Promise<{ id: number }>;
}

function planBody({ plan_json: plan, ...details }: PlanSubmission): string {
  if (typeof plan !== 'string') return JSON.stringify({ ...details, plan_json: plan });
  const text = plan.replace(/^\uFEFF/, '');
  if (!isObject(parseJson(text))) throw new Error('plan_json is not the JSON that "terraform show -json" prints');
  return `${JSON.stringify({ ...details, plan_json: null }).slice(0, -'null}'.length)}${text}}`;
}

/** An empty list would drop its parameter, and so select everything where its caller meant nothing. */
function checkedQuery(query: object): Query {
  const [empty] = Object.entries(query).find(([, value]) => Array.isArray(value) && value.length === 0) ?? [];
  if (empty !== undefined) throw new RangeError(`The filter "${empty}" is an empty list. Leave it out to match all`);
  return query as Query;
}

export function createClient(options: ClientOptions): Client {
  const api = createApi({ ...options, fetch: keepingDigits(options.fetch ?? globalThis.fetch) });

  /** Other JSON, such as a gateway's, lacks `member`, and must never read as an empty answer. */
  async function ask<Answer>(
    path: string,
    member: keyof Answer & string,
    query = {},
    call: Call = {},
  ): Promise<Answer> {
    const answer = await api.request(path, { ...call, query: checkedQuery(query) });
    if (isObject(answer) && member in answer) return answer as Answer;
    throw new Error(`The answer of ${api.url}${path} has no "${member}". ${WRONG_SERVER_HINT}`);
  }

  function followResources(query: ResourceQuery = {}, following: FollowOptions = {}): AsyncIterable<ResourceAnswer> {
    const filters = checkedQuery(query);
    function next(since: string | undefined, wait: number | undefined): Promise<ResourceAnswer> {
      const call = { signal: following.signal, heldMs: (wait ?? 0) * 1000 };
      return ask('/api/resources', 'revision', { ...filters, since, wait }, call);
    }
    return follow(next, query.since, following);
  }

  return {
    resources: (query, call) => ask('/api/resources', 'revision', query, call),
    followResources,
    status: (call) => ask('/api/status', 'sources', {}, call),
    sync: (query, call) => ask('/api/sync', 'sources', query, { ...call, method: 'POST', heldMs: SYNC_WAIT_MS }),
    findings: (query, call) => ask('/api/findings', 'findings', query, call),
    applications: (query, call) => ask('/api/applications', 'applications', query, call),
    hosts: (query, call) => ask('/api/hosts', 'hosts', query, call),
    host: (name, call) => ask(`/api/hosts/${encodeURIComponent(name)}`, 'hostname', {}, call),
    states: (query, call) => ask('/api/states', 'states', query, call),
    state: (id, call) => ask('/api/state', 'activity', { id }, call),
    versions: (id, query, call) => ask('/api/state/versions', 'versions', { ...query, id }, call),
    stateContents: (id, query, call) => ask('/api/state/contents', 'modules', { ...query, id }, call),
    stateResources: (id, query, call) => ask('/api/state/resources', 'resources', { ...query, id }, call),
    diff: (id, query, call) => ask('/api/state/diff', 'counts', { ...query, id }, call),
    submitPlan: async (plan, call) =>
      ask('/api/plans', 'id', { return: 'id' }, { ...call, method: 'POST', body: planBody(plan) }),
  };
}
