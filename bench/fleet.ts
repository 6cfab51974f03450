// A generated fleet: 50 hosts to a state and 10 to an application, each host beside its VM.
import { hash } from 'node:crypto';
import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';

export const HOSTS_PER_STATE = 50;
const HOSTS_PER_APPLICATION = 10;

type Attributes = Record<string, unknown>;

/** Ids are random in real states, and compress accordingly. */
export function randomId(seed: string, length = 17): string {
  return hash('sha256', seed).slice(0, length);
}

const SETTINGS = ['tenancy', 'placement_group', 'host_id', 'outpost_arn', 'instance_lifecycle', 'spot_request_id'];

function machine(name: string, ip: string, project: string): Attributes {
  const id = `i-${randomId(name)}`;
  const tags = { Name: name, project, owner: 'platform', cost_centre: `cc-${project}`, managed_by: 'terraform' };
  const disk = (device: string): Attributes => ({
    delete_on_termination: true,
    device_name: device,
    encrypted: true,
    iops: 3000,
    kms_key_id: `arn:aws:kms:ap-northeast-2:111122223333:key/${randomId(project, 32)}`,
    throughput: 125,
    volume_id: `vol-${randomId(name + device)}`,
    volume_size: 100,
    volume_type: 'gp3',
  });
  const plain = Array.from({ length: 42 }, (_, at) => [
    `${SETTINGS[at % 6]}_${at}`,
    ['default', null, false, 0, ''][at % 5],
  ]);
  return {
    ami: `ami-${randomId(project)}`,
    arn: `arn:aws:ec2:ap-northeast-2:111122223333:instance/${id}`,
    availability_zone: 'ap-northeast-2a',
    cpu_options: [{ amd_sev_snp: '', core_count: 2, threads_per_core: 2 }],
    ebs_block_device: [disk('/dev/sdb')],
    id,
    instance_state: 'running',
    instance_type: 'm6i.xlarge',
    key_name: 'deploy',
    metadata_options: [{ http_endpoint: 'enabled', http_put_response_hop_limit: 1, http_tokens: 'required' }],
    private_dns: `ip-${ip.replaceAll('.', '-')}.example.internal`,
    private_ip: ip,
    root_block_device: [disk('/dev/sda1')],
    subnet_id: `subnet-${randomId(`subnet ${project}`)}`,
    tags,
    tags_all: tags,
    user_data: randomId(`boot ${name}`, 40),
    vpc_security_group_ids: [`sg-${randomId(`group ${project}`)}`],
    ...Object.fromEntries(plain),
  };
}

export function resourceBlock(type: string, name: string, instances: [key: string | undefined, Attributes][]): object {
  return {
    mode: 'managed',
    type,
    name,
    provider: 'provider["kabang.internal/kabang/example"]',
    instances: instances.map(([key, attributes]) => ({
      index_key: key,
      schema_version: 0,
      attributes,
      sensitive_attributes: [],
    })),
  };
}

export function stateDocument(lineage: string, serial: number, resources: object[], indent = 2): string {
  const state = {
    version: 4,
    terraform_version: '1.11.4',
    serial,
    lineage: randomId(lineage, 32),
    outputs: {},
    resources,
  };
  return JSON.stringify(state, null, indent);
}

export function hostname(number: number, serial: number): string {
  return `host-${number}${serial > 1 ? `-v${serial}` : ''}`;
}

function applicationBlocks(first: number, serial: number): object[] {
  const number = first / HOSTS_PER_APPLICATION;
  const names = {
    project: `project-${Math.floor(number / 100)}`,
    service: `service-${Math.floor(number / 5)}`,
    application: `app-${number}`,
  };
  const id = Object.values(names).join('/');
  const unset = { environment: null, labels: null };
  const application = {
    ...names,
    ...unset,
    id,
    zone: null,
    accounts: ['app', 'consul', 'nginx'],
    deployment: 'docker',
    domains: [`app-${number}.example.com`],
    metrics: { __meta_application_metrics_0: 9090, __meta_application_metrics_1: 9091, __meta_nginx_metrics: 9913 },
    ports: ['80:nginx'],
  };
  const hosts = Array.from({ length: HOSTS_PER_APPLICATION }, (_, at) => ({
    // Each later serial renames the state's first host.
    hostname: hostname(first + at, (first + at) % HOSTS_PER_STATE === 0 ? serial : 1),
    ip: `10.${((first + at) >> 16) + 1}.${((first + at) >> 8) & 255}.${(first + at) & 255}`,
  }));
  const declared = (host: (typeof hosts)[number]): Attributes => ({
    ...names,
    ...unset,
    ...host,
    id: `${id}/${host.hostname}`,
    zone: 'seoul',
    status: null,
    instance_id: null,
  });
  return [
    resourceBlock(
      'aws_instance',
      `vm_${number}`,
      hosts.map((host) => [host.hostname, machine(host.hostname, host.ip, names.project)]),
    ),
    resourceBlock('kabang-resource_application', `app_${number}`, [[undefined, application]]),
    resourceBlock(
      'kabang-resource_host',
      `host_${number}`,
      hosts.map((host) => [host.hostname, declared(host)]),
    ),
  ];
}

/** The state of `count` hosts, numbered from `first`. */
export function stateOf(first: number, serial = 1, count = HOSTS_PER_STATE): string {
  const starts = Array.from({ length: count / HOSTS_PER_APPLICATION }, (_, at) => first + at * HOSTS_PER_APPLICATION);
  return stateDocument(
    `lineage ${first}`,
    serial,
    starts.flatMap((start) => applicationBlocks(start, serial)),
  );
}

export function statePath(folder: string, first: number): string {
  return join(folder, `team-${Math.floor(first / 1000)}`, `state-${first / HOSTS_PER_STATE}.tfstate`);
}

/** Gives the bytes written. */
export function writeFleet(folder: string, hosts: number): number {
  let bytes = 0;
  for (let first = 0; first < hosts; first += HOSTS_PER_STATE) {
    const [file, text] = [statePath(folder, first), stateOf(first)];
    mkdirSync(join(file, '..'), { recursive: true });
    writeFileSync(file, text, { flush: true });
    bytes += text.length;
  }
  return bytes;
}

/** Machines of 2 kB each and one declared host, without indentation. Each serial renames the host's machine. */
export function largeState(machines: number, serial: number): string {
  const instances = Array.from({ length: machines }, (_, at): [string, Attributes] => {
    const attributes = machine(
      hostname(at, at === 0 ? serial : 1),
      `10.${(at >> 16) + 1}.${(at >> 8) & 255}.${at & 255}`,
      'large',
    );
    return [`vm-${at}`, Object.fromEntries(Object.entries(attributes).slice(0, 38))];
  });
  const names = { project: 'large', service: 'large', application: 'large' };
  const blocks = [
    resourceBlock('aws_instance', 'vm', instances),
    resourceBlock('kabang-resource_application', 'app', [[undefined, { ...names, metrics: { __meta_node: 9100 } }]]),
    resourceBlock('kabang-resource_host', 'host', [[undefined, { ...names, hostname: 'large', ip: '10.0.0.1' }]]),
  ];
  return stateDocument('large', serial, blocks, 0);
}
