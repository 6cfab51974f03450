// The large public clouds.
import { below, type MachineType, type MachineTypes } from './machine-type.js';

/** `id` is the attribute that holds the id of the instance. */
function aws(id: string): MachineType {
  const interfaces = [
    'primary_network_interface_id>',
    'network_interface.network_interface_id>',
    `${id}>aws_network_interface_attachment:instance_id>network_interface_id>`,
  ];
  const attached = [
    ...below(interfaces, 'aws_network_interface:id>'),
    `${id}>aws_network_interface:attachment.instance>`,
  ];
  return {
    name: ['tags.Name', 'tags_all.Name'],
    ids: [id, 'arn'],
    private: [
      'private_ip',
      'secondary_private_ips',
      'secondary_network_interface.private_ip_addresses',
      ...below(attached, 'private_ip', 'private_ips'),
    ],
    public: ['public_ip', 'ipv6_addresses', ...below(attached, 'ipv6_addresses')],
    elastic: [
      `${id}>aws_eip_association:instance_id>public_ip`,
      ...below(interfaces, 'aws_eip_association:network_interface_id>public_ip'),
      `${id}>aws_eip:instance>public_ip`,
      ...below(interfaces, 'aws_eip:network_interface>public_ip'),
    ],
    tags: ['tags', 'tags_all'],
    power: [`${id}>aws_ec2_instance_state:instance_id>state`, 'instance_state'],
  };
}

const GOOGLE: MachineType = {
  ids: ['instance_id', 'self_link'],
  private: below(['network_interface.'], 'network_ip', 'address', 'ipv6_address'),
  public: below(
    ['network_interface.'],
    'access_config.nat_ip',
    'access_config.assigned_nat_ip',
    'ipv6_access_config.external_ipv6',
  ),
  tags: ['labels', 'tags'],
  power: ['current_status'],
};

const AZURE_INTERFACES = below(
  ['primary_network_interface_id>', 'network_interface_ids>'],
  'azurerm_network_interface:id>',
);

/** The interfaces come first: the machine's copy of their addresses is not updated when only they change. */
const AZURE: MachineType = {
  name: ['name', 'computer_name'],
  ids: ['virtual_machine_id'],
  private: below(AZURE_INTERFACES, 'private_ip_address', 'ip_configuration.private_ip_address').concat(
    'private_ip_address',
    'private_ip_addresses',
  ),
  public: ['public_ip_address', 'public_ip_addresses'],
  elastic: below(AZURE_INTERFACES, 'ip_configuration.public_ip_address_id>azurerm_public_ip:id>ip_address'),
  tags: ['tags'],
};

const ORACLE_INTERFACES = [
  'id>oci_core_vnic_attachments:instance_id>vnic_attachments.vnic_id>',
  'id>oci_core_vnic_attachment:instance_id>vnic_id>',
];

const ALIBABA_INTERFACES = [
  'network_interfaces.network_interface_id>',
  'id>alicloud_ecs_network_interface_attachment:instance_id>network_interface_id>',
];

export const CLOUDS: MachineTypes = {
  aws_instance: aws('id'),
  aws_spot_instance_request: { ...aws('spot_instance_id'), started: ['spot_instance_id'] },
  aws_lightsail_instance: {
    ids: ['arn'],
    private: ['private_ip_address'],
    public: ['public_ip_address', 'ipv6_addresses'],
    elastic: ['name>aws_lightsail_static_ip_attachment:instance_name>ip_address'],
    tags: ['tags', 'tags_all'],
  },
  google_compute_instance: GOOGLE,
  google_compute_instance_from_template: GOOGLE,
  azurerm_linux_virtual_machine: AZURE,
  azurerm_windows_virtual_machine: AZURE,
  azurerm_virtual_machine: AZURE,
  oci_core_instance: {
    name: ['display_name'],
    private: [
      'private_ip',
      'id>oci_core_vnic_attachment:instance_id>create_vnic_details.private_ip',
      ...below(ORACLE_INTERFACES, 'oci_core_private_ip:vnic_id>ip_address'),
    ],
    public: [
      'public_ip',
      'create_vnic_details.ipv6address_ipv6subnet_cidr_pair_details.ipv6address',
      ...below(ORACLE_INTERFACES, 'oci_core_ipv6:vnic_id>ip_address'),
    ],
    elastic: below(
      [
        ...below(ORACLE_INTERFACES, 'oci_core_private_ips:vnic_id>private_ips.id>', 'oci_core_private_ip:vnic_id>id>'),
        'private_ip>oci_core_private_ips:ip_address>private_ips.id>',
      ],
      'oci_core_public_ip:private_ip_id>ip_address',
    ),
    tags: ['freeform_tags', 'defined_tags'],
    power: ['state'],
  },
  alicloud_instance: {
    name: ['instance_name', 'host_name'],
    private: [
      'private_ip',
      'primary_ip_address',
      'secondary_private_ips',
      ...below(ALIBABA_INTERFACES, 'alicloud_ecs_network_interface:id>primary_ip_address'),
    ],
    public: ['public_ip', 'ipv6_addresses'],
    elastic: below(
      below(['id>', ...ALIBABA_INTERFACES], 'alicloud_eip_association:instance_id>allocation_id>'),
      'alicloud_eip_address:id>ip_address',
      'alicloud_eip:id>ip_address',
    ),
    tags: ['tags'],
    power: ['status'],
  },
  ncloud_server: {
    ids: ['instance_no'],
    private: [
      'private_ip',
      'network_interface.private_ip',
      'id>ncloud_network_interface:server_instance_no>private_ip',
    ],
    public: ['public_ip'],
    elastic: ['id>ncloud_public_ip:server_instance_no>public_ip'],
  },
  yandex_compute_instance: {
    name: ['name', 'hostname'],
    private: ['network_interface.ip_address', 'network_interface.ipv6_address'],
    public: ['network_interface.nat_ip_address'],
    tags: ['labels'],
    power: ['status'],
  },
};
