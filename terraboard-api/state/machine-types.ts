// Where each provider keeps the facts about a virtual machine. docs/machines.md explains the paths.

/** Each list is tried in order. A path leaves out list positions, and `a>b` reads `b` of the resource whose id is `a`. */
export interface MachineType {
  name?: string[];
  /** Besides `id`. */
  ids?: string[];
  private?: string[];
  public?: string[];
  tags?: string[];
  /** Holds a word such as `running` or `stopped`, or whether the machine is on. */
  power?: string[];
  /** True for a template. */
  template?: string[];
}

const NUTANIX_NICS = ['nics.nic_network_info.virtual_ethernet_nic_network_info', 'nics.network_info'];

const AZURE: MachineType = {
  name: ['name', 'computer_name'],
  ids: ['virtual_machine_id'],
  private: ['private_ip_address', 'private_ip_addresses'],
  public: ['public_ip_address', 'public_ip_addresses'],
  tags: ['tags'],
};

const OPENSTACK: MachineType = {
  private: ['access_ip_v4', 'network.fixed_ip_v4'],
  public: [
    'floating_ip',
    'network.floating_ip',
    'id>openstack_compute_floatingip_associate_v2:instance_id>floating_ip',
  ],
  tags: ['metadata', 'all_metadata', 'tags', 'all_tags'],
  power: ['power_state'],
};

export const MACHINE_TYPES: Readonly<Record<string, MachineType>> = {
  hci_instance: {
    private: ['private_ip', 'nic_list_status.ip_endpoint_list.ip', 'nic_list.ip_endpoint_list.ip'],
    tags: ['categories'],
    power: ['power_state'],
  },
  nutanix_virtual_machine: {
    ids: ['metadata.uuid'],
    private: ['nic_list_status.ip_endpoint_list.ip', 'nic_list.ip_endpoint_list.ip'],
    public: ['nic_list_status.floating_ip'],
    tags: ['categories'],
    power: ['power_state'],
  },
  nutanix_virtual_machine_v2: {
    ids: ['ext_id'],
    private: ['ipv4_info.learned_ip_addresses.value', 'ipv4_config.ip_address.value'].flatMap((path) =>
      NUTANIX_NICS.map((nic) => `${nic}.${path}`),
    ),
    tags: ['categories.ext_id>'],
    power: ['power_state'],
  },
  vsphere_virtual_machine: {
    ids: ['uuid', 'moid'],
    private: [
      'default_ip_address',
      'guest_ip_addresses',
      'network_interface.ipv4_address',
      'network_interface.ip_address',
    ],
    tags: ['tags>name', 'custom_configuration_parameters'],
    power: ['power_state'],
  },
  proxmox_vm_qemu: {
    ids: ['vmid'],
    private: ['default_ipv4_address', 'ssh_host', 'ipconfig0'],
    tags: ['tags'],
    power: ['power_state', 'vm_state'],
  },
  proxmox_lxc: { name: ['hostname'], ids: ['vmid'], private: ['network.ip'], tags: ['tags'], template: ['template'] },
  proxmox_virtual_environment_vm: {
    ids: ['vm_id'],
    private: ['ipv4_addresses', 'initialization.ip_config.ipv4.address'],
    tags: ['tags'],
    power: ['started'],
    template: ['template'],
  },
  proxmox_virtual_environment_container: {
    name: ['initialization.hostname'],
    ids: ['vm_id'],
    private: ['ipv4', 'initialization.ip_config.ipv4.address'],
    tags: ['tags'],
    power: ['started'],
    template: ['template'],
  },
  libvirt_domain: {
    ids: ['uuid'],
    private: [
      'network_interface.addresses',
      ...['name', 'uuid', 'id'].map((key) => `${key}>libvirt_domain_interface_addresses:domain>interfaces.addrs.addr`),
    ],
    power: ['running'],
  },
  openstack_compute_instance_v2: OPENSTACK,
  flexibleengine_compute_instance_v2: OPENSTACK,
  aws_instance: {
    name: ['tags.Name', 'tags_all.Name'],
    ids: ['arn'],
    private: ['private_ip'],
    public: ['public_ip'],
    tags: ['tags', 'tags_all'],
    power: ['instance_state'],
  },
  google_compute_instance: {
    ids: ['instance_id', 'self_link'],
    private: ['network_interface.network_ip', 'network_interface.address'],
    public: ['network_interface.access_config.nat_ip', 'network_interface.access_config.assigned_nat_ip'],
    tags: ['labels', 'tags'],
    power: ['current_status'],
  },
  azurerm_linux_virtual_machine: AZURE,
  azurerm_windows_virtual_machine: AZURE,
  azurerm_virtual_machine: {
    private: ['network_interface_ids>private_ip_address', 'network_interface_ids>ip_configuration.private_ip_address'],
    public: ['network_interface_ids>ip_configuration.public_ip_address_id>ip_address'],
    tags: ['tags'],
  },
  hcloud_server: {
    private: ['network.ip'],
    public: ['ipv4_address', 'ipv6_address'],
    tags: ['labels'],
    power: ['status'],
  },
  digitalocean_droplet: {
    ids: ['urn'],
    private: ['ipv4_address_private'],
    public: ['ipv4_address', 'ipv6_address'],
    tags: ['tags'],
    power: ['status'],
  },
  // Two providers share this type. Their variables stay out of the tags: they configure Ansible, and may be large.
  ansible_host: {
    name: ['name', 'inventory_hostname'],
    private: ['variables.ansible_host', 'vars.ansible_host'],
    tags: ['groups'],
  },
};
