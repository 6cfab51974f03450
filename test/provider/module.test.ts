import { cpSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { beforeAll, describe, expect, test } from 'vitest';
import { FIELDS } from '../../core/model/fields.js';
import { readFields } from '../../core/model/read-fields.js';
import { groupBy } from '../../fleet/collections.js';
import { ROOT } from '../support/files.js';
import { describeWith } from '../support/programs.js';
import { NAMES } from '../support/states.js';
import { CLIS, terraformWorkspace } from '../support/terraform.js';

const MODULE = join(ROOT, 'provider/module');
const KEY_TEXT = '-----BEGIN RSA PRIVATE KEY-----\nc2VjcmV0';

type Fields = Record<string, unknown>;

function each(field: string, values: unknown[], more: Fields = {}): Fields[] {
  return values.map((value) => ({ ...more, [field]: value }));
}

const LABELS = [{ a: 1, b: null, 한글: '' }, { __ansible_x: 'a' }, { ' ': 'a' }, { a: '1', ' a': '2' }];

const nested = (levels: number): unknown =>
  levels === 0 ? '[[' : levels % 2 ? [nested(levels - 1), 1] : { a: nested(levels - 1) };

const VARS = [
  {
    a: null,
    'b-c': ['{{ text }}', { d: 'x": {{' }],
    ansible_user: 'DOMAIN\\a.b',
    ansible_port: 65535,
    ansible_become: 'Yes',
  },
  { ansible_connection: 'ansible.builtin.winrm', ansible_become_user: null },
  { ansible_host: '2001:db8::1' },
  { ansible_group_priority: -1 },
  { ansible_port: 65536 },
  { ansible_user: '-oProxyCommand=x' },
  { ansible_connection: 'local' },
  { ansible_ssh_common_args: '' },
  { kabang_ip: 1 },
  { playbook_dir: '/' },
  { a: [{ '{{ b }}': 1 }] },
  { a: { __ansible_vault: 'x' } },
  { a: [KEY_TEXT] },
  { a: [2 ** 53 - 1, 1 - 2 ** 53, 0.30000000000000004, '"90071992547409920'], b: nested(32) },
  { a: 2 ** 53 },
  { a: { b: [-1e30] } },
  { a: nested(33) },
  'text',
];
const GROUP_NAMES = [['웹-1.a', 'ungrouped', '', null], ['all'], ['kabang_x'], ['../x'], ['{{ a }}']];

const GROUPS = [
  ...each('name', ['all', 'ungrouped', '_meta', ' ']),
  ...each('children', [['a-b'], ['ungrouped'], ['all']]),
  { name: 'all', children: ['a'] },
  ...each('order', [['a', null], ['a b']]),
  ...each('vars', VARS.slice(2, 4)),
];

const APPLICATIONS = [
  ...each('vars', VARS),
  ...each('groups', GROUP_NAMES),
  ...each('project', ['결제 "x"', 'a/b', ' ']),
  ...each('service', ['a/b']),
  ...each('application', ['a/b', '']),
  ...each('labels', [...LABELS, null]),
  ...each('accounts', [['a', '', null, 'a'], ['a,b'], null]),
  ...each('domains', [['a,b']]),
  ...each('keys', [
    ['deploy', null],
    [KEY_TEXT],
    ['PuTTY-User-Key-File-3: x'],
    ['---- BEGIN SSH2 ENCRYPTED PRIVATE KEY'],
  ]),
  ...each('ports', [['1', ' 65535/udp ', '80/tcp:a b', '', null], ['0'], ['65536'], ['80:'], ['80/sctp'], ['80:a\nb']]),
  ...each('metrics', [{ a: 1, b: '65535', c: null }, { a: 0 }, { a: 65536 }, { a: 1.5 }, { '': 1 }]),
  ...each('metrics', [
    { 'a-b': 1, a_b: 2 },
    { a: 1, __meta_a: 2 },
    { 가: 1, 나: 2 },
    { 'a-b': 1, a_b: null },
  ]),
  ...each('metrics', [{ kabang_x: 1 }, { '__meta_kabang-x': 1 }, { kabang: 1 }, { __ansible_x: 1 }]),
  ...each(
    'scrape',
    [
      { __meta_app: { job: 'j', path: ' /m', scheme: 'https' }, none: null },
      { app: { job: null, path: '', scheme: '' } },
      { other: { job: 'j' } },
      { app: { path: 'm' } },
      { app: { scheme: 'ftp' } },
      { app: { pth: '/m' } },
      { app: { job: ['j'] } },
      { app: { job: 'a' }, __meta_app: { job: 'b' } },
      { app: 'j' },
      ['app'],
    ],
    { metrics: { app: 1 } },
  ),
];

const HOSTS = [
  ...each('hostname', [
    ' Web_01.a-b ',
    'a'.repeat(253),
    'a'.repeat(254),
    '-a',
    'ALL',
    'ungrouped',
    'a b',
    '웹',
    '',
    null,
  ]),
  ...each('ip', [null, '', ' 10.0.0.1 ', '10.0.0', '10.0.0.256', '010.0.0.1', '10.0.0.1/8', ['10.0.0.1']]),
  ...each('ip', ['::', 'FE80::1', '::ffff:1.2.3.4', '1:2:3:4:5:6:7::', '1:2:3:4:5:6:7:8', '1:2:3:4:5:6:7']),
  ...each('ip', ['1::2::3', '00001::', '::01.2.3.4', 'fe80::1%eth0', '[::1]']),
  ...each('status', ['maintenance', '', 'Active']),
  ...each('instance_id', [5, {}]),
  ...each('labels', [...LABELS, { a: [] }, 'a']),
  ...each('vars', [VARS[2], { ansible_host: 'a;b' }, { ansible_shell_executable: 'x' }, { a: KEY_TEXT }, []]),
  ...each('groups', [['a'], ['all'], 'a']),
  { ipp: '10.0.0.1' },
];

function accepted(kind: 'application' | 'host', fields: Fields) {
  return readFields(kind, { ...NAMES, ...fields }).problems.length === 0;
}

const CASES = [
  ...GROUPS.map((fields) => ({ name: 'web', ...fields })).map((inputs) => ({
    inputs,
    accepted: readFields('group', { project: 'shop', ...inputs }).problems.length === 0,
  })),
  ...APPLICATIONS.map((inputs) => ({ inputs, accepted: accepted('application', inputs) })),
  ...HOSTS.map((host) => ({
    inputs: { hosts: { web: host } },
    accepted: accepted('host', { hostname: 'web', ...host }),
  })),
  { inputs: { hosts: ['web'] }, accepted: false },
  { inputs: { hosts: { web: '10.0.0.1' } }, accepted: false },
  { inputs: { hosts: { web: null, db: {} }, hosts_only: true, zone: 'a' }, accepted: true },
  { inputs: { hosts: { web: {} }, hosts_only: true, metrics: { app: 1 } }, accepted: false },
];

/** A variable that fails its validation stops every instance of its call, so such a case needs a call of its own. */
function mayFailValidation({ hosts = {}, scrape = {}, name, ...others }: any) {
  const values = [hosts, scrape, others].flatMap(Object.values);
  return values.some((value) => typeof value === 'string') || name === ' ' || !!(others.accounts ?? others.domains);
}

/**
 * Terraform's time goes by the number of calls, so cases with the same inputs share one. Values come through a variable,
 * so that none stops the run before the others are planned.
 */
function caseFiles() {
  const batches = groupBy(CASES.keys(), (index) => {
    const { inputs } = CASES[index]!;
    return mayFailValidation(inputs) ? `case_${index}` : Object.keys(inputs).join('-');
  });
  const calls = [...batches].map(([name, indexes]) => {
    const { inputs } = CASES[indexes[0]!]!;
    const passed = Object.keys(inputs).map((input) => [input, `\${var.cases[each.value].${input}}`]);
    const names =
      'name' in inputs
        ? { source: './kabang/group', project: '${each.key}' }
        : { source: './kabang', ...NAMES, service: '${each.key}' };
    const for_each = Object.fromEntries(indexes.map((index) => [`case_${index}`, index]));
    const call = { for_each, ...names, ...Object.fromEntries(passed) };
    return [`${name}.tf.json`, JSON.stringify({ module: { [`of_${name}`]: call } })];
  });
  const cases = JSON.stringify({ cases: CASES.map(({ inputs }) => inputs) });
  return { ...Object.fromEntries(calls), 'main.tf': 'variable "cases" {}', 'terraform.tfvars.json': cases };
}

test("the module's variables are the application's fields", () => {
  const text = readFileSync(join(MODULE, 'variables.tf'), 'utf8');
  const variables = [...text.matchAll(/variable "(\w+)" \{\s+description = (".*")\s+type += (\S+)/g)];
  expect(variables.map(([, name, description, type]) => [name, JSON.parse(description!), type])).toEqual([
    ...Object.entries(FIELDS.application).map(([name, field]) => [
      name,
      field.description,
      field.type.replace(/map\((object|any)\)/, 'any'),
    ]),
    ['hosts', expect.any(String), 'any'],
    ['hosts_only', expect.any(String), 'bool'],
  ]);
});

describeWith([...CLIS], 'the module', () => {
  describe.each(CLIS)('on %s', (cli) => {
    let errors: any[];

    beforeAll(async () => {
      const workspace = await terraformWorkspace(cli, caseFiles());
      cpSync(MODULE, join(workspace.folder, 'kabang'), { recursive: true });
      const { stdout } = await workspace.plan('-json');
      const lines = stdout.trim().split('\n');
      errors = lines.map((line) => JSON.parse(line).diagnostic).filter((each) => each?.severity === 'error');
    });

    test('accepts and refuses what the provider does', () => {
      const refused = errors.map((error) => Number(/case_(\d+)/.exec(JSON.stringify(error))?.[1]));
      const verdicts = CASES.map(({ inputs }, index) => ({ inputs, accepted: !refused.includes(index) }));
      expect(verdicts).toEqual(CASES);
    });

    test('refuses with messages of its own, which name every host field and never repeat a key', () => {
      const summaries = new Set(errors.map(({ summary }) => summary));
      expect(summaries).toEqual(new Set(['Invalid value for variable', 'Resource precondition failed']));
      expect(JSON.stringify(errors)).not.toContain('c2VjcmV0');
      const fields = Object.keys(FIELDS.host).filter((name) => !(name in NAMES));
      expect(errors.map(({ detail }) => detail)).toContainEqual(
        expect.stringContaining(
          `/api: hosts["web"]: ["ipp"]: not a field; the fields are ${fields.sort().join(', ')}.`,
        ),
      );
    });
  });
});
