// One run, from the record of its intent to the record of its results.
import { randomUUID } from 'node:crypto';
import { ansibleHost } from '../awx-inventory/variables.js';
import type { RunStatus } from '../core/model/automation.js';
import { hostKey } from '../core/model/declaration.js';
import { messageOf } from '../core/model/errors.js';
import { pause } from '../core/net/wait.js';
import type { Log } from '../core/server/log.js';
import type { Catalog } from '../fleet/catalog.js';
import { findHost, type Host } from '../fleet/hosts.js';
import { afterRun, type Entry } from './entry.js';
import type { Inventories } from './inventories.js';
import { withEntry, type Ledger } from './ledger.js';
import { keptText, masking, Output, type Redact } from './output.js';
import { obstacleTo, precedenceIn, progressAfter, withdrawalOf } from './plan.js';
import { ORPHAN_MS } from './playbook/settings.js';
import { keptRun, type RunRecord } from './records.js';
import type { HostResult, Outcome, RunContext, RunHost, Runner } from './runner.js';
import type { Automation } from './settings.js';
import type { Sync } from './sync.js';

export interface Surroundings {
  readonly ledger: Ledger;
  readonly inventories: Inventories;
  readonly sync: Sync;
  readonly redact: Redact;
  readonly log: Log;
  readonly signal: AbortSignal;
}

const OUTPUT_MS = 1000;
const FIND_AGAIN_MS = 5000;
const CATALOG_MS = 50;

class Withdrawn extends Error {}

export function newRun(id: number, automation: Automation, batch: readonly [Host, Entry][], now: number): RunRecord {
  const hosts = batch.map(([host, { reason }]) => ({
    name: host.hostname,
    address: ansibleHost(host, automation.inventory.address) as string,
    status: 'running' as const,
    reason,
    owners: host.members.map(({ fields: { project, environment } }) => ({ project, environment })),
  }));
  const times = { startedAt: now, deadline: now + automation.timeoutMs, endedAt: null };
  const { name, runner } = automation;
  const said = { error: null, hosts: {} };
  const what = { automation: name, runner: runner.type, target: runner.target };
  return { id, key: randomUUID(), ...what, status: 'running', hosts, said, ...times };
}

function resultIn(outcome: Outcome, name: string): HostResult | undefined {
  if (outcome.kind === 'interrupted') return { status: 'interrupted' };
  if (outcome.kind !== 'ended') return undefined;
  return outcome.hosts.get(name) ?? { status: outcome.error === undefined ? 'skipped' : 'failed' };
}

function statusOf(outcome: Outcome, results: readonly (HostResult | undefined)[]): RunStatus {
  if (outcome.kind !== 'ended') return outcome.kind;
  const has = (status: string): boolean => results.some((result) => result?.status === status);
  return (['failed', 'unreachable', 'interrupted'] as const).find(has) ?? 'succeeded';
}

function endedRun(run: RunRecord, outcome: Outcome, redact: Redact, now: number): RunRecord {
  const results = run.hosts.map(({ name }) => resultIn(outcome, name));
  const errors = run.hosts.flatMap(({ name }, at) =>
    results[at]?.error ? [[name, keptText(results[at].error, redact)]] : [],
  );
  return {
    ...run,
    status: statusOf(outcome, results),
    endedAt: now,
    said: {
      error: outcome.error === undefined ? null : keptText(outcome.error, redact),
      hosts: Object.fromEntries(errors) as Record<string, string>,
    },
    hosts: run.hosts.map((host, at) => {
      const { status = 'interrupted' } = results[at] ?? {};
      return { ...host, status: status === 'interrupted' ? 'due' : status };
    }),
  };
}

/** For a run that no runner of this configuration can follow: its hosts stay in it for as long as it may go on. */
export async function waitOut(run: RunRecord, { ledger, redact, signal }: Surroundings): Promise<void> {
  if (run.note !== undefined) await pause(run.runner === 'playbook' ? ORPHAN_MS : run.deadline - Date.now(), signal);
  signal.throwIfAborted();
  const outcome: Outcome = { kind: 'interrupted', error: 'its automation was removed, or runs something else' };
  const now = Date.now();
  await ledger.commit({
    hosts: run.hosts.map(({ name }) => hostKey(name)),
    row: (row) => withEntry(row, run.automation, (entry) => afterRun(entry, 'interrupted', 0, now)),
    run: keptRun(endedRun(run, outcome, redact, now)),
  });
}

export class Execution {
  private readonly redact: Redact;
  private output: Output;

  /** `catalog` is the one that the hosts were chosen from. A run that is taken over has none. */
  constructor(
    private run: RunRecord,
    private readonly automation: Automation,
    private readonly runner: Runner,
    private readonly around: Surroundings,
    private readonly catalog?: Catalog,
  ) {
    this.redact = masking(runner.secrets ?? [], around.redact);
    this.output = new Output(this.redact);
  }

  /** It rejects if the signal aborts or the store fails. The run then stays open, for whoever comes next. */
  async carryOut(): Promise<void> {
    // A failed write stops the reconciler by itself.
    const keeping = setInterval(() => this.output.hasGrown && void this.keep(this.run).catch(() => {}), OUTPUT_MS);
    const outcome = await this.outcome().finally(() => clearInterval(keeping));
    const { name, reachTimeoutMs } = this.automation;
    const now = Date.now();
    const run = endedRun(this.run, outcome, this.redact, now);
    const results = new Map(run.hosts.map((host) => [hostKey(host.name), resultIn(outcome, host.name)?.status]));
    const configured = run.hosts.filter(({ status }) => status === 'configured').length;
    await this.around.ledger.commit({
      hosts: [...results.keys()],
      row: (row, host) => withEntry(row, name, (entry) => afterRun(entry, results.get(host), reachTimeoutMs, now)),
      progress: (progress, of) => (of === name ? progressAfter(progress, run.status, configured, now) : progress),
      run: { ...keptRun(run), output: this.output.text(true) || undefined },
    });
    const level = run.status === 'failed' || run.status === 'refused' ? 'error' : 'info';
    const error = run.said.error ?? Object.values(run.said.hosts)[0];
    this.around.log[level](`run ${run.id} of ${name}: ${run.status}${error ? `: ${error}` : ''}`);
  }

  private async outcome(): Promise<Outcome> {
    const { signal, log, ledger } = this.around;
    const isLaunched = (): boolean => this.run.note !== undefined;
    if (!this.catalog && !isLaunched()) return { kind: 'postponed', error: 'the server stopped before the launch' };
    for (;;) {
      try {
        return await this.runner.run(this.run, this.context());
      } catch (error) {
        signal.throwIfAborted();
        ledger.requireSound();
        if (!isLaunched())
          return { kind: error instanceof Withdrawn ? 'postponed' : 'refused', error: messageOf(error) };
        log.warn(
          `cannot follow run ${this.run.id} of ${this.run.automation}: ${keptText(messageOf(error), this.redact)}`,
        );
        await pause(FIND_AGAIN_MS, signal);
        signal.throwIfAborted();
      }
    }
  }

  private context(): RunContext {
    const output = (this.output = new Output(this.redact));
    const { signal, inventories, sync } = this.around;
    return {
      signal,
      launching: (note) => this.requireAllowed().then(() => this.keep({ ...this.run, note })),
      objection: (names) => {
        const [catalog, hosts] = [sync.catalog(), this.run.hosts.filter(({ name }) => names.includes(name))];
        return catalog && this.objectionTo(hosts, catalog, withdrawalOf);
      },
      save: (note, url) => this.keep({ ...this.run, note, url: url ?? this.run.url }),
      output: (text) => output.add(text),
      writeInventory: (path) => inventories.write(path, this.catalog as Catalog, this.automation.inventory, signal),
    };
  }

  private keep(run: RunRecord): Promise<void> {
    this.run = run;
    const output = this.output.hasGrown ? this.output.text(false) : undefined;
    return this.around.ledger.commit({ run: { ...keptRun(run), output } });
  }

  /** A runner may take minutes to get ready, and the fleet moves on meanwhile. */
  private async requireAllowed(): Promise<void> {
    const { sync, ledger, signal } = this.around;
    let catalog = sync.catalog();
    for (; !catalog && !signal.aborted; catalog = sync.catalog()) await pause(CATALOG_MS, signal);
    signal.throwIfAborted();
    if (!catalog || ledger.progressOf(this.automation.name).paused) throw new Withdrawn('the automation was paused');
    const scene = { catalog, doubtAbout: sync.doubtAbout };
    const objection = this.objectionTo(
      this.run.hosts,
      catalog,
      (host) =>
        obstacleTo(host, this.automation, scene) ??
        precedenceIn(ledger.open.get(hostKey(host.hostname)) ?? new Map(), this.automation),
    );
    if (objection) throw new Withdrawn(objection);
  }

  private objectionTo(
    hosts: readonly RunHost[],
    catalog: Catalog,
    judge: (host: Host) => string | undefined,
  ): string | undefined {
    const { inventory } = this.automation;
    for (const { name, address } of hosts) {
      const host = findHost(catalog, name, inventory.filter);
      const isSame = host && ansibleHost(host, inventory.address) === address;
      const obstacle = isSame ? judge(host) : ((host && withdrawalOf(host)) ?? 'it has changed');
      if (obstacle) return `${name} may not be touched any more: ${obstacle}`;
    }
    return undefined;
  }
}
