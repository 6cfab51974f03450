// From today's files to a served fleet: import, a real apply, and diff.
import { cpSync, existsSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import fc from 'fast-check';
import { beforeAll, expect, test } from 'vitest';
import { importPaths } from '../../migrate/import/import.js';
import { ansible } from '../support/ansible.js';
import { tempFolder, writeFiles } from '../support/files.js';
import { VAULT_FILE } from '../support/generated-inventories.js';
import { IMPORT_FIXTURES } from '../support/imports.js';
import { kabang, startKabang } from '../support/kabang.js';
import { describeWith } from '../support/programs.js';
import { sdJob, startExporters, startPrometheus } from '../support/prometheus.js';
import { group, host, stateText } from '../support/states.js';
import { terraformWorkspace, type Workspace } from '../support/terraform.js';

const [HOSTS, PAYMENTS, INVENTORY, EXPORTERS] = ['hosts.ini', 'payments.yml', 'inventory.yml', 'exporters.json'].map(
  (name) => join(IMPORT_FIXTURES, name),
) as [string, string, string, string];

async function hclOf(kind: string, ...files: string[]) {
  const { code, stdout, stderr } = await kabang(['import', kind, ...files, '--project', 'pay']);
  expect(code, stderr).toBe(0);
  expect(stdout + stderr).not.toContain('hunter2');
  return stdout;
}

async function applied(files: Record<string, string>) {
  const workspace = await terraformWorkspace('terraform', files);
  await workspace.succeed(['fmt', '-check', '-diff']);
  await workspace.apply();
  return workspace;
}

function saved(name: string, text: string) {
  return join(tempFolder({ [name]: text }), name);
}

describeWith(['terraform'], 'both kinds of file in one import', () => {
  let workspace: Workspace;
  let url: string;

  beforeAll(async () => {
    workspace = await applied({ 'main.tf': await hclOf('file-sd', PAYMENTS, HOSTS) });
    ({ url } = await startKabang(['serve', workspace.folder]));
  });

  test('loses nothing', async () => {
    const { code, stdout } = await kabang(['diff', HOSTS, PAYMENTS, '--terraboard-url', url]);
    expect(stdout).toContain('No loss; compared 4 targets, 8 inventory hosts, 4 groups and 0 variables.');
    expect(stdout).not.toContain('Gained group members');
    expect(code).toBe(0);
  });

  test('shows a loss of each kind', async () => {
    const more = '[nginx]\nedge-lb01 ansible_host=127.0.9.9\ngone01\n[batch]\npay-web01\n';
    const sd = '- targets: [pay-web01, gone02]\n  labels: { __meta_nginx_metrics: 9999, team: pay }\n';
    const files = [saved('a', readFileSync(HOSTS, 'utf8') + more), saved('b', sd)];
    const { code, stdout } = await kabang(['diff', ...files, '--json'], { env: { TERRABOARD_URL: url } });
    expect(JSON.parse(stdout)).toMatchObject({
      losses: 10,
      lost: {
        targets: [{ target: 'gone02', place: `${files[1]}:1` }],
        labels: [
          { target: 'pay-web01', label: '__meta_nginx_metrics', before: '9999', after: '9113' },
          { target: 'pay-web01', label: 'team', before: 'pay', after: null },
        ],
        hosts: [{ host: 'gone01' }],
        groups: [{ group: 'batch', hosts: ['pay-web01'] }],
        members: [
          { group: 'frontend', hosts: ['gone01'] },
          { group: 'nginx', hosts: ['edge-lb01', 'gone01'] },
        ],
        addresses: [{ host: 'edge-lb01', before: '127.0.9.9', after: 'edge-lb01' }],
      },
    });
    expect(code).toBe(1);
    const text = await kabang(['diff', ...files, workspace.folder]);
    expect(text.stdout).toMatch(
      /^10 losses[^]*Lost targets[^]*Lost labels[^]*Lost hosts[^]*Lost groups[^]*members[^]*order[^]*addresses/,
    );
    expect(text.code).toBe(1);
  });
});

describeWith(['terraform', 'prometheus'], 'separate imports into one project', () => {
  const piece = fc.constantFrom(
    ...'$ % { } $${ %%{ ${a} %{if} " \\ \\n \n \r \t ~ # 한글 😀 \u202e \u2028 \x01 for'.split(' '),
  );
  const texts = fc.sample(fc.array(piece, { minLength: 1, maxLength: 5 }), 150).map((pieces) => `<${pieces.join('')}>`);
  const labels = {
    ...Object.fromEntries(texts.map((text) => [text.replace(/\{(?=[{%#])/g, ''), text])),
    for: 'x',
    null: 'y',
  };
  let workspace: Workspace;
  let live: string;

  beforeAll(async () => {
    const { port } = await startExporters(['127.0.0.2']);
    const liveLabels = { job: 'live', __metrics_path__: '/m', __param_module: 'x', team: '결제', application: 'api' };
    live = saved('live.json', JSON.stringify([{ targets: [`127.0.0.2:${port}`], labels: liveLabels }]));
    const vars = Object.entries(labels).map(
      ([name, text]) => `    ${JSON.stringify(name)}: !unsafe ${JSON.stringify(text)}\n`,
    );
    const awkward = saved('awkward.yml', `'결제"\${x}':\n  hosts: odd\n  vars:\n${vars.join('')}`);
    workspace = await applied({
      'hosts.tf': await hclOf('ansible', HOSTS, PAYMENTS),
      'exporters.tf': await hclOf('file-sd', EXPORTERS),
      'live.tf': await hclOf('file-sd', live),
      'awkward.tf': await hclOf('ansible', awkward),
    });
  });

  test('raise no error and lose nothing', async () => {
    const check = await kabang(['check', workspace.folder]);
    expect(check.code, check.stdout).toBe(0);
    const sd = ['--sd', '/http-sd', '--sd', '/http-sd/endpoints?address=ip'];
    const diff = await kabang(['diff', HOSTS, PAYMENTS, EXPORTERS, workspace.folder, ...sd]);
    expect(diff.stdout).toContain('No loss, given the relabel rules below; compared 9 targets, 8 inventory hosts');
    expect(diff.stdout).toContain("regex: '__meta_kabang_label_(team)'");
    expect(diff.stdout).not.toMatch(/hunter2|Gained group members/);
    expect(diff.code).toBe(0);
  });

  test('with the printed rules, Prometheus scrapes the same URL and keeps every label', async () => {
    const { url } = await startKabang(['serve', workspace.folder]);
    const { stdout } = await kabang(['diff', live, '--terraboard-url', url, '--sd', 'metric=live', '--json']);
    const { routes, relabel_configs, gained } = JSON.parse(stdout);
    const prometheus = await startPrometheus([
      { job_name: 'before', file_sd_configs: [{ files: [live] }] },
      sdJob('after', url + routes[0], { relabel_configs }),
    ]);
    const targetOf = (job: string) => prometheus.until(async () => (await prometheus.targets(job))[0]);
    const [before, after] = [await targetOf('before'), await targetOf('after')];
    expect(after.scrapeUrl).toBe(before.scrapeUrl);
    expect(after.labels).toEqual({ ...before.labels, project: 'pay', service: 'pay' });
    expect(gained.labels.map(({ label }: any) => label)).toEqual(['project', 'service']);
  });

  test('text stays text', () => {
    const attributes = workspace.state().resources.map(({ instances }: any) => instances[0].attributes);
    expect(attributes.find(({ name }: any) => name === '결제"${x}').vars.value).toEqual(labels);
  });
});

describeWith(['terraform', 'ansible-playbook'], 'with --out', () => {
  const CASES = ['child-group-vars', 'empty-group', 'host-order', 'dns-route'];
  const root = tempFolder({ 'estate/group_vars/data/vault.yml': VAULT_FILE, password: 'example' });
  const outOf = (name: string) => join(root, name, 'out');
  let url: string;
  let advice: string;

  function diff(args: string[], env: object = { ANSIBLE_VAULT_PASSWORD_FILE: join(root, 'password') }) {
    const { python, path } = ansible();
    const settings = { PATH: dirname(python), HOME: dirname(path), LC_ALL: 'C.UTF-8', TERRABOARD_URL: url };
    return kabang(['diff', ...args], { cwd: join(root, 'estate'), env: { ...settings, ...env } });
  }

  beforeAll(async () => {
    cpSync(join(IMPORT_FIXTURES, 'cases'), root, { recursive: true });
    cpSync(INVENTORY, join(root, 'estate/hosts.yml'));
    writeFiles(root, { 'estate/host_vars/db-a.yml': 'heap: 8192' });
    for (const name of CASES) importPaths([join(root, name, 'hosts.ini')], { project: name, out: outOf(name) });
    const imported = await kabang(['import', 'ansible', 'hosts.yml', '--project', 'estate', '--out', 'out'], {
      cwd: join(root, 'estate'),
    });
    expect(imported, imported.stderr).toMatchObject({ code: 0, stdout: '' });
    advice = imported.stderr;
    const modules = [...CASES, 'estate'].map((name) => `module "${name}" {\n  source = "${outOf(name)}"\n}\n`);
    const { folder } = await applied({ 'main.tf': modules.join('\n') });
    ({ url } = await startKabang(['serve', folder]));
  });

  async function served(name: string) {
    return (await fetch(`${url}/inventory?project=${name}`)).text();
  }

  test('an empty group, the order of a group and a DNS address are served', async () => {
    expect(JSON.parse(await served('empty-group')).cache.hosts).toEqual([]);
    expect(JSON.parse(await served('host-order')).db.hosts).toEqual(['db-primary', 'db-backup']);
    const { code, stdout } = await diff([
      join(root, 'dns-route/hosts.ini'),
      '--inventory',
      'project=dns-route',
      '--json',
    ]);
    expect({ code, routes: JSON.parse(stdout).routes }).toEqual({ code: 0, routes: ['/inventory?project=dns-route'] });
  });

  test("a child's group_vars still beat its parent's", async () => {
    const name = 'child-group-vars';
    writeFileSync(join(root, 'served'), `#!/bin/sh\n/bin/cat <<'END'\n${await served(name)}END\n`, { mode: 0o755 });
    const args = ['-i', join(root, 'served'), '--playbook-dir', join(outOf(name), 'ansible'), '--host', 'db1'];
    expect(JSON.parse((await ansible().command('ansible-inventory', args)).stdout).pool_size).toBe(200);
  });

  test('the diff that import advises finds no loss', async () => {
    expect(advice).toContain('kabang diff hosts.yml --playbook-dir out/ansible\n');
    expect(advice).not.toContain('hunter2');
    expect(statSync(join(outOf('estate'), 'ansible/host_vars/db-a/00-inventory.yml')).mode & 0o077).toBe(0);
    const { code, stdout, stderr } = await diff([
      'hosts.yml',
      '--playbook-dir',
      'out/ansible',
      '--inventory',
      'project=estate',
    ]);
    expect(stdout, stderr).toMatch(/^No loss; compared 4 inventory hosts, 3 groups and 8 variables/);
    expect(code).toBe(0);
  });

  test('diff shows a changed value, but none that Ansible decrypted', async () => {
    const changed = tempFolder({ 'host_vars/db-a.yml': 'heap: 2048' });
    const { code, stdout } = await diff(['hosts.yml', '--playbook-dir', changed, '--inventory', 'project=estate']);
    expect(stdout).toContain('db-a heap: 8192 → 2048');
    expect(stdout).toContain('db-a sealed: (sensitive) → unset  (also db-b)');
    expect(stdout).not.toContain('hunter2');
    expect(code).toBe(1);
  });

  test('diff gives no verdict without Ansible, or without the password of a vault', async () => {
    for (const [env, message] of [
      [{ PATH: root }, /needs ansible-inventory/],
      [{}, /set ANSIBLE_VAULT_PASSWORD_FILE/],
    ] as const) {
      expect(await diff(['hosts.yml'], env)).toEqual({ code: 1, stdout: '', stderr: expect.stringMatching(message) });
    }
  });
});

test.each(['groups.tf', 'ansible/group_vars/mine.yml'])('import writes nothing into a folder that has %s', (name) => {
  const out = tempFolder({ [name]: 'mine' });
  expect(() => importPaths([INVENTORY], { project: 'pay', out })).toThrow('would overwrite');
  expect(existsSync(join(out, 'applications.tf'))).toBe(false);
});

test('diff names the variables of all that a play on localhost would lack', async () => {
  const state = stateText([host('w1', { groups: ['web'] }), group('all', { vars: { release: 7, ansible_user: 'a' } })]);
  const files = [saved('hosts', '[web]\nw1\n[all:vars]\nrelease=7\nansible_user=a'), saved('a.tfstate', state)];
  const { code, stdout } = await kabang(['diff', ...files]);
  expect(stdout).toMatch(/^No loss, except to plays on localhost;[^]*localhost.yml\n +release\n/);
  expect(code).toBe(0);
});

test('diff gives no verdict on an empty file, or on a fleet that is not fully known', async () => {
  const state = stateText([host('w1', { groups: ['web'] })]);
  const [file, states] = [saved('hosts', '[web]\nw1\n'), tempFolder({ 'a.tfstate': state })];
  expect((await kabang(['diff', file, states])).code).toBe(0);

  const sources = [
    { name: 'here', type: 'local', path: states },
    { name: 'away', type: 'local', path: join(states, 'missing') },
  ];
  const config = saved('kabang.yaml', JSON.stringify({ sources }));
  const unready = await startKabang(['serve', '--config', config], { ready: false });
  const cases: [string[], number, RegExp][] = [
    [[file, saved('targets.yml', '# moved\n[]\n'), states], 2, /no target or host in .*targets.yml/],
    [[saved('hosts', '[web]\n'), states], 2, /no target or host/],
    [[states], 2, /name the file/],
    [[file, tempFolder({ 'a.tfstate': state, 'b.tfstate': state.slice(0, 200) })], 1, /incomplete: .*b.tfstate/],
    [[file, '--config', config], 1, /unreachable/],
    [[file, '--terraboard-url', unready.url], 1, /not ready/i],
  ];
  for (const [args, code, message] of cases) {
    expect(await kabang(['diff', ...args])).toEqual({ code, stdout: '', stderr: expect.stringMatching(message) });
  }
});
