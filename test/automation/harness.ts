// The reconciler with a real store and the real sync, and a runner that a test controls.
import { setTimeout as sleep } from 'node:timers/promises';
import { expect, onTestFinished, vi } from 'vitest';
import { Answers } from '../../automation/answers.js';
import { reconcile } from '../../automation/reconciler.js';
import type { Order } from '../../automation/records.js';
import type { HostResult, Outcome, Run, RunContext } from '../../automation/runner.js';
import { automationSettings } from '../../automation/settings.js';
import { syncOf } from '../../server/automation.js';
import { createRedactor } from '../../terraboard-api/state/redact.js';
import { redactLines } from '../../terraboard-api/store/automation.js';
import { followFleet } from '../../terraboard-api/sync/live-fleet.js';
import { stateText, type Instance } from '../support/states.js';
import { Backend, openSync, type SyncOptions } from '../support/sync.js';

export function ended({ hosts }: Run, statusOf: (name: string) => HostResult['status'] = () => 'configured'): Outcome {
  return { kind: 'ended', hosts: new Map(hosts.map(({ name }) => [name, { status: statusOf(name) }])) };
}

export class World {
  readonly backend = new Backend();
  /** Such as `base: a b`. */
  launches: string[] = [];
  /** What a launched run does, and what one does that is found again. */
  play: (run: Run, context: RunContext) => Outcome | Promise<Outcome> = (run) => ended(run);
  prepare: () => unknown = () => {};
  private serial = 0;

  constructor(private readonly options: SyncOptions = {}) {}

  write(instances: Instance[], path = 'a') {
    this.backend.write(path, stateText(instances, { serial: ++this.serial, lineage: path }));
  }

  async start(given: object[] = [{ name: 'base' }], options: SyncOptions = {}) {
    const term = await openSync(this.backend, { allowEmpty: true, ...this.options, ...options });
    const { store, published, log } = term;
    const fleet = followFleet(published, log);
    const run = async (each: Run, context: RunContext) => {
      if (each.note === undefined) {
        await this.prepare();
        await context.launching('launched');
        this.launches.push(`${each.automation}: ${each.hosts.map(({ name }) => name).join(' ')}`);
      }
      const stopped = new Promise<never>((_, reject) => context.signal.addEventListener('abort', reject));
      return Promise.race([stopped, this.play(each, context)]);
    };
    const automations = automationSettings('/')
      .parse(given.map((each) => ({ playbook: { path: 'site.yml' }, ...each })))
      .map((each) => ({ ...each, runner: { ...each.runner, open: async () => ({ run, check: async () => [] }) } }));
    const sync = { ...syncOf(term, fleet), catchUp: () => term.cycle().then(() => {}) };
    const redact = (text: string) => redactLines(createRedactor(term.settings.redaction), text);
    const ticks = vi.spyOn(store, 'automationOrders');
    const stopping = new AbortController();
    const running = reconcile({ automations, store, sync, redact, log, tickMs: 1 }, term.term, stopping.signal);
    const answers = new Answers({ automations, store, catalog: fleet.current, doubtAbout: sync.doubtAbout });

    async function tick() {
      for (const until = ticks.mock.calls.length + 3; ticks.mock.calls.length < until;) await sleep(1);
    }
    const newest = async () => JSON.stringify(await store.runs({ limit: 5 }));
    /** Until a tick launches nothing and no run is under way. */
    async function rest() {
      for (let seen = ''; seen !== (seen = await newest()) || seen.includes('"endedAt":null');) await tick();
    }
    let stopped: Promise<void> | undefined;
    const stop = () => (stopped ??= (stopping.abort(), running).then(fleet.stop).then(term.close));
    onTestFinished(stop);
    if (automations.length > 0) await tick();

    return {
      ...term,
      answers,
      stop,
      tick,
      rest,
      apply: async (instances: Instance[], path?: string) => (this.write(instances, path), await term.cycle(), tick()),
      order: async (order: Order) => (await store.addAutomationOrder(JSON.stringify(order)), tick()),
      of: async (host: string, at = 0) => (await answers.ofHost(host, undefined))[at],
      summary: async () => (await answers.summaries(undefined))[0],
      /** Checks the launches since the last check. */
      ran: async (...expected: string[]) => (await rest(), expect(this.launches.splice(0)).toEqual(expected)),
    };
  }
}
