// From real applies to the addresses that real plays would connect to. A stand-in for ssh only notes them.
import { chmodSync, existsSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { beforeAll, expect, it } from 'vitest';
import { ansible } from '../support/ansible.js';
import { tempFolder } from '../support/files.js';
import { awxProject } from '../support/inventory.js';
import { startKabang } from '../support/kabang.js';
import { describeWith } from '../support/programs.js';
import { NAMES } from '../support/states.js';
import { terraformWorkspace } from '../support/terraform.js';

const FORMS = ['node', 'script', 'plugin'] as const;
const IN_AWX = { INVENTORY_UPDATE_ID: '1' };
const app = (fields: object) => ({ kabang_resource: 'application', metrics: { app: 9090 }, ...fields });
const host = (hostname: string, fields: object) => ({ kabang_resource: 'host', hostname, ...fields });
const [prod, dev] = [{ environment: 'prod' }, { environment: 'dev' }];

/** By workspace. */
const DECLARED = {
  blue: [app(prod), host('web01', {}), host('h1', { ip: '127.0.1.1' }), host('ok', { ip: '127.0.1.2' })],
  agent: [app({ ...prod, application: 'b' }), host('h1', { application: 'b', status: 'maintenance' })],
  dev: [app({}), host('web01', { ip: '127.0.9.1' })],
  old: [app({ ...prod, application: 'db' }), host('olddb', { application: 'db', ip: '127.0.1.5' })],
  new: [host('newweb', { ...dev, ip: '127.0.1.5' })],
};

const SSH = `#!/bin/sh
for word; do case $word in 127.*|*.invalid.|web01|olddb) echo "$word" >> "$HOME/reached";; esac; done
`;

const PLAYBOOK = `
- hosts: "{{ pattern }}"
  gather_facts: false
  tasks:
    - ansible.builtin.raw: "true"
`;

describeWith(['terraform', 'ansible-playbook'], 'a play', () => {
  let server: Awaited<ReturnType<typeof startKabang>>;
  let project: Awaited<ReturnType<typeof awxProject>>;

  beforeAll(async () => {
    const terraform = await terraformWorkspace('terraform');
    for (const [workspace, declared] of Object.entries(DECLARED)) {
      const blocks = Object.fromEntries(declared.map((fields, n) => [`r${n}`, { input: { ...NAMES, ...fields } }]));
      terraform.write({ 'main.tf.json': JSON.stringify({ resource: { terraform_data: blocks } }) });
      await terraform.succeed(['workspace', 'new', workspace]);
      await terraform.apply();
    }
    server = await startKabang(['serve', terraform.folder]);
    rmSync(join(terraform.folder, 'terraform.tfstate.d/old'), { recursive: true });
    await server.until(async () => (await server.get('/api/hosts/olddb')).disabled);
    project = await awxProject({ 'play.yml': PLAYBOOK, ssh: SSH });
    chmodSync(join(project.folder, 'ssh'), 0o755);
  });

  async function play(form: (typeof FORMS)[number], pattern: string, env = {}) {
    const HOME = tempFolder();
    const { code, stderr } = await ansible().command(
      'ansible-playbook',
      ['-i', project.sources[form], '-e', `pattern=${pattern}`, join(project.folder, 'play.yml')],
      { HOME, TERRABOARD_URL: server.url, ANSIBLE_SSH_EXECUTABLE: join(project.folder, 'ssh'), ...env },
    );
    const log = join(HOME, 'reached');
    const reached = existsSync(log) ? readFileSync(log, 'utf8').trim().split('\n').sort() : [];
    return { code, reached, stderr: stderr.replace(/\s+/g, ' ') };
  }

  it('finds in prod, as Prometheus does, the hosts of the workspace blue whose application says prod', async () => {
    const groups = await server.get('/http-sd?environment=prod&application=api');
    expect(groups.flatMap(({ targets }: any) => targets)).toEqual(['h1', 'ok', 'web01']);
  });

  it.each(FORMS)('on all reaches only the enabled hosts, and says so: %s', async (form) => {
    expect(await play(form, 'all')).toEqual({
      code: 0,
      reached: ['127.0.1.2', '127.0.1.5'],
      stderr: expect.stringContaining(
        'left out disabled hosts: h1 (maintenance), olddb (address-taken), web01 (contested).',
      ),
    });
  });

  it.each(FORMS)('reaches a machine in maintenance only if the status filter names that: %s', async (form) => {
    const pattern = 'environment_prod:kabang_conflict';
    expect((await play(form, pattern, { KABANG_STATUS: 'active' })).reached).toEqual(['127.0.1.2']);
    expect((await play(form, pattern, { KABANG_STATUS: 'active, maintenance' })).reached).toEqual([
      '127.0.1.1',
      '127.0.1.2',
    ]);
  });

  it.each(FORMS)("on AWX's copy reaches no host in doubt by its name, even without enabled_var: %s", async (form) => {
    expect(await play(form, 'web01:olddb', IN_AWX)).toEqual({
      code: 0,
      reached: ['address-taken.kabang.invalid.', 'contested.kabang.invalid.'],
      stderr: '',
    });
  });
});
