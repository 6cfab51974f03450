// The templates, inventories and jobs of the stand-in for AWX, with the prompting rules of awx/main/models/.
import { setTimeout as sleep } from 'node:timers/promises';
import { addressOf, playByVerdicts, playWithAnsible } from './jobs.js';
import type { HostVars, Inventory, JobEvent, Verdict } from './jobs.js';

export interface TemplateOptions {
  organization?: string;
  /** `ask_limit_on_launch`. Unlike in AWX, this and the next are on unless a test turns them off. */
  asksLimit?: boolean;
  asksVariables?: boolean;
  asksInventory?: boolean;
  /** Null for none. */
  inventory?: number | null;
  variablesNeeded?: string[];
  jobType?: 'run' | 'check';
  slices?: number;
  /** The text of a playbook for real Ansible. Without it, `decide` gives the results. */
  playbook?: string;
  decide?: Decide;
  /** Makes it a workflow, whose nodes follow each other on success. A node may give its template an inventory. */
  nodes?: (Template | { template: Template; inventory: number } | 'approval')[];
}

export type Decide = (host: string, variables: HostVars) => Verdict;
export type Template = TemplateOptions & { id: number; name: string; organization: string };

/** One accepted POST to a launch endpoint. */
export interface Launch {
  job: number;
  template: string;
  /** The job's, which is blank if the template ignored the one sent. */
  limit: string;
  /** The variable `kabang_run`. */
  run: string | undefined;
  /** Filled when a play ends: each host in its statistics, and where Ansible would connect. */
  touched: { host: string; address: string | undefined; result: Verdict }[];
}

export interface Job {
  id: number;
  type: 'job' | 'workflow_job' | 'inventory_update' | 'workflow_approval';
  status: string;
  template?: Template;
  launchType?: 'manual' | 'workflow';
  user?: number;
  limit?: string;
  variables?: object;
  sliced?: boolean;
  explanation?: string;
  events: JobEvent[];
  /** Events are saved apart from the status, and later. */
  saved: boolean;
  nodes?: { job?: Job; hasNext: boolean }[];
}

export interface Faults {
  /** How long a job runs. */
  jobMs: number;
  /** How long after a job's end its events are saved. Infinity loses them. */
  eventsMs: number;
  /** While true, jobs stay running. */
  hold: boolean;
  /** While true of a job, it stays pending. */
  queue: (job: Job) => boolean;
}

/** What `ansible-inventory --list` prints. */
export type Source = () => object | Promise<object>;

export const isActive = ({ status }: Job) => status === 'pending' || status === 'running';
export const isEnabled = (variables: HostVars) => String(variables.kabang_enabled ?? true) === 'true';

export function createController(faults: Faults, decide: Decide) {
  const templates: Template[] = [];
  const inventories = new Map<number, Inventory & { source: Source; inputs?: number[] }>();
  const jobs = new Map<number, Job>();
  const launches: Launch[] = [];
  let stopped = false;

  function addJob(job: Pick<Job, 'type'> & Partial<Job>) {
    const added: Job = { id: jobs.size + 1, status: 'pending', events: [], saved: false, ...job };
    jobs.set(added.id, added);
    return added;
  }

  function addInventory(source: Source) {
    inventories.set(inventories.size + 1, { source, hosts: new Map(), groups: {} });
    return inventories.size;
  }

  /** Its own source reads what is stored of its input, and never asks that inventory's source. */
  function addConstructed(input: number) {
    const id = addInventory(() => {
      const { hosts, groups } = inventories.get(input)!;
      return { ...groups, _meta: { hostvars: Object.fromEntries([...hosts].filter(([, it]) => isEnabled(it))) } };
    });
    inventories.get(id)!.inputs = [input];
    return id;
  }

  function addTemplate(name: string, options: TemplateOptions = {}) {
    const inventory = options.nodes ? null : 1;
    const defaults = { organization: 'Default', asksLimit: true, asksVariables: true, inventory };
    templates.push({ id: 100 + templates.length, name, ...defaults, ...options });
    return templates.at(-1)!;
  }

  /** With `overwrite` and `overwrite_vars`. A failed sync imports nothing. */
  function sync(id: number) {
    const [inventory, job] = [inventories.get(id)!, addJob({ type: 'inventory_update' })];
    (async () => {
      const { _meta, ...groups }: any = await inventory.source();
      Object.assign(inventory, { hosts: new Map(Object.entries(_meta.hostvars)), groups });
    })().then(
      () => (job.status = 'successful'),
      () => (job.status = 'failed'),
    );
    return job;
  }

  async function play(job: Job, inventoryId: number, launch: Launch, slice = 0) {
    while (faults.queue(job) && isActive(job) && !stopped) await sleep(5);
    if (!isActive(job)) return;
    const { hosts: all, groups } = inventories.get(inventoryId)!;
    const { playbook, slices = 1, decide: own = decide } = job.template!;
    const enabled = [...all].filter(([, variables]) => isEnabled(variables));
    const inventory = { groups, hosts: new Map(enabled.filter((_, index) => index % slices === slice)) };
    job.status = 'running';
    await sleep(faults.jobMs);
    while (faults.hold && isActive(job) && !stopped) await sleep(5);
    if (!isActive(job) || stopped) return;
    const { code, events } = playbook
      ? await playWithAnsible(playbook, inventory, job.limit!)
      : playByVerdicts((host) => own(host, all.get(host)!), inventory, job.limit!);
    const stats = events.find(({ event }) => event === 'playbook_on_stats')?.event_data;
    for (const host of Object.keys(stats?.processed ?? {})) {
      const result = stats!.failures[host] ? 'failed' : stats!.dark[host] ? 'unreachable' : 'ok';
      launch.touched.push({ host, address: addressOf(all.get(host) ?? {}), result });
    }
    job.status = code === 0 ? 'successful' : 'failed';
    const save = () => Object.assign(job, { events, saved: true });
    if (faults.eventsMs === 0) save();
    else if (faults.eventsMs < Infinity) setTimeout(save, faults.eventsMs).unref();
  }

  interface Prompts extends Pick<Job, 'limit' | 'variables' | 'launchType' | 'user'> {
    inventory?: number | null;
  }

  /** What a template does not prompt for is dropped without a word. */
  function create(template: Template, prompts: Prompts, launch: Launch, slice?: number): [Job, Promise<void>] {
    const limit = template.asksLimit ? (prompts.limit ?? '') : '';
    const inventory = (template.asksInventory && prompts.inventory) || template.inventory;
    const variables = template.asksVariables || prompts.launchType === 'workflow' ? prompts.variables : {};
    const sliced = (template.slices ?? 1) > 1 && slice === undefined;
    const type = template.nodes || sliced ? 'workflow_job' : 'job';
    const job = addJob({ ...prompts, type, template, limit, variables, sliced });
    if (type === 'job') return [job, play(job, inventory!, launch, slice)];

    const passed = { limit, variables, user: job.user, launchType: 'workflow' as const };
    const steps: NonNullable<Template['nodes']> = template.nodes ?? Array(template.slices).fill(template);
    const nodes: Job['nodes'] = steps.map((_, index) => ({ hasNext: !sliced && index < steps.length - 1 }));
    async function runNodes() {
      job.status = 'running';
      for (const [index, step] of steps.entries()) {
        if (step === 'approval') {
          const approval = (nodes![index]!.job = addJob({ type: 'workflow_approval' }));
          while (faults.queue(approval) && isActive(job) && !stopped) await sleep(5);
          if (!isActive(job)) return;
          approval.status = 'successful';
          continue;
        }
        const node = 'template' in step ? step : { template: step, inventory: null };
        const given = { ...passed, inventory: inventory ?? node.inventory };
        const [child, done] = create(node.template, given, launch, sliced ? index : undefined);
        nodes![index]!.job = child;
        await done;
        if (!isActive(job)) return;
        if (child.status !== 'successful' && !sliced) break;
      }
      job.status = nodes!.every((node) => node.job?.status === 'successful') ? 'successful' : 'failed';
    }
    job.nodes = nodes;
    return [job, runNodes()];
  }

  function launch(template: Template, body: { limit?: string; extra_vars?: any }, user: number) {
    const record: Launch = { job: 0, template: template.name, limit: '', run: undefined, touched: [] };
    const prompts = { limit: body.limit, variables: body.extra_vars ?? {}, user, launchType: 'manual' as const };
    const [job] = create(template, prompts, record);
    launches.push(Object.assign(record, { job: job.id, limit: job.limit, run: (job.variables as any).kabang_run }));
    return job;
  }

  function cancel(job: Job) {
    if (isActive(job)) Object.assign(job, { status: 'canceled', saved: true });
    for (const node of job.nodes ?? []) if (node.job) cancel(node.job);
  }

  const stop = () => (stopped = true);
  return {
    templates,
    inventories,
    jobs,
    launches,
    addInventory,
    addConstructed,
    addTemplate,
    sync,
    launch,
    cancel,
    stop,
  };
}

export type Controller = ReturnType<typeof createController>;
