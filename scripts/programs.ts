import { accessSync, constants } from 'node:fs';
import { delimiter, join } from 'node:path';
import { fileURLToPath } from 'node:url';

/** Where programs that are not on PATH get installed. Git ignores it. */
export const TOOLS = fileURLToPath(new URL('../.tools', import.meta.url));

export type Program =
  | { from: 'conda-forge'; folder: string; packages: string[]; executable: string }
  | { from: 'debian'; package: string; executable: string; builtInFolder?: string };

function conda(folder: string, packages: string[], executable: string): Program {
  return { from: 'conda-forge', folder, packages, executable };
}

/** `builtInFolder` is one of its own that it reads by an absolute path, which no flag changes. */
function debian(name: string, executable: string, builtInFolder?: string): Program {
  return { from: 'debian', package: name, executable, builtInFolder };
}

const PLATFORM = `${process.platform}_${process.arch === 'x64' ? 'amd64' : process.arch}`;
const NULL_PROVIDER = `plugins/registry.terraform.io/hashicorp/null/3.3.0/${PLATFORM}`;

/** The real programs that tests drive, by their name on PATH. */
export const PROGRAMS = {
  terraform: conda('terraform', ['terraform'], 'bin/terraform'),
  tofu: conda('opentofu', ['opentofu'], 'bin/tofu'),
  'terraform-provider-null': conda(
    'null',
    ['terraform-provider-null=3.3.0'],
    `${NULL_PROVIDER}/terraform-provider-null_v3.3.0`,
  ),
  'ansible-playbook': conda('ansible', ['ansible-core'], 'bin/ansible-playbook'),
  // What AWX's stock execution environment has.
  'ansible-playbook-2.15': conda('ansible-2.15', ['ansible-core=2.15', 'python=3.9'], 'bin/ansible-playbook'),
  curl: conda('curl', ['curl'], 'bin/curl'),
  jq: conda('jq', ['jq'], 'bin/jq'),
  ruff: conda('ruff', ['ruff'], 'bin/ruff'),
  minio: conda('minio', ['minio-server'], 'bin/minio'),
  consul: conda('consul', ['consul'], 'bin/consul'),
  'kube-apiserver': conda('kubernetes', ['kubernetes-server', 'etcd'], 'bin/kube-apiserver'),
  etcd: conda('kubernetes', ['kubernetes-server', 'etcd'], 'bin/etcd'),
  initdb: conda('postgresql', ['postgresql'], 'bin/initdb'),
  sshd: conda('openssh', ['openssh'], 'bin/sshd'),
  'ssh-keygen': conda('openssh', ['openssh'], 'bin/ssh-keygen'),
  // It gives that sshd a user of its own, so that a test needs no account on the machine.
  'libnss_wrapper.so': conda('nss-wrapper', ['nss_wrapper'], 'lib/libnss_wrapper.so'),
  'prometheus-node-exporter': debian('prometheus-node-exporter', 'usr/bin/prometheus-node-exporter'),
  prometheus: debian('prometheus', 'usr/bin/prometheus'),
  promtool: debian('prometheus', 'usr/bin/promtool'),
  'prometheus-alertmanager': debian(
    'prometheus-alertmanager',
    'usr/bin/prometheus-alertmanager',
    '/usr/share/prometheus/alertmanager',
  ),
  vmagent: debian('victoria-metrics', 'usr/bin/vmagent'),
  'prometheus-blackbox-exporter': debian('prometheus-blackbox-exporter', 'usr/bin/prometheus-blackbox-exporter'),
  chromium: debian('chromium', 'usr/lib/chromium/chromium'),
} satisfies Record<string, Program>;

export type ProgramName = keyof typeof PROGRAMS;

function isExecutable(file: string): boolean {
  try {
    accessSync(file, constants.X_OK);
    return true;
  } catch {
    return false;
  }
}

export function onPath(name: string): string | undefined {
  return (process.env.PATH ?? '')
    .split(delimiter)
    .map((folder) => join(folder, name))
    .find(isExecutable);
}

export function installedPath(name: ProgramName): string {
  const program = PROGRAMS[name];
  return program.from === 'debian' ? join(TOOLS, 'bin', name) : join(TOOLS, program.folder, program.executable);
}

export function findProgram(name: ProgramName): string | undefined {
  return onPath(name) ?? [installedPath(name)].find(isExecutable);
}
