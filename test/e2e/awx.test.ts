// The three forms of the inventory under AWX's command and environment, on real Ansible.
import { chmodSync, copyFileSync, existsSync, readFileSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { beforeAll, describe, expect, it } from 'vitest';
import { parse, stringify } from 'yaml';
import { ApiError } from '../../core/model/errors.js';
import { ansible, ANSIBLES, KABANG_INVENTORY } from '../support/ansible.js';
import { discoveryOf } from '../support/catalog.js';
import { ROOT, tempFolder, writeFiles } from '../support/files.js';
import { awxProject, cutShort, deadServer, serveDiscovery } from '../support/inventory.js';
import { startKabang } from '../support/kabang.js';
import { describeWith } from '../support/programs.js';
import { application, host, stateText } from '../support/states.js';

const PLUGIN = 'plugin: kabang.terraform.kabang_terraboard\n';
const FORMS = ['node', 'script', 'plugin'] as const;
const TEXTS = {
  expression: '{{ 1+1 }}',
  statement: '{% if true %}x{% endif %}',
  comment: 'a {# b #}',
  broken: 'a {{ b',
  header: '#jinja2:variable_start_string:"<<",variable_end_string:">>"\n<< 1+1 >>',
  ordinary: '결제 {"a": 1} ${x}',
};
const PAY = { project: '결제', service: 'card', application: 'card-api' };
const FLEET = [
  application({ accounts: ['nginx', 'all'], description: TEXTS.expression, keys: [TEXTS.broken], labels: TEXTS }),
  application(PAY),
  host('nginx', { ip: '10.0.0.1', zone: 'a-b' }),
  host('web02', { ip: '10.0.0.2', zone: 'a.b', status: 'maintenance' }),
  // A letter that Node knows and Python 3.9 does not, and a vowel sign, which is no letter to any Python.
  host('pay01', { ...PAY, zone: '\u{31350}कि' }),
  host('db', { ip: '10.0.0.8' }),
  host('db', { ...PAY, ip: '10.0.0.9' }, { name: 'rival' }),
];

/** What the task sees is encoded, so that printing cannot change it. */
const PLAYBOOK = `
- hosts: account_nginx:&zone_a_b_*:&nginx
  gather_facts: false
  tasks:
    - ansible.builtin.debug:
        msg: "SEEN {{ [kabang_description, kabang_keys[0], kabang_labels] | to_json | b64encode }}"
`;

/** As AWX's generated script does, it prints what an earlier sync exported. */
function replay(exported: unknown) {
  const folder = tempFolder({
    'stored.json': JSON.stringify(exported),
    'replay.py': '#!/usr/bin/env python3\nimport os\nprint(open(os.path.dirname(__file__) + "/stored.json").read())\n',
  });
  chmodSync(join(folder, 'replay.py'), 0o755);
  return join(folder, 'replay.py');
}

/** Ansible keeps the order in which a source added things. */
function unordered({ _meta, ...groups }: any) {
  const members = Object.entries<any>(groups).map(([name, { hosts = [], children = [] }]) => [
    name,
    ([...hosts, ...children] as string[]).sort(),
  ]);
  return { hostvars: _meta.hostvars, groups: Object.fromEntries(members) };
}

/** Ansible wraps its messages. */
const oneLine = (text: string) => text.replace(/\s+/g, ' ');

let url: string;
let project: Awaited<ReturnType<typeof awxProject>>;
let faults: Record<string, string>;

beforeAll(async () => {
  ({ url } = await startKabang(['serve', join(tempFolder({ 'lab/main.tfstate': stateText(FLEET) }), 'lab')]));
  project = await awxProject({ 'play.yml': PLAYBOOK });
  faults = {
    'Cannot reach': await deadServer(),
    'Not ready': await serveDiscovery(() => {
      throw new ApiError(503, 'Not ready', 'lab has not been listed');
    }),
    'The inventory is empty': await serveDiscovery(() => discoveryOf([])),
    'cut off': await cutShort(url),
  };
});

function source(name: string, text: string) {
  writeFiles(project.folder, { [name]: text });
  return join(project.folder, name);
}

for (const version of ANSIBLES) {
  describeWith([version], `AWX with ${version}`, () => {
    const runner = (form: string) => ansible(version, { node: form === 'node' });
    const exports: Record<string, any> = {};

    beforeAll(async () => {
      for (const form of FORMS) {
        const { code, stderr, exported } = await runner(form).sync(project.sources[form], { TERRABOARD_URL: url });
        expect([form, code, stderr]).toEqual([form, 0, '']);
        exports[form] = exported;
      }
    });

    it('gets the same hosts, groups and variables from each form', () => {
      expect(unordered(exports.script)).toEqual(unordered(exports.node));
      expect(unordered(exports.plugin)).toEqual(unordered(exports.node));
    });

    it('stores awkward names as promised, and marks only templates', () => {
      const { groups, hostvars } = unordered(exports.plugin);
      const groupsWith = (name: string) => Object.keys(groups).filter((group) => groups[group].includes(name));
      expect(groupsWith('db')).toEqual(['kabang_conflict']);
      expect(hostvars.db.ansible_host).toBe('contested.kabang.invalid.');
      expect([groups.account_nginx, groups.account_all]).toEqual(Array(2).fill(['nginx', 'web02']));
      expect(groupsWith('pay01')).toEqual(
        expect.arrayContaining(['app_결제__card__card_api', 'project_결제', 'zone__क_']),
      );
      const zones = Object.keys(groups).filter((name) => name.startsWith('zone_a_b'));
      expect(zones.map((name) => String(groups[name])).sort()).toEqual(['nginx', 'web02']);
      expect(['db', 'nginx', 'web02'].map((name) => hostvars[name].kabang_enabled)).toEqual([false, true, false]);
      expect(hostvars.nginx).toMatchObject({
        ansible_host: '10.0.0.1',
        kabang_description: { __ansible_unsafe: TEXTS.expression },
        kabang_labels: { ordinary: TEXTS.ordinary },
      });
    });

    // The forms' exports are equal, so one of them stands for all after the import.
    it.each([...FORMS, 'stored'] as const)('keeps text as text in a play: %s', async (form) => {
      const inventory = form === 'stored' ? replay(exports.plugin) : project.sources[form];
      const playbook = join(project.folder, 'play.yml');
      const { code, stdout, stderr } = await runner(form).play(inventory, playbook, { TERRABOARD_URL: url });
      const warning = form === 'stored' ? /^$/ : /left out disabled hosts: db \(contested\), web02 \(maintenance\)\./;
      expect([code, oneLine(stderr)]).toEqual([0, expect.stringMatching(warning)]);
      const seen = Buffer.from(/SEEN ([\w+/=]+)/.exec(stdout)![1]!, 'base64').toString();
      expect(JSON.parse(seen)).toEqual([TEXTS.expression, TEXTS.broken, TEXTS]);
    });

    it.each(FORMS)('fails the sync when the server is down, not ready, empty or cut short: %s', async (form) => {
      for (const [cause, TERRABOARD_URL] of Object.entries(faults)) {
        const result = await runner(form).sync(project.sources[form], { TERRABOARD_URL, KABANG_RETRIES: '0' });
        expect([result.code, result.exported]).toEqual([1, undefined]);
        expect(oneLine(result.stderr)).toContain(cause);
      }
    });

    it('never reads a script that cannot start as an inventory', async () => {
      const folder = tempFolder();
      // As npm installs it: with no extension, so that Ansible tries YAML as well as INI.
      symlinkSync(KABANG_INVENTORY, join(folder, 'kabang-inventory'));
      copyFileSync(project.sources.script, join(folder, 'inventory.py'));
      chmodSync(join(folder, 'inventory.py'), 0o644);
      for (const name of ['kabang-inventory', 'inventory.py']) {
        const { code, exported, stderr } = await runner('script').sync(join(folder, name), { TERRABOARD_URL: url });
        expect([code, exported]).toEqual([1, undefined]);
        expect(oneLine(stderr)).toContain('Expected key=value');
      }
    });

    describe('the plugin', () => {
      it('gives bare names for the fields to be grouped, from a file of any name', async () => {
        const fields = ['accounts', 'service', 'application', 'project', 'zone', 'deployment'];
        const grouped = `kabang_resource_application_fields_to_be_grouped:\n  - ${fields.join('\n  - ')}\n`;
        const { exported } = await runner('plugin').sync(
          source('hosts.yaml', `${PLUGIN}terraboard_url: "${url}"\n${grouped}`),
        );
        const { groups, hostvars } = unordered(exported);
        expect(groups).toMatchObject({ 'card-api': ['application_card_api'], 결제: ['project_결제'] });
        expect(groups['a-b']).not.toEqual(groups['a.b']);
        // Neither the account "nginx" nor the account "all" may have a bare group.
        expect([groups.nginx, exported.all.hosts, hostvars.nginx.ansible_host]).toEqual([
          undefined,
          undefined,
          '10.0.0.1',
        ]);
      });

      it('filters and constructs, but not for a contested host', async () => {
        const text = `${PLUGIN}strict: true
filters: { service: [web, card], status: active }
compose: { ansible_user: kabang_project, note: "kabang_description | default('')" }
groups: { everyone: ansible_user is defined }
keyed_groups: [{ key: kabang_status, prefix: is }]`;
        const env = { TERRABOARD_URL: url, KABANG_STATUS: 'maintenance' };
        const { exported, stderr } = await runner('plugin').sync(source('constructed.yml', text), env);
        expect(stderr).toBe('');
        const { groups, hostvars } = unordered(exported);
        expect([groups.everyone, groups.is_active]).toEqual(Array(2).fill(['nginx', 'pay01']));
        expect(hostvars.nginx).toMatchObject({ note: { __ansible_unsafe: TEXTS.expression } });
        expect(hostvars.db.ansible_user).toBeUndefined();
      });

      it('takes the recipes of the manual', async () => {
        const manual = readFileSync(join(ROOT, 'docs/awx.md'), 'utf8').split('## Recipes')[1]!;
        const recipes = [...manual.matchAll(/```yaml\n(.*?)```/gs)].map(([, text]) => parse(text!));
        const compose = Object.assign({}, ...recipes.map((recipe) => recipe.compose));
        const text = PLUGIN + stringify(Object.assign({ strict: true }, ...recipes, { compose }));
        const labels = { admin_ip: '10.1.0.1', ssh_user: 'ops', ssh_port: '2222', os: 'windows' };
        const fleet = [host('a', { zone: 'dmz', labels }), host('b', { labels: { admin_ip: '10.1.0.2' } }), host('c')];
        const TERRABOARD_URL = await serveDiscovery(() => discoveryOf(fleet));
        const { exported } = await runner('plugin').sync(source('recipes.yml', text), { TERRABOARD_URL });
        // Depending on its version, Ansible marks what it composed, or gives a number as text.
        const plain = (value: any) => String(value.__ansible_unsafe ?? value);
        const names = ['ansible_host', 'ansible_user', 'ansible_port', 'ansible_ssh_common_args'];
        expect(Object.values<any>(exported._meta.hostvars).map((all) => names.map((name) => plain(all[name])))).toEqual(
          [
            ['10.1.0.1', 'ops', '2222', '-o ProxyJump=jump@bastion.example.com'],
            ['10.1.0.2', 'deploy', '22', ''],
          ],
        );
        expect(exported.windows.hosts).toEqual(['a']);
      });

      it('caches an answer for the same request only', async () => {
        let asked = 0;
        const TERRABOARD_URL = await serveDiscovery(() => (asked++, discoveryOf(FLEET)));
        const cached = source(
          'cached.yml',
          `${PLUGIN}cache: true\ncache_plugin: jsonfile\ncache_connection: ${tempFolder()}`,
        );
        await runner('plugin').sync(cached, { TERRABOARD_URL });
        const again = await runner('plugin').sync(cached, { TERRABOARD_URL });
        expect([asked, unordered(again.exported)]).toEqual([1, unordered(exports.plugin)]);
        const other = await runner('plugin').sync(cached, { TERRABOARD_URL, KABANG_ZONE: 'a-b' });
        expect(Object.keys(other.exported._meta.hostvars)).toEqual(['nginx']);
      });

      it.each([
        ['filter: { zone: a-b }', 'filter is not an option. The nearest is filters'],
        ['filters: { zone: a-b }\nfilters: { status: active }', 'filters is given twice, on lines 2 and 3'],
        ['strict: true\ncompose: { a: missing }', 'Could not set a'],
      ])('fails the sync for %j', async (text, cause) => {
        const { code, stderr } = await runner('plugin').sync(source('wrong.yml', PLUGIN + text), {
          TERRABOARD_URL: url,
        });
        expect([code, oneLine(stderr)]).toEqual([1, expect.stringContaining(cause)]);
      });

      it('is documented by ansible-doc and built by ansible-galaxy', async () => {
        const { command } = runner('plugin');
        const name = 'kabang.terraform.kabang_terraboard';
        const doc = await command('ansible-doc', ['--playbook-dir', project.folder, '-t', 'inventory', '--json', name]);
        expect(Object.keys(JSON.parse(doc.stdout)[name].doc.options)).toEqual(
          expect.arrayContaining(['terraboard_url', 'filters', 'compose', 'keyed_groups', 'strict', 'cache']),
        );
        const built = tempFolder();
        const collection = join(project.folder, 'collections/ansible_collections/kabang/terraform');
        const { code, stderr } = await command('ansible-galaxy', [
          'collection',
          'build',
          '--output-path',
          built,
          collection,
        ]);
        expect([code, stderr, existsSync(join(built, 'kabang-terraform-1.0.0.tar.gz'))]).toEqual([0, '', true]);
      });
    });
  });
}

describeWith(['ansible-playbook'], 'examples/ansible', () => {
  it('reaches hosts of the example fleet in both plays, but for the one in maintenance', async () => {
    const server = await startKabang(['serve', '--config', join(ROOT, 'examples/kabang.yaml')]);
    const playbook = join(ROOT, 'examples/ansible/site.yml');
    const { code, stdout, stderr } = await ansible().play(KABANG_INVENTORY, playbook, { TERRABOARD_URL: server.url });
    expect([code, oneLine(stderr)]).toEqual([
      0,
      expect.stringMatching(/hosts: openbanking-api-dr-02 \(maintenance\)\./),
    ]);
    expect(stdout).not.toContain('openbanking-api-dr-02');
    expect(stdout).toMatch(/nginx account.*ok: \[.*open banking project.*ok: \[/s);
  });
});
