// Real ansible-inventory says which value wins: it can decrypt a vault, and it obeys ansible.cfg. It contacts no host.
import { execFile } from 'node:child_process';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { promisify } from 'node:util';
import type { Estate } from '../ansible/estate.js';
import { parseExactly } from '../ansible/values.js';
import { variablesIn, type Listing } from './served.js';

const SETTINGS = {
  ANSIBLE_INVENTORY_ENABLED: 'yaml,ini',
  ANSIBLE_INVENTORY_EXPORT: 'False',
  ANSIBLE_INVENTORY_ANY_UNPARSED_IS_FAILED: 'True',
  ANSIBLE_VERBOSITY: '0',
  ANSIBLE_DEBUG: 'False',
};

/** Ansible's own message is not repeated, since it quotes the lines of the file. */
function failure({ code, stderr = '' }: { code?: unknown; stderr?: string }, command: string): Error {
  if (code === 'ENOENT') return new Error('comparing group_vars/ and host_vars/ needs ansible-inventory on the PATH');
  if (/vault secrets|decryption failed|vault password file/i.test(stderr)) {
    return new Error('ansible-inventory cannot decrypt a file of variables; set ANSIBLE_VAULT_PASSWORD_FILE');
  }
  return new Error(`ansible-inventory failed. To see why, run: ${command}`);
}

/** As a YAML inventory, since a script could not run where temporary files may not be executed. */
function asInventory({ groups, hostvars }: Listing): string {
  const named = (names: readonly string[] = []): object => Object.fromEntries(names.map((name) => [name, null]));
  const children = groups.map(([name, group]) => {
    const hosts = name === 'all' ? {} : named(group.hosts);
    return [name, { hosts, children: named(group.children), vars: group.vars ?? {} }] as const;
  });
  const all = children.find(([name]) => name === 'all')?.[1];
  const others = Object.fromEntries(children.filter(([name]) => name !== 'all'));
  return JSON.stringify({ all: { hosts: hostvars, vars: all?.vars, children: others } });
}

/** The same estate, with the variables that Ansible finds. `source` is the paths of inventories, or Kabang's answer. */
export async function judged(
  estate: Estate,
  source: readonly string[] | Listing,
  playbookDir: string | undefined,
): Promise<Estate> {
  const scratch = mkdtempSync(join(tmpdir(), 'kabang-diff-'));
  try {
    const served = join(scratch, 'kabang.json');
    if ('hostvars' in source) writeFileSync(served, asInventory(source));
    const own = 'hostvars' in source ? undefined : source.flatMap((path) => ['-i', resolve(path)]);
    // Without --playbook-dir, Ansible would take the variables of the current folder.
    const args = [...(own ?? ['-i', served]), '--list', '--playbook-dir', resolve(playbookDir ?? scratch)];
    const command = [
      ...(own ?? ['-i', 'kabang-inventory']),
      '--list',
      ...(playbookDir ? ['--playbook-dir', playbookDir] : []),
    ];
    const options = { env: { ...process.env, ...SETTINGS }, maxBuffer: Infinity };
    const running = promisify(execFile)('ansible-inventory', args, options);
    running.child.stdin?.end();
    const { stdout } = await running.catch((error) => {
      throw failure(error, ['ansible-inventory', ...command].join(' '));
    });
    const hostvars = new Map(Object.entries((parseExactly(stdout) as { _meta: Listing })['_meta'].hostvars));
    const hosts = [...estate.hosts].map(([name, host]) => {
      return [name, { ...host, variables: variablesIn(hostvars.get(name)) }] as const;
    });
    return { ...estate, hosts: new Map(hosts) };
  } finally {
    rmSync(scratch, { recursive: true, force: true });
  }
}
