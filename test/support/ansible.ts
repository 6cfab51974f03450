// Real Ansible, with a local connection and none of this machine's settings.
import { mkdirSync, realpathSync, symlinkSync, readFileSync, existsSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { ROOT, tempFolder } from './files.js';
import { run } from './processes.js';
import { program } from './programs.js';

/** The newest ansible-core, and the one in AWX's stock execution environment. */
export const ANSIBLES = ['ansible-playbook', 'ansible-playbook-2.15'] as const;

export const KABANG_INVENTORY = join(ROOT, 'dist/cli/kabang-inventory.js');

/** What AWX sets for every inventory sync. */
const AWX_ENVIRONMENT = {
  ANSIBLE_INVENTORY_UNPARSED_FAILED: 'True',
  ANSIBLE_INVENTORY_EXPORT: 'True',
  ANSIBLE_VERBOSE_TO_STDERR: 'True',
  ANSIBLE_HOST_PATTERN_MISMATCH: 'error',
  ANSIBLE_COLLECTIONS_PATHS: '/runner/requirements_collections:~/.ansible/collections:/usr/share/ansible/collections',
  INVENTORY_SOURCE_ID: '1',
  INVENTORY_UPDATE_ID: '1',
};

type Environment = Record<string, string | undefined>;

/** A local connection ignores HOME, and would write to the home of the user's account, which may not exist. */
export function homeIn(folder: string) {
  return { HOME: folder, ANSIBLE_REMOTE_TMP: join(folder, '.ansible/tmp') };
}

/** Its PATH holds that Ansible's Python, a shell's basics, and Node unless `node` is false. */
export function ansible(name: (typeof ANSIBLES)[number] = 'ansible-playbook', { node = true } = {}) {
  const installed = dirname(realpathSync(program(name)));
  const python = join(installed, 'python3');
  const home = tempFolder({ 'ansible.cfg': '' });
  const bin = join(home, 'bin');
  mkdirSync(bin);
  symlinkSync(python, join(bin, 'python3'));
  for (const basic of ['sh', 'chmod', 'mkdir', 'rm', 'sleep']) symlinkSync(`/bin/${basic}`, join(bin, basic));
  if (node) symlinkSync(process.execPath, join(bin, 'node'));
  const base = { PATH: bin, ...homeIn(home), LC_ALL: 'C.UTF-8', ANSIBLE_CONFIG: join(home, 'ansible.cfg') };

  /** Runs `ansible-doc`, say, to its end. */
  function command(executable: string, args: string[], env: Environment = {}) {
    return run(join(installed, executable), args, { cwd: home, env: { ...base, ANSIBLE_NOCOLOR: '1', ...env } });
  }

  /** Runs a playbook on this machine, whatever the hosts' addresses are. Warnings are in `stderr`. */
  function play(source: string, playbook: string, env: Environment = {}, args: string[] = []) {
    const local = ['--connection', 'local', '--extra-vars', `ansible_python_interpreter=${python}`];
    return command('ansible-playbook', ['-i', source, ...local, ...args, playbook], env);
  }

  /** Syncs a source with AWX's command and environment. `exported` is what AWX would import. */
  async function sync(source: string, env: Environment = {}, before: string[] = []) {
    const output = join(tempFolder(), 'output.json');
    const args = ['--list', '--export', ...before, '-i', source, '--output', output, '--playbook-dir', dirname(source)];
    const result = await command('ansible-inventory', args, { ...AWX_ENVIRONMENT, ...env });
    return { ...result, exported: existsSync(output) ? JSON.parse(readFileSync(output, 'utf8')) : undefined };
  }

  return { python, path: bin, command, play, sync };
}
