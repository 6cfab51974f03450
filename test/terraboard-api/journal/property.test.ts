// After any run of applies, locks, faults and restarts, the past is what a poller saw, and the events lead to today.
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { DEFAULT_OPTIONS } from '../../../awx-inventory/options.js';
import { renderingInventory } from '../../../awx-inventory/render.js';
import type { Only } from '../../../core/model/access.js';
import { ApiError } from '../../../core/model/errors.js';
import { EVENT_TYPES, type FleetEvent } from '../../../core/model/journal.js';
import type { Catalog } from '../../../fleet/catalog.js';
import { COMPARED_FIELDS, factsOf, valueOf } from '../../../fleet/changes.js';
import { confine } from '../../../fleet/confine.js';
import { EVERYTHING } from '../../../fleet/filter.js';
import { selectHosts } from '../../../fleet/hosts.js';
import { atOnce } from '../../../fleet/steps.js';
import { readSdQuery, VIEW_NAMES } from '../../../http-sd/query.js';
import { Renderer } from '../../../http-sd/renderer.js';
import { allFindings } from '../../../inspect/findings.js';
import { listApplications, listHosts } from '../../../inspect/lists.js';
import { forget } from '../../../terraboard-api/sync/forget.js';
import { tempFolder } from '../../support/files.js';
import { openJournal, stopClock, tick } from '../../support/journal.js';
import { application, host } from '../../support/states.js';
import { Backend, SETTLE_MS } from '../../support/sync.js';

const maybe = (...values: unknown[]) => fc.constantFrom(undefined, ...values);
const ip = fc.constantFrom('10.0.0.1', '10.0.0.2', '10.0.0.3');
const shared = { project: fc.constantFrom('shop', 'bank'), environment: maybe('prod', 'dev') };
const name = fc.constantFrom('a', 'b', 'c', 'd');

const instance = fc.oneof(
  {
    weight: 2,
    arbitrary: fc.record({ ...shared, accounts: maybe(['x'], ['x', 'y']) }).map((fields) => application(fields)),
  },
  fc.tuple(name, fc.record({ ...shared, ip, status: maybe('maintenance') })).map((each) => host(...each)),
  fc.tuple(name, fc.record(shared), fc.boolean()).map(([each, fields, tainted]) => host(each, fields, { tainted })),
  fc.tuple(name, ip).map(([Name, private_ip]) => ({
    type: 'aws_instance',
    name: Name,
    attributes: { id: `i-${Name}`, private_ip, tags: { Name } },
  })),
);

/** What is in every state makes its changes small enough to be stored as patches. */
const STEADY = Array.from({ length: 8 }, (_, at) =>
  application({ application: `steady-${at * 7919}`, ports: [`${at + 1}`] }),
);
const instances = fc.uniqueArray(instance, { minLength: 1, maxLength: 5, selector: (each) => each.type + each.name });
const path = fc.constantFrom('one', 'two', 'three');

const action = fc.oneof(
  { weight: 6, arbitrary: fc.record({ apply: path, instances }) },
  { weight: 2, arbitrary: fc.record({ lock: path }) },
  { weight: 2, arbitrary: fc.record({ fault: fc.constantFrom('delete', 'cut', 'down', 'wait', 'forget'), path }) },
  fc.record({
    restart: fc.record({ name: maybe('renamed'), environment: maybe('prod'), adoptMachines: fc.boolean() }),
  }),
);
/** Without a cycle, several writes make one commit. Without a replay, the live catalog is ahead of it. */
const steps = fc.array(fc.record({ action, cycle: fc.nat(3), replay: fc.nat(3) }), { minLength: 8, maxLength: 20 });

const READERS: (Only | undefined)[] = [undefined, { project: ['shop'] }, { environment: ['prod'] }];

async function outcome<Value>(work: () => Value) {
  try {
    return await work();
  } catch (error) {
    if (error instanceof ApiError) return `${error.status} ${error.details}`;
    throw error;
  }
}

function hostsOf(catalog: Catalog): Record<string, Record<string, unknown>> {
  const fields = (facts: any[]) => COMPARED_FIELDS.map((field) => [field, valueOf(facts, field)]);
  const hosts = [...selectHosts(catalog)].map(
    ({ hostname, members }) => [hostname, fields(members.map((each) => factsOf(each, catalog)))] as const,
  );
  return Object.fromEntries(
    hosts.map(([hostname, all]) => [hostname, Object.fromEntries(all.filter(([, value]) => value))]),
  );
}

async function poll(catalog: Catalog) {
  const page = { filter: EVERYTHING, search: '', offset: 0, limit: 100 };
  return {
    sd: VIEW_NAMES.map((view) => new Renderer().render(catalog, readSdQuery(view, { per_host: 'true' })).toString()),
    inventory: await outcome(() => atOnce(renderingInventory(catalog, DEFAULT_OPTIONS)).toString()),
    lists: JSON.stringify([listHosts(catalog, page), listApplications(catalog, page), allFindings(catalog)]),
    hosts: READERS.map((only) => hostsOf(confine(catalog, only))),
  };
}

/** Each event must fit what came before it. */
function replayed(baseline: ReturnType<typeof hostsOf>, events: FleetEvent[]) {
  const hosts = structuredClone(baseline);
  for (const { type, host: hostname, changes } of events) {
    if (hostname === undefined) continue;
    expect(hostname in hosts).toBe(type !== 'host.added');
    const fields = (hosts[hostname] ??= {});
    for (const { field, before, after } of changes) {
      expect(fields[field] ?? null).toEqual(before);
      fields[field] = after ?? undefined;
    }
    if (type === 'host.removed') delete hosts[hostname];
  }
  return hosts;
}

async function story(first: any[], all: { action: any; cycle: number; replay: number }[]) {
  const [backend, location] = [new Backend(), { type: 'sqlite', folder: tempFolder() } as const];
  let journal = await openJournal(backend, { location });
  const polls: { time: number; answer: Awaited<ReturnType<typeof poll>> | string }[] = [];
  const record = async () => polls.push({ time: tick(1), answer: await outcome(() => poll(journal.live())) });
  await record();
  await journal.apply({ one: [...STEADY, ...first] });
  await record();

  for (const { action: next, cycle, replay } of all) {
    tick(next.fault === 'wait' ? SETTLE_MS : 1000);
    backend.down = next.fault === 'down';
    if (next.apply) journal.write(next.apply, [...STEADY, ...next.instances]);
    if (next.lock && !backend.locked.delete(next.lock)) backend.locked.add(next.lock);
    if (next.fault === 'delete') backend.files.delete(next.path);
    if (next.fault === 'cut') backend.write(next.path, '{"version": 4, "resou');
    const state = `${journal.sources[0].settings.name}/${next.path}`;
    if (next.fault === 'forget') await outcome(() => forget(journal.published, { state }, false));
    if (next.restart) journal = await journal.close().then(() => openJournal(backend, { location, ...next.restart }));
    if (cycle > 0) await journal.cycle();
    if (replay === 0) await journal.page({ limit: 0 });
    await record();
  }
  return { journal, polls };
}

test('the past is what was served, and the events take the baseline to each time', { timeout: 300_000 }, async () => {
  stopClock();
  const seen = new Set<string>();
  const property = fc.asyncProperty(instances, steps, fc.nat(), async (first, all, cutAt) => {
    const { journal, polls } = await story(first, all);

    async function check(from: number) {
      // Back and forth, since each past fleet is built from the one before it.
      for (const { time, answer } of polls.slice(from).toSorted((a, b) => (a.time % 7) - (b.time % 7))) {
        expect(await outcome(async () => poll(await journal.at(time)))).toEqual(answer);
      }
      const [baseline, ...later] = polls.slice(Math.max(from, 1)) as { time: number; answer: any }[];
      for (const [reader, only] of READERS.entries()) {
        const events = await journal.events({ only });
        for (const { type } of events) seen.add(type);
        for (const { time, answer } of later) {
          const sofar = events.filter((event) => Date.parse(event.time) <= time);
          expect(replayed(baseline.answer.hosts[reader], sofar)).toEqual(answer.hosts[reader]);
        }
      }
    }
    await check(0);
    if (
      await journal.db
        .selectFrom('journal')
        .select('id')
        .where('whole', '=', 0)
        .where('declarations', 'is not', null)
        .executeTakeFirst()
    )
      seen.add('a patch');

    // Another replica, which comes to the whole journal at once, finds the same events under the same ids.
    const events = await journal.events();
    await journal.db.deleteFrom('events').execute();
    await journal.db.updateTable('head').set({ replayed: 0 }).execute();
    expect(await journal.events()).toEqual(events);

    const cut = 1 + (cutAt % (polls.length - 1));
    await journal.store.expire(journal.term, polls[cut].time);
    await check(cut);
    await journal.close();
  });
  await fc.assert(property, { numRuns: Number(process.env.RUNS ?? 10) });
  expect(seen).toEqual(new Set([...EVENT_TYPES, 'a patch']));
});
