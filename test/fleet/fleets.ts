// Random fleets over few names, so that declarations meet in every way.
import fc from 'fast-check';
import type { Catalog } from '../../fleet/catalog.js';
import { confiningDiscovery } from '../../fleet/confine-discovery.js';
import { atOnce } from '../../fleet/steps.js';
import { findingsOf } from '../../fleet/findings.js';
import { selectHosts } from '../../fleet/hosts.js';
import type { Discovery, DiscoveryState } from '../../core/model/resources.js';
import { discoveryOf, discoveryState, machine, type Declared } from '../support/catalog.js';
import { application, host } from '../support/states.js';

export const confineDiscovery = (...given: Parameters<typeof confiningDiscovery>) =>
  atOnce(confiningDiscovery(...given));

const maybe = <T>(...values: T[]) => fc.constantFrom<T | undefined>(undefined, ...values);
const hostname = fc.constantFrom('a', 'A', 'b', 'c', 'aws_instance.m0');
const ip = fc.constantFrom('10.0.0.1', '10.0.0.2', '::1', '0::1');
const isHeld = fc.constantFrom<true | undefined>(undefined, undefined, true);
const shared = {
  project: fc.constantFrom('shop', 'secret'),
  application: fc.constantFrom('api', 'db'),
  environment: maybe('prod', 'classified'),
  zone: maybe('z'),
};
const anyApplication = fc
  .record({ ...shared, metrics: fc.constantFrom({ app: 1 }, { jmx: 1 }, { app: 2, bad: 0 }) })
  .map((fields) => application(fields));
const anyHost = fc
  .record({
    ...shared,
    hostname,
    ip: fc.option(ip),
    instance_id: maybe('i-1', 'i-2'),
    status: maybe('active', 'maintenance'),
  })
  .map((fields) => host(fields.hostname, fields));
const anyMachine = fc.record({
  name: fc.option(hostname),
  ids: fc.subarray(['i-1', 'i-2', 'i-3'], { maxLength: 1 }),
  ips: fc.uniqueArray(ip, { maxLength: 2 }),
  running: fc.constantFrom(true, true, false),
  held: isHeld,
  tags: fc.constantFrom({}, { project: 'shop' }, { project: 'shop', service: 'web', application: 'api' }),
});

const STATE_IDS = ['s/1', 's/2', 's/3', 's/4'];

function anyState(id: string, machines: number): fc.Arbitrary<DiscoveryState> {
  const declared = fc.tuple(
    fc.oneof(anyApplication, anyHost, anyHost),
    isHeld,
    maybe('module.m'),
    maybe(true as const),
  );
  return fc
    .tuple(
      fc.array(declared, { maxLength: 5 }),
      fc.array(anyMachine, { maxLength: machines }),
      maybe('prod'),
      maybe('same'),
      fc.constantFrom('default', 'prod'),
    )
    .map(([instances, vms, environment = null, lineage = null, workspace]) =>
      discoveryState(
        id,
        instances.map(([instance, held, module, removed], n): Declared => ({
          ...instance,
          name: `r${n}`,
          held,
          module,
          removed: held && !('hostname' in instance.attributes) ? removed : undefined,
        })),
        { environment, lineage, workspace, machines: vms.map((vm, n) => machine(`m${n}`, vm)) },
      ),
    );
}

/** A history: for each step, the changes as an incremental answer and the whole fleet after them. */
export function anyHistory({ machines = 3 } = {}) {
  const change = fc
    .constantFrom(...STATE_IDS)
    .chain((id) => fc.oneof({ weight: 4, arbitrary: anyState(id, machines) }, fc.constant(id)));
  const idOf = (each: string | DiscoveryState) => (typeof each === 'string' ? each : each.id);
  const step = fc.tuple(
    fc.uniqueArray(change, { selector: idOf, minLength: 1, maxLength: 3 }),
    fc.constantFrom(false, false, false, false, true),
    fc.subarray([...STATE_IDS], { maxLength: 2 }),
  );
  return fc.tuple(fc.array(step, { minLength: 1, maxLength: 6 }), fc.boolean()).map(([steps, adopting]) => {
    const fleet = new Map<string, DiscoveryState>();
    return steps.map(([changes, toggles, unread], n): { update: Discovery; whole: Discovery } => {
      const removed = changes.filter((each) => typeof each === 'string');
      const states = changes.filter((each) => typeof each !== 'string');
      for (const id of removed) fleet.delete(id);
      for (const state of states) fleet.set(state.id, state);
      const heading = { revision: String(n), adopt_machines: adopting !== toggles, unread };
      // Reversed, since no answer may depend on the order of arrival.
      const reversed = [...fleet.values()]
        .reverse()
        .map((state) => ({ ...state, resources: state.resources.toReversed() }));
      return {
        update: discoveryOf(states, { ...heading, full: n === 0, removed }),
        whole: discoveryOf(reversed, heading),
      };
    });
  });
}

/** All that a view can tell of a catalog. */
export function contentsOf(catalog: Catalog) {
  return JSON.stringify(
    { applications: catalog.applications, hosts: [...selectHosts(catalog)], findings: findingsOf(catalog) },
    null,
    1,
  );
}
