// Fleets that lean on one feature each. They have declarations and little else, so that they are quick to load.
import { resourceBlock, stateDocument } from './fleet.js';

type Attributes = Record<string, unknown>;

/** By file name. */
export type States = Record<string, string>;

function times<Item>(count: number, make: (at: number) => Item): Item[] {
  return Array.from({ length: count }, (_, at) => make(at));
}

function ipOf(number: number): string {
  return `10.${(number >> 16) + 1}.${(number >> 8) & 255}.${number & 255}`;
}

function block(kind: string, all: Attributes[]): object {
  const type = kind === 'machine' ? 'aws_instance' : `kabang-resource_${kind}`;
  return resourceBlock(
    type,
    kind,
    all.map((attributes, at) => [`${at}`, attributes]),
  );
}

function statesOf(count: number, serial: number, blocksOf: (state: number) => object[]): States {
  return Object.fromEntries(
    times(count, (state) => [`${state}.tfstate`, stateDocument(`lineage ${state}`, serial, blocksOf(state), 0)]),
  );
}

function namesOf(number: number): Attributes {
  return {
    project: `project-${Math.floor(number / 100)}`,
    service: `service-${Math.floor(number / 5)}`,
    application: `app-${number}`,
    environment: number % 4 === 0 ? 'dev' : 'prod',
  };
}

/** Calls, groups and variables throughout, and an owner on nine hosts in ten. Each serial changes every group. */
export function everyFeature(hosts: number, serial: number): States {
  const applications = hosts / 10;
  const application = (number: number): Attributes => ({
    ...namesOf(number),
    accounts: ['app', 'nginx'],
    deployment: 'docker',
    domains: [`app-${number}.example.com`],
    outbounds: [1, 4, 8].map((ahead) => `https://app-${(number + ahead) % applications}.example.com`),
    metrics: { __meta_application_metrics_0: 9090, __meta_nginx_metrics: 9913 },
    ports: ['443:nginx'],
    labels: number % 10 === 0 ? {} : { owner: `team-${number % 50}` },
    vars: { release: number, java: { heap: '2g' } },
    groups: [`tier_${Math.floor(number / 5)}`],
  });
  const host = (number: number): Attributes => ({
    ...namesOf(Math.floor(number / 10)),
    hostname: `host-${number}`,
    ip: ipOf(number),
    zone: number % 2 === 0 ? 'seoul' : 'busan',
    vars: { rack: number % 40 },
  });
  const group = (state: number): Attributes => ({
    name: `tier_${state}`,
    project: namesOf(state * 5).project,
    vars: { serial },
  });
  return statesOf(hosts / 50, serial, (state) => [
    block(
      'application',
      times(5, (at) => application(state * 5 + at)),
    ),
    block(
      'host',
      times(50, (at) => host(state * 50 + at)),
    ),
    block('group', [group(state)]),
  ]);
}

/** One application that is declared for each zone, with a host in each. Each serial changes its port. */
export function manyZones(zones: number, serial: number): States {
  const inZone = (zone: number): Attributes => ({ ...namesOf(0), zone: `zone-${zone}` });
  const blocks = [
    block(
      'application',
      times(zones, (zone) => ({ ...inZone(zone), metrics: { __meta_node: 9100 + serial } })),
    ),
    block(
      'host',
      times(zones, (zone) => ({ ...inZone(zone), hostname: `host-${zone}`, ip: ipOf(zone) })),
    ),
  ];
  return statesOf(2, serial, (state) => blocks.slice(state, state + 1));
}

/** Networks that each have the same ten names and addresses. Half declare their hosts. Each serial rebuilds all. */
export function repeatedNetworks(machines: number, serial: number): States {
  return statesOf(machines / 10, serial, (state) => {
    const [environment, id] = [`network-${state}`, (at: number): string => `i-${serial}-${state}-${at}`];
    const machine = (at: number): Attributes => ({
      id: id(at),
      private_ip: ipOf(at),
      instance_state: 'running',
      tags: { Name: `host-${at}`, ...namesOf(0), environment },
    });
    const host = (at: number): Attributes => ({
      ...namesOf(0),
      environment,
      hostname: `host-${at}`,
      ip: ipOf(at),
      instance_id: id(at),
    });
    return [block('machine', times(10, machine)), block('host', times(state % 2 === 0 ? 10 : 0, host))];
  });
}
