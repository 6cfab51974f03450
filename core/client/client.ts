import type { AutomationHosts, AutomationList, RunDetail, RunList, SteeringAnswer } from '../model/automation.js';
import type { DependencyList } from '../model/dependencies.js';
import type { ApplicationList, FindingList, HostDetail, HostList } from '../model/fleet-answers.js';
import type {
  Diff,
  DiffQuery,
  Page,
  PlanSubmission,
  StateList,
  StateQuery,
  StateSummary,
  Timeline,
  VersionChoice,
  VersionContents,
  VersionList,
  VersionResourceQuery,
  VersionResources,
} from '../model/history.js';
import type { InventoryAnswer } from '../model/inventory.js';
import type { EventPage, FleetEvent } from '../model/journal.js';
import type { ResourceAnswer } from '../model/resources.js';
import { SYNC_WAIT_MS, type ForgetAnswer, type Status, type SyncAnswer } from '../model/status.js';
import { isObject } from '../model/values.js';
import { keepingDigits } from './exact-numbers.js';
import { followEvents, followResources, type Ask, type FollowOptions, type ResourceQuery } from './follow.js';
import { parseJson } from './parse-json.js';
import type {
  AnyOf,
  AsOf,
  AutomationHostQuery,
  DependencyQuery,
  EventFilters,
  EventQuery,
  FindingQuery,
  FleetQuery,
  ForgetQuery,
  InventoryQuery,
  RunChoice,
  RunQuery,
} from './queries.js';
import { createApi, WRONG_SERVER_HINT, type Api, type ApiOptions, type Call, type Query } from './request.js';

export type ClientOptions = ApiOptions;

export interface RequestOptions {
  signal?: AbortSignal;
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
  /** Lets go of what is held for a state or a source. */
  forget(query: ForgetQuery, options?: RequestOptions): Promise<ForgetAnswer>;
  findings(query?: FindingQuery, options?: RequestOptions): Promise<FindingList>;
  applications(query?: FleetQuery, options?: RequestOptions): Promise<ApplicationList>;
  hosts(query?: FleetQuery, options?: RequestOptions): Promise<HostList>;
  /** By hostname or IP address. */
  host(name: string, options?: AsOf & RequestOptions): Promise<HostDetail>;
  /** Who calls whom: each outbound, with the application that serves it. */
  dependencies(query?: DependencyQuery, options?: RequestOptions): Promise<DependencyList>;
  /** What Ansible is given. An inventory that is empty or may lack hosts is refused, unless the query allows it. */
  inventory(query?: InventoryQuery, options?: RequestOptions): Promise<InventoryAnswer>;
  /** One page of the fleet's changes. A page shorter than `limit` is the last. */
  events(query?: EventQuery, options?: RequestOptions): Promise<EventPage>;
  /** Each event after `since`, or else from the oldest, and then each new one. It outlasts a server's absence. */
  followEvents(query?: EventFilters, options?: FollowOptions): AsyncIterable<FleetEvent>;
  automations(options?: RequestOptions): Promise<AutomationList>;
  /** Where each host stands with one automation. */
  automationHosts(name: string, query?: AutomationHostQuery, options?: RequestOptions): Promise<AutomationHosts>;
  /** Makes hosts due, by default all of the automation's. It does not wait for their runs. */
  runAutomation(name: string, query?: RunChoice, options?: RequestOptions): Promise<SteeringAnswer>;
  pauseAutomation(name: string, options?: RequestOptions): Promise<SteeringAnswer>;
  resumeAutomation(name: string, options?: RequestOptions): Promise<SteeringAnswer>;
  /** One page of runs, the newest first. */
  runs(query?: RunQuery, options?: RequestOptions): Promise<RunList>;
  /** One run, with its output so far. */
  run(id: number, options?: RequestOptions): Promise<RunDetail>;
  states(query?: StateQuery, options?: RequestOptions): Promise<StateList>;
  state(id: string, options?: RequestOptions): Promise<StateSummary>;
  versions(id: string, query?: Page, options?: RequestOptions): Promise<VersionList>;
  /** Its applies, rollbacks, changes of lineage and deletions. */
  timeline(id: string, query?: Page, options?: RequestOptions): Promise<Timeline>;
  /** The modules, resource types and outputs of one version of a state. */
  stateContents(id: string, query?: VersionChoice, options?: RequestOptions): Promise<VersionContents>;
  stateResources(id: string, query?: VersionResourceQuery, options?: RequestOptions): Promise<VersionResources>;
  diff(id: string, query?: DiffQuery, options?: RequestOptions): Promise<Diff>;
  submitPlan(plan: PlanSubmission, options?: RequestOptions): Promise<{ id: number }>;
  deletePlan(id: number, options?: RequestOptions): Promise<void>;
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
  const entries = Object.entries(query).map(([name, value]) => [
    name,
    value instanceof Date ? value.toISOString() : value,
  ]);
  return Object.fromEntries(entries) as Query;
}

export function createClient(options: ClientOptions): Client {
  return clientOf(createApi({ ...options, fetch: keepingDigits(options.fetch ?? globalThis.fetch) }));
}

export function clientOf(api: Api): Client {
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

  function poll<Answer>(
    path: string,
    member: keyof Answer & string,
    query: object,
    { signal }: RequestOptions,
  ): Ask<Answer> {
    const filters = checkedQuery(query);
    return (since, wait) => ask(path, member, { ...filters, since, wait }, { signal, heldMs: (wait ?? 0) * 1000 });
  }

  const ofAutomation = (name: string, part: string): string => `/api/automations/${encodeURIComponent(name)}/${part}`;

  return {
    resources: (query, call) => ask('/api/resources', 'revision', query, call),
    followResources: (query = {}, call = {}) =>
      followResources(poll('/api/resources', 'revision', query, call), query.since, call),
    status: (call) => ask('/api/status', 'sources', {}, call),
    sync: (query, call) => ask('/api/sync', 'sources', query, { ...call, method: 'POST', heldMs: SYNC_WAIT_MS }),
    forget: (query, call) => ask('/api/forget', 'states', query, { ...call, method: 'POST' }),
    findings: (query, call) => ask('/api/findings', 'findings', query, call),
    applications: (query, call) => ask('/api/applications', 'applications', query, call),
    hosts: (query, call) => ask('/api/hosts', 'hosts', query, call),
    host: (name, { at, ...call } = {}) => ask(`/api/hosts/${encodeURIComponent(name)}`, 'hostname', { at }, call),
    dependencies: (query, call) => ask('/api/dependencies', 'dependencies', query, call),
    inventory: (query, call) => ask('/inventory', '_meta', query, call),
    events: (query, call) => ask('/api/events', 'events', query, { ...call, heldMs: (query?.wait ?? 0) * 1000 }),
    followEvents: (query = {}, call = {}) => followEvents(poll('/api/events', 'next', query, call), query.since, call),
    automations: (call) => ask('/api/automations', 'automations', {}, call),
    automationHosts: (name, query, call) => ask(ofAutomation(name, 'hosts'), 'hosts', query, call),
    runAutomation: (name, query, call) => ask(ofAutomation(name, 'run'), 'done', query, { ...call, method: 'POST' }),
    pauseAutomation: (name, call) => ask(ofAutomation(name, 'pause'), 'done', {}, { ...call, method: 'POST' }),
    resumeAutomation: (name, call) => ask(ofAutomation(name, 'resume'), 'done', {}, { ...call, method: 'POST' }),
    runs: (query, call) => ask('/api/runs', 'runs', query, call),
    run: (id, call) => ask(`/api/runs/${encodeURIComponent(id)}`, 'output', {}, call),
    states: (query, call) => ask('/api/states', 'states', query, call),
    state: (id, call) => ask('/api/state', 'activity', { id }, call),
    versions: (id, query, call) => ask('/api/state/versions', 'versions', { ...query, id }, call),
    timeline: (id, query, call) => ask('/api/state/timeline', 'entries', { ...query, id }, call),
    stateContents: (id, query, call) => ask('/api/state/contents', 'modules', { ...query, id }, call),
    stateResources: (id, query, call) => ask('/api/state/resources', 'resources', { ...query, id }, call),
    diff: (id, query, call) => ask('/api/state/diff', 'counts', { ...query, id }, call),
    submitPlan: async (plan, call) =>
      ask('/api/plans', 'id', { return: 'id' }, { ...call, method: 'POST', body: planBody(plan) }),
    deletePlan: async (id, call) => {
      const path = `/api/plans/${encodeURIComponent(id)}`;
      const answer = await api.request(path, { ...call, method: 'DELETE' });
      if (answer !== undefined) throw new Error(`${api.url}${path} did not confirm the deletion. ${WRONG_SERVER_HINT}`);
    },
  };
}
