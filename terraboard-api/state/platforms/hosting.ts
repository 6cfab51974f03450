// Hosting companies. Their floating addresses move between machines on failover, so they follow a machine's own.
import { below, type MachineType, type MachineTypes } from './machine-type.js';

function digitalOceanFloating(type: string): string[] {
  return below([`id>digitalocean_${type}`], '_assignment:droplet_id>ip_address', ':droplet_id>ip_address');
}

const VULTR: MachineType = {
  name: ['label', 'hostname'],
  private: ['internal_ip'],
  public: ['main_ip', 'v6_main_ip', 'id>vultr_instance_ipv4:instance_id>ip', 'id>vultr_reserved_ip:instance_id>subnet'],
  tags: ['tags', 'tag'],
  power: ['power_status'],
};

const METAL: MachineType = {
  name: ['hostname'],
  private: ['access_private_ipv4'],
  public: ['access_public_ipv4', 'access_public_ipv6', 'network.address'],
  tags: ['tags'],
  power: ['state'],
};

const SOFTLAYER: MachineType = {
  name: ['hostname', 'name'],
  private: ['ipv4_address_private'],
  public: ['ipv4_address', 'ipv6_address'],
  tags: ['tags'],
};

/** Nothing says whether its network is private. */
function ionos(provider: string): MachineType {
  return { private: ['primary_ip', 'nic.ips', `id>${provider}_nic:server_id>ips`], power: ['vm_state'] };
}

export const HOSTING: MachineTypes = {
  hcloud_server: {
    private: ['network.ip', ...below(['id>hcloud_server_network:server_id>'], 'ip', 'alias_ips'), 'network.alias_ips'],
    public: [
      'ipv4_address',
      'ipv6_address',
      'id>hcloud_floating_ip_assignment:server_id>floating_ip_id>hcloud_floating_ip:id>ip_address',
      'id>hcloud_floating_ip:server_id>ip_address',
    ],
    tags: ['labels'],
    power: ['status'],
  },
  digitalocean_droplet: {
    ids: ['urn'],
    private: ['ipv4_address_private'],
    public: [
      'ipv4_address',
      'ipv6_address',
      ...digitalOceanFloating('reserved_ip'),
      ...digitalOceanFloating('floating_ip'),
      'id>digitalocean_reserved_ipv6_assignment:droplet_id>ip',
    ],
    tags: ['tags'],
    power: ['status'],
  },
  linode_instance: {
    name: ['label'],
    private: [
      'private_ip_address',
      ...below(['interface.', 'id>linode_instance_config:linode_id>interface.'], 'ipv4.vpc', 'ipam_address'),
      ...below(['id>linode_interface:linode_id>'], 'vpc.ipv4.assigned_addresses.address', 'vlan.ipam_address'),
    ],
    public: ['ip_address', 'ipv4', 'ipv6', 'id>linode_instance_ip:linode_id>address'],
    tags: ['tags'],
    power: ['status'],
  },
  vultr_instance: VULTR,
  vultr_bare_metal_server: VULTR,
  scaleway_instance_server: {
    private: ['private_ips.address', 'private_ip', 'id>scaleway_instance_private_nic:server_id>private_ips.address'],
    public: ['public_ips.address', 'public_ip', 'ipv6_address'],
    tags: ['tags'],
    power: ['state'],
  },
  scaleway_server: {
    private: ['private_ip'],
    public: ['public_ip', 'public_ipv6'],
    elastic: ['id>scaleway_ip:server>ip'],
    tags: ['tags'],
    power: ['state'],
  },
  exoscale_compute_instance: {
    private: ['network_interface.ip_address'],
    public: ['public_ip_address', 'ipv6_address', 'elastic_ip_ids>exoscale_elastic_ip:id>ip_address'],
    tags: ['labels'],
    power: ['state'],
  },
  exoscale_compute: {
    name: ['name', 'display_name'],
    public: ['ip_address', 'ip6_address', 'networks.ip4address', 'networks.ip6address'],
    tags: ['tags'],
    power: ['state'],
  },
  equinix_metal_device: METAL,
  metal_device: METAL,
  packet_device: METAL,
  ionoscloud_server: ionos('ionoscloud'),
  profitbricks_server: ionos('profitbricks'),
  ibm_compute_vm_instance: SOFTLAYER,
  softlayer_virtual_guest: SOFTLAYER,
  cherryservers_server: {
    name: ['hostname', 'name'],
    private: ['private_ip'],
    public: ['primary_ip', 'ip_addresses.address'],
    tags: ['tags'],
    power: ['power_state'],
  },
  triton_machine: { public: ['primaryip', 'ips'], tags: ['tags'], power: ['state'] },
};
