// Hypervisors and private clouds.
import { below, type MachineType, type MachineTypes } from './machine-type.js';

const NUTANIX_NICS = ['nics.nic_network_info.virtual_ethernet_nic_network_info.', 'nics.network_info.'];
const NUTANIX_ADDRESSES = ['nic_list_status.ip_endpoint_list.ip', 'nic_list.ip_endpoint_list.ip'];

/** Proxmox numbers the settings of its sixteen interfaces. */
const numbered = (prefix: string): string[] => Array.from({ length: 16 }, (_, number) => `${prefix}${number}`);
const PROXMOX_STATIC = below(['initialization.ip_config.'], 'ipv4.address', 'ipv6.address');

/** OpenStack, under the name of one of the providers that were made from it. */
function openStack(provider: string): MachineType {
  const attachments = `id>${provider}_compute_interface_attach_v2:instance_id>`;
  const ports = ['network.port>', `${attachments}port_id>`, `id>${provider}_networking_port_v2:device_id>id>`];
  return {
    private: [
      'access_ip_v4',
      'access_ip_v6',
      'network.fixed_ip_v4',
      'network.fixed_ip_v6',
      `${attachments}fixed_ip`,
      ...below(ports, `${provider}_networking_port_v2:id>all_fixed_ips`),
    ],
    public: ['floating_ip', 'network.floating_ip'],
    elastic: [
      `id>${provider}_compute_floatingip_associate_v2:instance_id>floating_ip`,
      ...below(ports, `${provider}_networking_floatingip_associate_v2:port_id>floating_ip`),
      ...below(ports, `${provider}_networking_floatingip_v2:port_id>address`),
    ],
    tags: ['metadata', 'all_metadata', 'tags', 'all_tags'],
    power: ['power_state'],
  };
}

const CLOUD_DIRECTOR: MachineType = {
  private: ['network.ip', 'network.secondary_ip', 'ip'],
  tags: ['metadata_entry', 'metadata'],
  power: ['status_text', 'power_on'],
};

export const ON_PREMISES: MachineTypes = {
  hci_instance: { private: ['private_ip', ...NUTANIX_ADDRESSES], tags: ['categories'], power: ['power_state'] },
  nutanix_virtual_machine: {
    ids: ['metadata.uuid'],
    private: NUTANIX_ADDRESSES,
    public: ['nic_list_status.floating_ip'],
    tags: ['categories'],
    power: ['power_state'],
  },
  nutanix_virtual_machine_v2: {
    ids: ['ext_id'],
    private: below(
      NUTANIX_NICS,
      'ipv4_info.learned_ip_addresses.value',
      'ipv4_config.ip_address.value',
      'ipv4_config.secondary_ip_address_list.value',
    ),
    elastic: below(['nics.ext_id>nutanix_floating_ip_v2:vm_nic_reference>floating_ip.'], 'ipv4.value', 'ipv6.value'),
    tags: ['categories.ext_id>'],
    power: ['power_state'],
  },
  vsphere_virtual_machine: {
    ids: ['uuid', 'moid'],
    private: [
      'default_ip_address',
      'guest_ip_addresses',
      'network_interface.ip_address',
      // Without VMware Tools, the addresses given to a clone are all that the state knows.
      ...below(['network_interface.', 'clone.customize.network_interface.'], 'ipv4_address', 'ipv6_address'),
    ],
    tags: ['tags>name', 'custom_configuration_parameters'],
    power: ['power_state'],
  },
  vcd_vm: CLOUD_DIRECTOR,
  vcd_vapp_vm: CLOUD_DIRECTOR,
  proxmox_vm_qemu: {
    ids: ['vmid'],
    private: ['default_ipv4_address', 'default_ipv6_address', 'ssh_host', ...numbered('ipconfig')],
    tags: ['tags'],
    power: ['power_state', 'vm_state'],
  },
  proxmox_lxc: {
    name: ['hostname'],
    ids: ['vmid'],
    private: ['network.ip', 'network.ip6'],
    tags: ['tags'],
    started: ['start'],
    template: ['template'],
  },
  proxmox_lxc_guest: {
    ids: ['guest_id'],
    private: [
      'network.ipv4_address',
      'network.ipv6_address',
      ...below(numbered('networks.net'), '.ipv4.address', '.ipv6.address'),
    ],
    tags: ['tags'],
    power: ['power_state'],
  },
  proxmox_virtual_environment_vm: {
    ids: ['vm_id'],
    private: ['ipv4_addresses', 'ipv6_addresses', ...PROXMOX_STATIC],
    tags: ['tags'],
    power: ['started'],
    template: ['template'],
  },
  proxmox_virtual_environment_container: {
    name: ['initialization.hostname'],
    ids: ['vm_id'],
    private: ['ipv4', 'ipv6', ...PROXMOX_STATIC],
    tags: ['tags'],
    power: ['started'],
    template: ['template'],
  },
  libvirt_domain: {
    ids: ['uuid'],
    private: [
      'network_interface.addresses',
      ...below(['name', 'uuid', 'id'], '>libvirt_domain_interface_addresses:domain>interfaces.addrs.addr'),
    ],
    started: ['running'],
  },
  xenorchestra_vm: {
    name: ['name_label'],
    private: below(['', 'network.'], 'ipv4_addresses', 'ipv6_addresses'),
    tags: ['tags'],
    power: ['power_state'],
  },
  openstack_compute_instance_v2: openStack('openstack'),
  flexibleengine_compute_instance_v2: openStack('flexibleengine'),
  opentelekomcloud_compute_instance_v2: openStack('opentelekomcloud'),
  cloudstack_instance: {
    name: ['name', 'display_name'],
    private: [
      'ip_address',
      'ipaddress',
      ...below(['id>cloudstack_nic', 'id>cloudstack_secondary_ipaddress'], ':virtual_machine_id>ip_address'),
    ],
    elastic: ['id>cloudstack_static_nat:virtual_machine_id>ip_address_id>cloudstack_ipaddress:id>ip_address'],
    tags: ['tags'],
    power: ['start_vm'],
  },
  docker_container: {
    private: ['ip_address', 'network_data.ip_address', 'network_data.global_ipv6_address'],
    tags: ['labels'],
    power: ['start'],
  },
};
