import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import type { Resource } from '../../../core/model/resources.js';
import { discover } from '../../../terraboard-api/state/discover.js';
import { MACHINE_TYPES } from '../../../terraboard-api/state/machine-types.js';
import { looksLikeMachine, machineSettings } from '../../../terraboard-api/state/machines.js';
import { ROOT } from '../../support/files.js';
import { resourceOf, stateOf } from '../../support/reading.js';

const [PRIVATE, PUBLIC, ELASTIC, IPV6] = ['10.0.0.5', '203.0.113.5', '198.51.100.7', '2001:db8::5'];
const name = 'web';

function machinesOf(resources: Resource[], settings = {}) {
  return discover(resources, machineSettings.parse(settings)).machines;
}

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
    aws_spot_instance_request: { tags: { Name: name }, spot_instance_id: 'i-1', private_ip: PRIVATE },
    aws_lightsail_instance: azure,
    google_compute_instance_from_template: { name, network_interface: [{ network_ip: PRIVATE }] },
    oci_core_instance: { display_name: name, private_ip: PRIVATE, public_ip: '' },
    alicloud_instance: { instance_name: name, private_ip: PRIVATE },
    ncloud_server: { name, network_interface: [{ private_ip: PRIVATE }] },
    yandex_compute_instance: { name, network_interface: [{ ip_address: PRIVATE }] },
    linode_instance: { label: name, private_ip: 'true', private_ip_address: PRIVATE },
    vultr_instance: { label: name, main_ip: '0.0.0.0', internal_ip: PRIVATE },
    vultr_bare_metal_server: { hostname: name, main_ip: PRIVATE },
    scaleway_instance_server: { name, private_ips: [{ address: PRIVATE }] },
    scaleway_server: { name, private_ip: PRIVATE },
    exoscale_compute_instance: { name, network_interface: [{ ip_address: PRIVATE }] },
    exoscale_compute: { name, networks: [{ ip4address: PRIVATE }] },
    equinix_metal_device: { hostname: name, access_private_ipv4: PRIVATE },
    metal_device: { hostname: name, access_private_ipv4: PRIVATE },
    packet_device: { hostname: name, network: [{ address: PRIVATE }] },
    ionoscloud_server: { name, nic: [{ ips: [PRIVATE] }] },
    profitbricks_server: { name, primary_ip: PRIVATE },
    ibm_compute_vm_instance: { hostname: name, ipv4_address_private: PRIVATE },
    softlayer_virtual_guest: { name, ipv4_address: '', ipv4_address_private: PRIVATE },
    cherryservers_server: { hostname: name, ip_addresses: [{ address: PRIVATE }] },
    triton_machine: { name, primaryip: PRIVATE, ips: [PRIVATE] },
    vcd_vm: { name, network: [{ ip: PRIVATE }], status_text: 'POWERED_ON' },
    vcd_vapp_vm: { name, network: [{ ip: PRIVATE }] },
    proxmox_lxc_guest: { name, networks: [{ net3: [{ ipv4: [{ address: `${PRIVATE}/24` }] }] }] },
    xenorchestra_vm: { name_label: name, template: 'an-id', ipv4_addresses: [PRIVATE] },
    opentelekomcloud_compute_instance_v2: openstack,
    cloudstack_instance: { name, template: 'Ubuntu', ip_address: PRIVATE },
    docker_container: { name, network_data: [{ ip_address: PRIVATE }] },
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

  test('settings could express each type', () => {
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
    ['docker_container', { labels: [{ label: 'a', value: '1' }] }, '{"a":"1"}'],
    ['vcd_vm', { metadata_entry: [{ key: 'a', value: '1', is_system: false }] }, '{"a":"1"}'],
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
    ['libvirt_domain', { running: null }, false],
    ['libvirt_domain', { running: true }, true],
    ['proxmox_lxc', { start: false }, false],
    ['proxmox_lxc', { start: 'true' }, true],
    ['proxmox_vm_qemu', { power_state: null }, true],
    ['aws_spot_instance_request', { spot_instance_id: '' }, false],
    ['vcd_vm', { status_text: 'POWERED_OFF', power_on: true }, false],
    ['xenorchestra_vm', { power_state: 'Halted' }, false],
    ['linode_instance', { status: 'offline' }, false],
    ['scaleway_instance_server', { state: 'standby' }, false],
    ['cherryservers_server', { power_state: 'Powered off' }, false],
  ])('%s with %j: running is %s', (type, attributes, running) => {
    expect(machinesOf([resourceOf(type, attributes)])).toMatchObject([{ running }]);
  });

  test('settings add, change and ignore types; data sources are no machines', () => {
    const types = { acme_vm: { name: 'label', private: 'nics.ip' }, aws_instance: { name: 'tags.host' } };
    const resources = [
      resourceOf('acme_vm', { label: name, nics: [{ ip: PRIVATE }] }),
      resourceOf('aws_instance', { tags: { host: name, Name: 'other' }, private_ip: PRIVATE }),
      resourceOf('aws_instance', {}, { mode: 'data' }),
      resourceOf('hcloud_server', {}),
      resourceOf('constructor', {}),
    ];
    const found = { name, ips: [PRIVATE] };
    expect(machinesOf(resources, { types, ignore: 'hcloud_server' })).toMatchObject([found, found]);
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

describe('addresses that other resources hold', () => {
  const ipsOf = (resources: Record<string, object>[], prefer = 'public') =>
    machinesOf(
      resources.flatMap((each) =>
        Object.entries(each).map(([type, attributes]) => resourceOf(type, attributes as any)),
      ),
      { prefer },
    ).map(({ ips }) => ips);
  const aws = { id: 'i-1', private_ip: PRIVATE, public_ip: PUBLIC, primary_network_interface_id: 'eni-1' };

  test.each([
    { aws_instance: aws, aws_eip: { instance: 'i-1', public_ip: ELASTIC } },
    { aws_instance: aws, aws_eip: { network_interface: 'eni-1', public_ip: ELASTIC } },
    { aws_instance: aws, aws_eip_association: { instance_id: 'i-1', public_ip: ELASTIC } },
    {
      aws_spot_instance_request: { ...aws, id: 'sir-1', spot_instance_id: 'i-1' },
      aws_eip_association: { instance_id: 'i-1', public_ip: ELASTIC },
    },
    {
      aws_lightsail_instance: { name, private_ip_address: PRIVATE, public_ip_address: PUBLIC },
      aws_lightsail_static_ip_attachment: { instance_name: name, ip_address: ELASTIC },
    },
    {
      azurerm_linux_virtual_machine: { network_interface_ids: ['/N'], public_ip_address: PUBLIC },
      azurerm_network_interface: {
        id: '/n',
        ip_configuration: [{ private_ip_address: PRIVATE, public_ip_address_id: 'p' }],
      },
      azurerm_public_ip: { id: 'p', ip_address: ELASTIC },
    },
    {
      oci_core_instance: { id: 'i', private_ip: PRIVATE, public_ip: PUBLIC },
      oci_core_vnic_attachments: { instance_id: 'i', vnic_attachments: [{ vnic_id: 'v' }] },
      oci_core_private_ips: { vnic_id: 'v', private_ips: [{ id: 'p' }] },
      oci_core_public_ip: { private_ip_id: 'p', ip_address: ELASTIC },
    },
    {
      alicloud_instance: { id: 'i', private_ip: PRIVATE },
      alicloud_eip_association: { instance_id: 'i', allocation_id: 'e' },
      alicloud_eip_address: { id: 'e', ip_address: ELASTIC },
    },
    {
      ncloud_server: { id: '7', private_ip: PRIVATE },
      ncloud_public_ip: { server_instance_no: '7', public_ip: ELASTIC },
    },
    {
      openstack_compute_instance_v2: { network: [{ port: 'p' }] },
      openstack_networking_port_v2: { id: 'p', all_fixed_ips: [PRIVATE] },
      openstack_networking_floatingip_associate_v2: { port_id: 'p', floating_ip: ELASTIC },
    },
    {
      cloudstack_instance: { id: 'i', ip_address: PRIVATE },
      cloudstack_static_nat: { virtual_machine_id: 'i', ip_address_id: 'a' },
      cloudstack_ipaddress: { id: 'a', ip_address: ELASTIC },
    },
    {
      nutanix_virtual_machine_v2: {
        nics: [{ ext_id: 'n', network_info: [{ ipv4_config: [{ ip_address: [{ value: PRIVATE }] }] }] }],
      },
      nutanix_floating_ip_v2: { vm_nic_reference: 'n', floating_ip: [{ ipv4: [{ value: ELASTIC }] }] },
    },
  ])('an elastic address takes the place of the released one: %j', (resources) => {
    expect(ipsOf([resources])).toEqual([[ELASTIC, PRIVATE]]);
  });

  test.each([
    ['aws-eip', 'public', 'web1', ELASTIC],
    ['aws-spot', 'private', 'spot1', PRIVATE],
    ['hcloud-server-network', 'private', 'web1', PRIVATE],
    ['unknown-machine-type', 'private', 'a', '203.0.113.9'],
  ])('the state %s, with %s addresses first, has %s at %s', (file, prefer, called, ip) => {
    const { resources } = stateOf(readFileSync(join(ROOT, `test/fixtures/machines/${file}.tfstate`)));
    expect(machinesOf(resources, { prefer }).map((each) => [each.name, each.ips[0], each.running])).toEqual([
      [called, ip, true],
    ]);
  });

  test('an elastic address that has just moved belongs to its new machine alone', () => {
    const blue = { aws_instance: { id: 'blue', private_ip: '10.0.0.4', public_ip: ELASTIC } };
    const stale = { aws_eip: { instance: 'blue', public_ip: ELASTIC } };
    const moved = { aws_eip_association: { instance_id: 'i-1', public_ip: ELASTIC } };
    expect(ipsOf([blue, { aws_instance: aws }, stale, moved])).toEqual([['10.0.0.4'], [ELASTIC, PRIVATE]]);
    const rival = { aws_eip_association: { instance_id: 'blue', public_ip: ELASTIC } };
    expect(ipsOf([blue, { aws_instance: aws }, rival, moved])).toEqual([['10.0.0.4'], [PUBLIC, PRIVATE]]);
  });

  test.each([
    {
      hcloud_server: { id: '42', ipv4_address: PUBLIC },
      hcloud_server_network: { server_id: 42, ip: PRIVATE },
      hcloud_floating_ip: { id: '1', ip_address: ELASTIC },
      hcloud_floating_ip_assignment: { server_id: 42, floating_ip_id: 1 },
    },
    {
      digitalocean_droplet: { id: '42', ipv4_address: PUBLIC, ipv4_address_private: PRIVATE },
      digitalocean_reserved_ip_assignment: { droplet_id: 42, ip_address: ELASTIC },
    },
    {
      linode_instance: { id: '42', ip_address: PUBLIC },
      linode_instance_config: { linode_id: 42, interface: [{ ipam_address: `${PRIVATE}/24` }] },
      linode_instance_ip: { linode_id: 42, address: ELASTIC },
    },
    {
      vultr_instance: { id: 'i', main_ip: PUBLIC, internal_ip: PRIVATE },
      vultr_reserved_ip: { instance_id: 'i', subnet: ELASTIC },
    },
  ])("an attached network is private, and a floating address follows the machine's own: %j", (resources) => {
    expect(ipsOf([resources], 'private')).toEqual([[PRIVATE, PUBLIC, ELASTIC]]);
  });

  test.each([
    { aws_instance: { id: 'i' }, aws_network_interface: { attachment: [{ instance: 'i' }], ipv6_addresses: [IPV6] } },
    { google_compute_instance: { network_interface: [{ ipv6_access_config: [{ external_ipv6: IPV6 }] }] } },
    { openstack_compute_instance_v2: { access_ip_v6: `[${IPV6}]` } },
    { proxmox_vm_qemu: { ipconfig1: `ip=dhcp,gw6=2001:db8::1,ip6=${IPV6}/64` } },
    { proxmox_lxc: { network: [{ ip: 'manual', ip6: `${IPV6}/64` }] } },
    { proxmox_virtual_environment_vm: { ipv6_addresses: [['::1'], ['fe80::1', IPV6]] } },
    { vsphere_virtual_machine: { clone: [{ customize: [{ network_interface: [{ ipv6_address: IPV6 }] }] }] } },
  ])('a machine with IPv6 alone has an address: %j', (resources) => {
    expect(ipsOf([resources])).toEqual([[IPV6]]);
  });

  test('aws_ec2_instance_state stops a machine whose own state is stale', () => {
    const stop = resourceOf('aws_ec2_instance_state', { instance_id: 'i-1', state: 'stopped' });
    const instance = resourceOf('aws_instance', { ...aws, instance_state: 'running' });
    expect(machinesOf([instance, stop])).toMatchObject([{ running: false }]);
  });
});

test.each([
  ['acme_server', { nics: [{ ip: PRIVATE }] }, {}, true],
  ['acme_compute_instance_v2', { address: PUBLIC }, {}, true],
  ['acme_server', { ip: PRIVATE }, { ignore: 'acme_server' }, false],
  ['acme_server', { ip: PRIVATE }, { types: { acme_server: {} } }, false],
  ['acme_server', { name }, {}, false],
  ['aws_instance', { private_ip: PRIVATE }, {}, false],
  ['aws_eip', { public_ip: PUBLIC }, {}, false],
  ['kabang-resource_host', { ip: PRIVATE }, {}, false],
  ['google_sql_database_instance', { private_ip_address: PRIVATE }, {}, false],
])('%s with %j and the settings %j looks like an unknown machine: %s', (type, attributes, settings, expected) => {
  expect(looksLikeMachine(resourceOf(type, attributes), machineSettings.parse(settings))).toBe(expected);
});
