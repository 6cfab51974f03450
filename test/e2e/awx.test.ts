// The three forms of the inventory under AWX's command and environment, on real Ansible.
import { chmodSync, copyFileSync, existsSync, readFileSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { beforeAll, describe, expect, it } from 'vitest';
import { parse, stringify } from 'yaml';
import { ApiError } from '../../core/model/errors.js';
import { ansible, ANSIBLES, KABANG_INVENTORY } from '../support/ansible.js';
import { scriptOf, storedByAwx } from '../support/awx/stored.js';
import { discoveryOf } from '../support/catalog.js';
import { ROOT, tempFolder, writeFiles } from '../support/files.js';
import { awxProject, cutShort, deadServer, serveDiscovery } from '../support/inventory.js';
import { startKabang } from '../support/kabang.js';
import { describeWith } from '../support/programs.js';
import { application, group, host, stateText } from '../support/states.js';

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
const LEDGER = { project: 'core', service: 'books', application: 'ledger' };
const TYPED = { heap: 8192, ratio: 0.5, backup: false, proxy: null, port: '80', deep: [{ texts: TEXTS }] };
/** The groups of the host `ledger1`, each of which must beat the one before. By name, nearly all would lose. */
const RANKED = [
  'project_core',
  'service_books',
  'environment_prod',
  'zone_z',
  'account_java',
  'application_ledger',
  'app_core__books__ledger',
  'a_parent',
  'a_leaf',
];
const FLEET = [
  group('all', { project: 'core', vars: { of_all: TYPED, of_application: 'lost' }, order: ['ledger2'] }),
  group('ungrouped', { project: 'core', vars: { is_loose: true } }),
  group('a_parent', { project: 'core', children: ['a_leaf', 'spare'], vars: { of_group: TYPED }, order: ['ledger2'] }),
  application({
    ...LEDGER,
    environment: 'prod',
    accounts: ['java'],
    groups: ['a_leaf'],
    vars: { of_application: TYPED, of_group: 'lost' },
  }),
  host('ledger1', { ...LEDGER, zone: 'z', labels: { '{{ 1+1 }}': 'key' }, vars: { of_host: TYPED } }),
  host('ledger2', { ...LEDGER, groups: ['ungrouped'] }),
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
- hosts: ledger1
  gather_facts: false
  tasks:
    - ansible.builtin.debug:
        msg: "LEDGER {{ seen | to_json | b64encode }}"
      vars:
        seen:
          typed: ["{{ of_all }}", "{{ of_application }}", "{{ of_group }}", "{{ of_host }}"]
          winners: [${RANKED.slice(1)
            .map((name) => `"{{ beats_${name} }}"`)
            .join()}]
          keys: "{{ kabang_labels | default({}) | dict2items | map(attribute='key') | list }}"
          strays: "{{ [is_loose is defined, hostvars.nginx.of_all is defined] }}"
          groups: "{{ groups }}"
`;

/** Each pair of neighbours sets one variable. They are not in AWX's project, or its sync would import them. */
const GROUP_VARS = RANKED.map((name, at) => [
  `group_vars/${name}.yml`,
  `beats_${name}: ${name}\nbeats_${RANKED[at + 1]}: ${name}\n`,
]);

const manual = readFileSync(join(ROOT, 'docs/awx.md'), 'utf8');
const yamlIn = (text: string) => [...text.matchAll(/```yaml\n(.*?)```/gs)].map(([, block]) => block!);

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
let playbook: string;
let project: Awaited<ReturnType<typeof awxProject>>;
let faults: Record<string, string>;

beforeAll(async () => {
  ({ url } = await startKabang(['serve', join(tempFolder({ 'lab/main.tfstate': stateText(FLEET) }), 'lab')]));
  project = await awxProject();
  playbook = join(tempFolder({ 'play.yml': PLAYBOOK, ...Object.fromEntries(GROUP_VARS) }), 'play.yml');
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

    /** Through both inventories of the manual's set-up: the one that syncs, and the constructed one that jobs use. */
    async function storedTwice() {
      const constructed = source(
        'constructed/source.yml',
        yamlIn(manual).find((text) => text.includes('constructed'))!,
      );
      const limit = /the\s+limit\s+`(.*?)`/.exec(manual)![1]!;
      const input = scriptOf(storedByAwx(exports.plugin));
      const { code, stderr, exported } = await runner('stored').sync(constructed, {}, ['-i', input, '--limit', limit]);
      expect([code, stderr]).toEqual([0, '']);
      expect(Object.keys(exported._meta.hostvars).sort()).toEqual(['ledger1', 'ledger2', 'nginx', 'pay01']);
      return scriptOf(storedByAwx(exported));
    }

    // The forms' exports are equal, so one of them stands for all after the import.
    it.each([...FORMS, 'stored'] as const)('keeps text, types and precedence in a play: %s', async (form) => {
      const inventory = form === 'stored' ? await storedTwice() : project.sources[form];
      const env = { TERRABOARD_URL: url, ANSIBLE_COLLECTIONS_PATH: join(project.folder, 'collections') };
      const { code, stdout, stderr } = await runner(form).play(inventory, playbook, env);
      const warning = form === 'stored' ? /^$/ : /left out disabled hosts: db \(contested\), web02 \(maintenance\)\./;
      expect([code, oneLine(stderr)], stdout).toEqual([0, expect.stringMatching(warning)]);
      const seen = (word: string) =>
        JSON.parse(Buffer.from(stdout.split(`${word} `)[1]!.split('"')[0]!, 'base64').toString());
      expect(seen('SEEN')).toEqual([TEXTS.expression, TEXTS.broken, TEXTS]);
      const { groups, ...values } = seen('LEDGER');
      expect(values).toEqual({
        typed: Array(4).fill(TYPED),
        winners: RANKED.slice(1),
        keys: [],
        strays: [false, false],
      });
      // AWX keeps no order, and no host in `ungrouped` that has another group.
      const ordered = {
        a_parent: ['ledger2', 'ledger1'],
        all: ['ledger2', 'ledger1', 'nginx', 'pay01'],
        ungrouped: ['ledger2'],
      };
      expect(groups).toMatchObject({ spare: [], kabang_ungrouped: ['ledger2'], ...(form !== 'stored' && ordered) });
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
        expect(groups).toMatchObject({ 'card-api': ['pay01'], 결제: ['pay01'] });
        const ranked = [
          'core',
          'project_core',
          'books',
          'service_books',
          'z',
          'zone_z',
          'ledger',
          'application_ledger',
        ];
        const priorities = ranked.map((name) => exported[name].vars.ansible_group_priority);
        expect(priorities).toEqual([...new Set(priorities)].sort((a, b) => a - b));
        expect(groups['a-b']).not.toEqual(groups['a.b']);
        // Neither the account "nginx" nor the account "all" may have a bare group.
        expect([groups.nginx, exported.all.hosts, hostvars.nginx.ansible_host]).toEqual([
          undefined,
          undefined,
          '10.0.0.1',
        ]);
      });

      it('follows Ansible when that rewrites the names of groups', async () => {
        const fleet = [
          group('eu-west', { children: ['web-tier'], vars: { a: 1 } }),
          host('web1', { groups: ['web-tier'] }),
        ];
        const TERRABOARD_URL = await serveDiscovery(() => discoveryOf(fleet));
        const env = { TERRABOARD_URL, ANSIBLE_TRANSFORM_INVALID_GROUP_CHARS: 'always' };
        const { exported } = await runner('plugin').sync(project.sources.plugin, env);
        expect(exported).toMatchObject({
          eu_west: { children: ['web_tier'], vars: { a: 1 } },
          web_tier: { hosts: ['web1'] },
        });
      });

      it('filters and constructs from the variables of groups too, but not for a contested host', async () => {
        const text = `${PLUGIN}strict: true
layout: compact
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
        const recipes = yamlIn(manual.split('## Recipes')[1]!).map((text) => parse(text));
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
