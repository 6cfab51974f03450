// Compares the fleet with what each automation last saw of it: every host at the start, then only those that changed.
import type { AutomationStore, KeptRecord } from '../core/model/automation-store.js';
import { hostKey } from '../core/model/declaration.js';
import type { Catalog } from '../fleet/catalog.js';
import { touchedApplications } from '../fleet/changes.js';
import { remembered } from '../fleet/collections.js';
import type { Filter } from '../fleet/filter.js';
import { findHost } from '../fleet/hosts.js';
import { readFilter } from '../fleet/query.js';
import { causeOf, causesOf, writtenIn, type Cause, type Mark } from './causes.js';
import { afterAbsence, afterSighting, type Entry, type Row, type Sighting } from './entry.js';
import type { Ledger } from './ledger.js';
import type { Progress } from './plan.js';
import type { Automation } from './settings.js';
import type { Sync } from './sync.js';
import { valuesOf } from './values.js';

const HOSTS_PER_COMMIT = 250;

/** An automation, with what it was when it last looked. */
interface Watcher {
  readonly automation: Automation;
  /** Its own name, unless it was renamed. */
  readonly formerName: string;
  /** Undefined if it is new. */
  readonly formerFilter: Filter | undefined;
}

function knownAs({ hosts, runner }: Automation): NonNullable<Progress['known']> {
  return { hosts, runner: `${runner.type} ${runner.target}` };
}

/** A new automation that runs the same thing on the same hosts as one that has gone is that one, renamed. */
export function watchersOf(automations: readonly Automation[], stored: ReadonlyMap<string, Progress>): Watcher[] {
  const gone = new Map([...stored].filter(([name]) => !automations.some((each) => each.name === name)));
  return automations.map((automation) => {
    const isSame = ({ known }: Progress): boolean => JSON.stringify(known) === JSON.stringify(knownAs(automation));
    const renamed = stored.get(automation.name)?.known ? undefined : [...gone].find(([, each]) => isSame(each));
    const formerName = renamed?.[0] ?? automation.name;
    gone.delete(formerName);
    const hosts = stored.get(formerName)?.known?.hosts;
    return { automation, formerName, formerFilter: hosts && readFilter(hosts) };
  });
}

function surveyRow(
  row: Row,
  name: string,
  watchers: readonly Watcher[],
  catalog: Catalog,
  { causes, written }: { causes: Map<string, Cause>; written: ReadonlySet<string> },
  now: number,
): Row {
  const sightings = new Map<string, Sighting | undefined>();
  const next = new Map<string, Entry>();
  // Automations mostly stand alike with a host, and then share one entry.
  let last: { inputs: unknown[]; entry: Entry } | undefined;
  for (const { automation, formerName, formerFilter } of watchers) {
    const { filter, address } = automation.inventory;
    const entry = row.get(automation.name) ?? row.get(formerName);
    const sighting = remembered(sightings, address + filter.key, () => {
      const host = findHost(catalog, name, filter);
      return host && { ...causeOf(host, causes), values: valuesOf(host, address) };
    });
    if (sighting) {
      const wasOutside = formerFilter?.key !== filter.key && !(formerFilter && findHost(catalog, name, formerFilter));
      const existed = wasOutside
        ? `it existed when the automation was ${formerFilter ? 'widened' : 'added'}`
        : sighting.existed;
      const inputs = [entry, sighting, existed, entry && automation.fields.join()];
      if (!last?.inputs.every((input, at) => input === inputs[at])) {
        // An apply may also have changed it in a state that has stopped declaring it.
        const reread = sighting.reread && !entry?.states.some((key) => written.has(key));
        last = { inputs, entry: afterSighting(entry, { ...sighting, reread, existed }, automation.fields, now) };
      }
      next.set(automation.name, last.entry);
    } else if (entry) {
      next.set(automation.name, afterAbsence(entry, catalog.membersNamed(name).length === 0, now));
    }
  }
  return next;
}

export class Survey {
  private surveyed: Catalog | undefined;

  private constructor(
    private readonly store: AutomationStore,
    private readonly ledger: Ledger,
    private readonly automations: readonly Automation[],
    private readonly known: { marks: Map<string, Mark>; sources: Set<string> },
  ) {}

  static async open(store: AutomationStore, ledger: Ledger, automations: readonly Automation[]): Promise<Survey> {
    const states = await store.automationRecords('state');
    const marks = new Map(states.map(({ name, record }) => [name, JSON.parse(record) as Mark]));
    const sources = new Set((await store.automationRecords('source')).map(({ name }) => name));
    return new Survey(store, ledger, automations, { marks, sources });
  }

  /** Whether the ledger is of this catalog. */
  covers(catalog: Catalog): boolean {
    return catalog === this.surveyed;
  }

  /** What it knows of the states is stored last, so a survey that was cut short is made again with the same verdicts. */
  async take(catalog: Catalog, sync: Sync, signal: AbortSignal): Promise<void> {
    const { ledger, automations, known } = this;
    const causes = causesOf(sync.states(), known, catalog, this.surveyed);
    const sources = sync.sources().flatMap(({ key, listed }) => (listed || known.sources.has(key) ? key : []));
    ledger.include(automations.map(({ name }) => name));
    const stored = ledger.progress;
    const watchers = watchersOf(automations, stored);
    const names = await this.touchedHosts(catalog);
    const [now, why] = [Date.now(), { causes, written: writtenIn(causes) }];
    for (let at = 0; at < names.length; at += HOSTS_PER_COMMIT) {
      signal.throwIfAborted();
      const hosts = names.slice(at, at + HOSTS_PER_COMMIT);
      await ledger.commit({ hosts, row: (row, name) => surveyRow(row, name, watchers, catalog, why, now) });
    }

    function progress(own: Progress, name: string): Progress | undefined {
      const watcher = watchers.find(({ automation }) => automation.name === name);
      const former = watcher?.formerName === name ? own : stored.get(watcher?.formerName ?? '');
      return watcher && former && { ...former, counts: own.counts, known: knownAs(watcher.automation) };
    }
    await ledger.commit({ records: this.learn(causes, sources), progress: this.surveyed ? undefined : progress });
    this.surveyed = catalog;
  }

  private async touchedHosts(catalog: Catalog): Promise<string[]> {
    const touched = this.surveyed && touchedApplications(this.surveyed, catalog);
    const names = new Set(touched ? [] : await this.store.automationHostNames());
    for (const { members } of touched ? touched.before.concat(touched.after) : catalog.applications) {
      for (const { hostname } of members) names.add(hostKey(hostname));
    }
    return [...names];
  }

  /** Gives the records that changed. */
  private learn(causes: Map<string, Cause>, sources: readonly string[]): KeptRecord[] {
    const { known } = this;
    const records: KeptRecord[] = [];
    for (const { key, mark } of causes.values()) {
      const record = JSON.stringify(mark);
      if (record !== JSON.stringify(known.marks.get(key))) records.push({ kind: 'state', name: key, record });
      known.marks.set(key, mark);
    }
    for (const name of new Set([...known.sources, ...sources])) {
      if (known.sources.has(name) !== sources.includes(name))
        records.push({ kind: 'source', name, record: known.sources.has(name) ? null : '{}' });
    }
    known.sources = new Set(sources);
    return records;
  }
}
