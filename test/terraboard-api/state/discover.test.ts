import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { readDeclaration } from '../../../core/model/carriers.js';
import type { Resource } from '../../../core/model/resources.js';
import { discover } from '../../../terraboard-api/state/discover.js';
import { ExactNumber, stringifyExact } from '../../../terraboard-api/state/json.js';
import { MACHINE_TYPES } from '../../../terraboard-api/state/machine-types.js';
import { machineSettings } from '../../../terraboard-api/state/machines.js';
import { ROOT, stateFixture } from '../../support/files.js';
import { resourceOf, stateOf } from '../../support/reading.js';
import { NAMES } from '../../support/states.js';

const [PRIVATE, PUBLIC] = ['10.0.0.5', '203.0.113.5'];
const name = 'web';

function machinesOf(resources: Resource[], settings = {}) {
  return discover(resources, machineSettings.parse(settings)).machines;
}

describe('declarations', () => {
  test('only they are kept', () => {
    const { resources } = discover(stateOf(stateFixture('declarations.tfstate')).resources);
    expect(resources.map((resource) => readDeclaration(resource)?.kind)).toEqual(['application', 'host', 'host']);
  });

  test('they become plain JSON without copies or wrappers, and the input is untouched', () => {
    const fields = { kabang_resource: 'host', ...NAMES, hostname: name };
    const input = { value: { ...fields, instance_id: new ExactNumber('9007199254740993') }, type: ['map', 'string'] };
    const given = [
      resourceOf('terraform_data', { id: '1', input, output: input }),
      resourceOf('null_resource', { id: '2', triggers: fields }),
      resourceOf('null_resource', { triggers: fields }, { mode: 'data' }),
    ];
    const before = stringifyExact(given);
    expect(discover(given).resources.map(({ attributes }) => attributes)).toStrictEqual([
      { input: { ...fields, instance_id: '9007199254740993' } },
      { triggers: fields },
    ]);
    expect(stringifyExact(given)).toBe(before);
  });
});

describe('machines', () => {
  const nutanix = { name, nic_list_status: [{ ip_endpoint_list: [{ ip: PRIVATE }] }] };
  const learned = [{ ipv4_info: [{ learned_ip_addresses: [{ value: PRIVATE }] }] }];
  const initialization = [{ hostname: name, ip_config: [{ ipv4: [{ address: `${PRIVATE}/24` }] }] }];
  const openstack = { name, access_ip_v4: '', network: [{ fixed_ip_v4: PRIVATE }] };
  const azure = { name, private_ip_address: PRIVATE };
  const samples: Record<string, Record<string, unknown>> = {
    hci_instance: nutanix,
    nutanix_virtual_machine: nutanix,
    nutanix_virtual_machine_v2: {
      name,
      nics: [{ nic_network_info: [{ virtual_ethernet_nic_network_info: learned }] }],
    },
    vsphere_virtual_machine: {
      name,
      default_ip_address: null,
      guest_ip_addresses: ['fe80::1', '169.254.0.9', PRIVATE],
    },
    proxmox_vm_qemu: { name, ssh_host: '', ipconfig0: `gw=10.0.0.1,ip=${PRIVATE}/24` },
    proxmox_lxc: { hostname: name, network: [{ ip: 'dhcp' }, { ip: `${PRIVATE}/24` }] },
    proxmox_virtual_environment_vm: {
      name,
      ipv4_addresses: [['127.0.0.1'], ['172.17.0.1'], [PRIVATE]],
      initialization,
    },
    proxmox_virtual_environment_container: { ipv4: { eth0: PRIVATE }, initialization: [{ hostname: name }] },
    libvirt_domain: { name, network_interface: [{ addresses: [PRIVATE] }] },
    openstack_compute_instance_v2: openstack,
    flexibleengine_compute_instance_v2: openstack,
    aws_instance: { tags: { Name: name }, private_ip: PRIVATE },
    google_compute_instance: { name, network_interface: [{ network_ip: PRIVATE, access_config: [] }] },
    azurerm_linux_virtual_machine: azure,
    azurerm_windows_virtual_machine: azure,
    azurerm_virtual_machine: { name, network_interface_ids: ['/NIC'] },
    hcloud_server: { name, network: [{ ip: PRIVATE }] },
    digitalocean_droplet: { name, ipv4_address_private: PRIVATE },
    ansible_host: { inventory_hostname: name, vars: { ansible_host: PRIVATE } },
  };
  const nic = resourceOf('azurerm_network_interface', { id: '/nic', private_ip_address: PRIVATE });

  /** As Terraform 0.11 stored it. */
  function flatten(value: unknown, path: string): [string, string][] {
    if (typeof value !== 'object') return [[path, value as string]];
    const members = Object.entries(value ?? {}).flatMap(([key, inner]) =>
      flatten(inner, path ? `${path}.${key}` : key),
    );
    return path ? [[`${path}.${Array.isArray(value) ? '#' : '%'}`, '1'], ...members] : members;
  }

  test.each(Object.keys(MACHINE_TYPES))('%s gives its name and address, nested or flat', (type) => {
    for (const attributes of [samples[type]!, Object.fromEntries(flatten(samples[type], ''))]) {
      expect(machinesOf([resourceOf(type, attributes), nic])).toMatchObject([{ name, ips: [PRIVATE], running: true }]);
    }
  });

  test('the manual lists every type, and settings could express each', () => {
    const manual = readFileSync(join(ROOT, 'docs/machines.md'), 'utf8');
    expect(Object.keys(MACHINE_TYPES).filter((type) => !manual.includes(`\`${type}\``))).toEqual([]);
    expect(machineSettings.parse({ types: MACHINE_TYPES }).types).toEqual(MACHINE_TYPES);
  });

  test('private addresses come first unless public ones are preferred, and IPv4 before IPv6', () => {
    const server = resourceOf('hcloud_server', {
      id: 7,
      network: [{ ip: 'FD00:0::1' }, { ip: PRIVATE }],
      ipv4_address: PUBLIC,
    });
    expect(machinesOf([server])).toEqual([
      {
        address: 'hcloud_server.it',
        module: '',
        type: 'hcloud_server',
        resource_name: 'it',
        name: null,
        ids: ['7'],
        ips: [PRIVATE, 'fd00::1', PUBLIC],
        tags: {},
        running: true,
      },
    ]);
    expect(machinesOf([server], { prefer: 'public' })[0]?.ips).toEqual([PUBLIC, PRIVATE, 'fd00::1']);
  });

  test('paths lead to other resources of the state', () => {
    const machines = machinesOf([
      resourceOf('azurerm_virtual_machine', { network_interface_ids: ['n'] }),
      resourceOf('azurerm_network_interface', { id: 'n', ip_configuration: [{ public_ip_address_id: 'p' }] }),
      resourceOf('azurerm_public_ip', { id: 'p', ip_address: PUBLIC }),
      resourceOf('libvirt_domain', { name }),
      resourceOf('libvirt_domain_interface_addresses', { domain: name, interfaces: [{ addrs: [{ addr: PRIVATE }] }] }),
      resourceOf('vsphere_virtual_machine', { tags: ['t', 'elsewhere'] }),
      resourceOf('vsphere_tag', { id: 't', name: 'db' }),
      resourceOf('nutanix_virtual_machine_v2', { categories: [{ ext_id: 'c' }] }),
      resourceOf('nutanix_category_v2', { id: 'c', key: 'project', value: 'pay' }),
    ]);
    expect(machines.map(({ ips, tags }) => [ips, tags])).toEqual([
      [[PUBLIC], {}],
      [[PRIVATE], {}],
      [[], { db: 'true' }],
      [[], { project: 'pay' }],
    ]);
  });

  test.each([
    ['proxmox_vm_qemu', { tags: 'web;project=pay, db' }, '{"web":"true","project":"pay","db":"true"}'],
    ['digitalocean_droplet', { tags: ['env:prod'] }, '{"env":"prod"}'],
    [
      'hci_instance',
      {
        categories: [
          { name: 'a', value: '1' },
          { name: 'a', value: '2' },
        ],
      },
      '{"a":"1"}',
    ],
    [
      'aws_instance',
      { tags: { ['__proto__']: 'x', token: '(sensitive)' }, tags_all: { b: '2' } },
      '{"__proto__":"x","b":"2"}',
    ],
  ])('tags of %s', (type, attributes, expected) => {
    expect(JSON.stringify(machinesOf([resourceOf(type, attributes)])[0]?.tags)).toBe(expected);
  });

  test.each([
    ['aws_instance', { instance_state: 'stopped' }, false],
    ['aws_instance', { instance_state: 'pending' }, true],
    ['google_compute_instance', { current_status: 'TERMINATED' }, false],
    ['nutanix_virtual_machine', { power_state: 'OFF' }, false],
    ['openstack_compute_instance_v2', { power_state: 'shutoff' }, false],
    ['proxmox_virtual_environment_vm', { started: false }, false],
    ['proxmox_virtual_environment_vm', { started: true, template: true }, false],
    ['hci_instance', { template: 'Ubuntu' }, true],
  ])('%s with %j: running is %s', (type, attributes, running) => {
    expect(machinesOf([resourceOf(type, attributes)])).toMatchObject([{ running }]);
  });

  test('settings add, change and ignore types; data sources are no machines', () => {
    const types = { acme_vm: { name: 'label', private: 'nics.ip' }, aws_instance: { name: 'tags.host' } };
    const resources = [
      resourceOf('acme_vm', { label: name, nics: [{ ip: PRIVATE }] }),
      resourceOf('aws_instance', { tags: { host: name, Name: 'other' }, private_ip: PRIVATE }),
      resourceOf('aws_instance', {}, { mode: 'data' }),
      resourceOf('ansible_host', {}),
      resourceOf('constructor', {}),
    ];
    const found = { name, ips: [PRIVATE] };
    expect(machinesOf(resources, { types, ignore: 'ansible_host' })).toMatchObject([found, found]);
  });

  test.each([
    { prefer: 'ipv6' },
    { types: { a: { ip: 'x' } } },
    { types: { a: { private: 'nics[0].ip' } } },
    { types: { a: { private: 'nics.0.ip' } } },
  ])('%j is refused', (settings) => expect(machineSettings.safeParse(settings).success).toBe(false));

  test('attributes of any shape give a machine', () => {
    const key = fc.constantFrom('id', 'name', 'tags', 'tags.#', 'tags.0', 'network', 'ip', 'value', 'key', '__proto__');
    const attributes = fc.dictionary(key, fc.anything({ key, maxDepth: 2 }));
    fc.assert(
      fc.property(fc.constantFrom(...Object.keys(MACHINE_TYPES)), attributes, (type, given) => {
        const [machine] = machinesOf([resourceOf(type, given)]);
        expect([...machine!.ids, ...Object.values(machine!.tags)].filter((text) => typeof text !== 'string')).toEqual(
          [],
        );
      }),
    );
  });
});
