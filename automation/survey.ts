// Compares the fleet with what each automation last saw of it: every host at the start, then only those that changed.
import { ABSENCE_MS, type AutomationStore, type KeptRecord } from '../core/model/automation-store.js';
import type { Catalog } from '../fleet/catalog.js';
import { hostKeysIn, touchedHosts } from '../fleet/changes.js';
import { distinct, remembered } from '../fleet/collections.js';
import { findHost } from '../fleet/hosts.js';
import { inTurns } from '../fleet/steps.js';
import { causeOf, causesOf, writtenIn, type Cause, type Mark } from './causes.js';
import { afterAbsence, afterSighting, type Entry, type Row, type Sighting } from './entry.js';
import type { Change, Ledger } from './ledger.js';
import type { Progress } from './plan.js';
import type { Automation } from './settings.js';
import type { Sync } from './sync.js';
import { valuesOf } from './values.js';
import { watchersOf, type Watcher } from './watchers.js';

const HOSTS_PER_COMMIT = 100;

/**
 * It runs for every host, so nothing under it adds a key after a spread (`{ ...a, b }`): Node 20 gives each such object
 * a hidden class of its own, which stays in memory long after it.
 */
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
  for (const { name: automation, definition, filter, formerName, formerFilter } of watchers) {
    const { address, fields } = definition;
    const entry = row.get(automation) ?? row.get(formerName);
    const sighting = remembered(sightings, address + filter.key, () => {
      const host = findHost(catalog, name, filter);
      return host && { values: valuesOf(host, address, catalog, filter), ...causeOf(host, causes, catalog, filter) };
    });
    if (sighting) {
      const wasOutside = formerFilter?.key !== filter.key && !(formerFilter && findHost(catalog, name, formerFilter));
      const existed = wasOutside
        ? `it existed when the automation was ${formerFilter ? 'widened' : 'added'}`
        : sighting.existed;
      const inputs = [entry, sighting, existed, entry && fields.join()];
      if (!last?.inputs.every((input, at) => input === inputs[at])) {
        // An apply may also have changed it in a state that has stopped declaring it.
        const reread = sighting.reread && !entry?.states.some((key) => written.has(key));
        last = { inputs, entry: afterSighting(entry, { ...sighting, reread, existed }, fields, now) };
      }
      next.set(automation, last.entry);
    } else if (entry) {
      next.set(automation, afterAbsence(entry, catalog.membersNamed(name).length === 0, now));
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
    const names = await this.hostsToSurvey(catalog);
    const [now, why] = [Date.now(), { causes, written: writtenIn(causes) }];
    await this.changeRows(names, (row, name) => surveyRow(row, name, watchers, catalog, why, now), signal);

    function progress(own: Progress, name: string): Progress | undefined {
      const watcher = watchers.find((each) => each.name === name);
      const former = watcher?.formerName === name ? own : stored.get(watcher?.formerName ?? '');
      const absentSince = watcher?.automation ? undefined : (own.absentSince ?? now);
      return watcher && former && { ...former, counts: own.counts, known: watcher.definition, absentSince };
    }
    await ledger.commit({ records: this.learn(causes, sources), progress: this.surveyed ? undefined : progress });
    this.surveyed = catalog;
  }

  /** Forgets the automations that have been out of the configuration for long. */
  async forgetAbsent(signal: AbortSignal): Promise<void> {
    const { store, ledger } = this;
    const gone = [...ledger.progress].flatMap(([name, { absentSince = Infinity }]) =>
      Date.now() - absentSince > ABSENCE_MS ? name : [],
    );
    if (gone.length === 0) return;
    const without = (row: Row): Row => new Map([...row].filter(([name]) => !gone.includes(name)));
    await this.changeRows(await store.automationHostNames(), without, signal);
    await ledger.commit({ progress: (progress, name) => (gone.includes(name) ? undefined : progress) });
  }

  private async changeRows(names: string[], row: Change['row'], signal: AbortSignal): Promise<void> {
    for (let at = 0; at < names.length; at += HOSTS_PER_COMMIT) {
      signal.throwIfAborted();
      await this.ledger.commit({ hosts: names.slice(at, at + HOSTS_PER_COMMIT), row });
    }
  }

  private async hostsToSurvey(catalog: Catalog): Promise<string[]> {
    if (this.surveyed) return [...(await inTurns(touchedHosts(this.surveyed, catalog)))];
    const stored = await this.store.automationHostNames();
    return distinct([...stored, ...(await inTurns(hostKeysIn(catalog.applications)))]);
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
