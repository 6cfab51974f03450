// Terraboard's routes on what real Terraform wrote. The cases of a suite share one server, and run in order.
import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { beforeAll, expect, test } from 'vitest';
import manifest from '../../package.json' with { type: 'json' };
import type { StoreLocation } from '../../terraboard-api/store/database.js';
import { LONG_NUMBER, SECRET, serveStory, TIMES, type StoryServer } from '../support/history.js';
import { send } from '../support/http.js';
import { describeWith } from '../support/programs.js';
import { storedText } from '../support/stored-text.js';
import { describeStores } from '../support/stores.js';

const SETTINGS = 'limits: { max-plan-mib: 2 }\nauth: { logout-url: /bye, trusted-proxies: [127.0.0.1] }';
const PATH = 'prod/web.tfstate';
const TIME = expect.stringMatching(/^\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d(\.\d*[1-9])?Z$/);
const ROW = { ID: expect.any(Number), CreatedAt: TIME, UpdatedAt: TIME, DeletedAt: null };
const BLANK = { ID: 0, CreatedAt: '0001-01-01T00:00:00Z', UpdatedAt: '0001-01-01T00:00:00Z', DeletedAt: null };
const INPUT_TYPE = '["object",{"long":"number","port":"number","query":"string"}]';
const input = (port: number) =>
  `{"type":${INPUT_TYPE},"value":{"long":${LONG_NUMBER},"port":${port},"query":"a\\u0026b\\u003cc\\u003e"}}`;

function suite(newLocation: () => Promise<StoreLocation>) {
  let location: StoreLocation;
  let server: StoryServer;
  let [base, older, newer] = ['', '', ''];
  const search = (query: string) => server.get(`/api/search/attribute?${query}`);
  const post = (body: string, headers = {}) => fetch(`${server.url}/api/plans`, { method: 'POST', body, headers });
  const stat = (text: string, version_id: string, last_modified: string, resource_count: number) => {
    const { lineage, terraform_version, serial } = JSON.parse(text);
    return { path: PATH, lineage_value: lineage, terraform_version, serial, version_id, last_modified, resource_count };
  };

  beforeAll(async () => {
    server = await serveStory((location = await newLocation()), SETTINGS);
    base = `/api/lineages/${server.lineage}`;
    [older, newer] = (await server.get(`${base}/activity`)).map((row: any) => row.version_id);
  });

  test('version and user', async () => {
    expect(await server.get('/api/version')).toEqual({ copyright: expect.any(String), version: manifest.version });
    const user = { 'x-forwarded-user': 'mina' };
    const headers = { ...user, 'x-forwarded-email': 'mina@example.com' };
    expect(await server.get('/api/user', { headers })).toEqual({ name: 'mina', avatar_url: '', logout_url: '/bye' });
    expect(await server.get('/api/user', { headers: user })).toMatchObject({ name: '' });
  });

  test('lineages, stats and activity', async () => {
    const lineage = { ...ROW, lineage: server.lineage, states: null, plans: null };
    expect(await server.get('/api/lineages?limit=many&unknown=1')).toEqual([lineage]);
    const [first, second] = [stat(server.first, older, TIMES.first, 4), stat(server.second, newer, TIMES.second, 5)];
    expect(await server.get(`${base}/activity`)).toEqual([first, second]);
    expect(await server.get('/api/lineages/unknown%00/activity')).toEqual([]);
    expect(await server.get('/api/lineages/stats?page=')).toEqual({ page: -1, states: [second], total: 1 });
    expect(await server.get('/api/lineages/stats?page=1&page=x')).toEqual({ page: 1, states: [second], total: 1 });
    expect(await server.get('/api/lineages/stats?page=2')).toEqual({ page: 2, states: [], total: 1 });
    for (const page of ['0', '-1', 'x']) {
      expect(await server.refusal(`/api/lineages/stats?page=${page}`)).toMatchObject({ status: 400 });
    }
  });

  test('a state, with its values as JSON text', async () => {
    const response = await fetch(server.url + base);
    expect(response.headers.get('content-type')).toMatch(/^application\/json/);
    const { modules, ...head }: any = await response.json();
    const { serial } = JSON.parse(server.second);
    const version = { version_id: newer, last_modified: TIMES.second };
    expect(head).toEqual({ path: PATH, version, terraform_version: server.release, serial });
    const names = (module: any) => module.resources.map(({ name, index }: any) => name + index);
    expect(modules.map((module: any) => [module.path, names(module)])).toEqual([
      ['', ['site["blue"]', 'vault', 'web']],
      ['module.db', ['disk[0]', 'disk[1]']],
    ]);
    expect(modules[0].resources[2]).toEqual({
      type: 'terraform_data',
      name: 'web',
      index: '',
      attributes: [
        { key: 'id', value: expect.stringMatching(/^"[\da-f-]{36}"$/) },
        { key: 'input', value: input(9090) },
        { key: 'output', value: input(9090) },
        { key: 'triggers_replace', value: 'null' },
      ],
    });
    expect(modules.map((module: any) => module.outputs)).toEqual([
      [
        { sensitive: true, name: 'phrase', value: '"(sensitive)"' },
        { sensitive: false, name: 'ports', value: '[22,9090]' },
        { sensitive: false, name: 'url', value: '"https://web.example"' },
      ],
      [],
    ]);
    expect((await server.get(`${base}?versionid=${older}`)).version.last_modified).toBe(TIMES.first);
    expect(await server.refusal(`${base}?versionid=none`)).toMatchObject({ status: 404 });
    const unknown = { status: 404, error: 'Failed to retrieve default version' };
    expect(await server.refusal('/api/lineages/unknown')).toMatchObject(unknown);
  });

  test('compare', async () => {
    const { stats, differences } = await server.get(`${base}/compare?from=${older}&to=${newer}`);
    expect(stats).toMatchObject({ from: { version_id: older, resource_count: 4 }, to: { resource_count: 5 } });
    expect(differences.only_in_old).toEqual({});
    expect(Object.keys(differences.only_in_new)).toEqual(['module.db.terraform_data.disk[1]']);
    expect(differences.in_both).toContain('.terraform_data.site["blue"]');
    expect(Object.keys(differences.resource_diff)).toEqual(['.terraform_data.web']);
    expect(differences.resource_diff['.terraform_data.web'].unified_diff.split('\n')).toEqual([
      `--- ${PATH} (2025-03-02 10:00:00.12 +0000 UTC)`,
      `+++ ${PATH} (2025-03-01 09:00:00 +0000 UTC)`,
      '@@ -1,7 +1,7 @@',
      ' resource "terraform_data" "web" {',
      expect.stringMatching(/^ {3}id = ""[\da-f-]{36}""$/),
      `-  input = "${input(9090)}"`,
      `-  output = "${input(9090)}"`,
      `+  input = "${input(8080)}"`,
      `+  output = "${input(8080)}"`,
      '   triggers_replace = "null"',
      ' }',
      ' ',
      '',
    ]);
    const error = 'Failed to compare state versions';
    expect(await server.refusal(`${base}/compare`)).toEqual({ status: 400, error, details: 'from version is unknown' });
    const unknown = { status: 404, error, details: 'to version is unknown' };
    expect(await server.refusal(`${base}/compare?from=${older}&to=none`)).toEqual(unknown);
  });

  test('search', async () => {
    const row = {
      path: PATH,
      version_id: newer,
      tf_version: server.release,
      serial: JSON.parse(server.second).serial,
      lineage_value: server.lineage,
      module_path: '',
      resource_type: 'terraform_data',
      resource_name: 'web',
      resource_index: '',
      attribute_key: 'input',
      attribute_value: input(9090),
    };
    expect(await search('key=inp&value=a%26b<c')).toEqual({ page: 1, results: [row], total: 1 });
    // Ids are random, and can hold any four digits, so `key` keeps them out.
    const totals = {
      '': 20,
      'versionid=*': 36,
      [`versionid=${older}`]: 16,
      'versionid=1': 0,
      'key=put&value=8080': 0,
      'key=put&value=80_0&versionid=*': 2,
      [`value=${LONG_NUMBER}`]: 2,
      'type=terra%25data&name=dis': 8,
      'type=Terraform': 0,
      'name=%00': 0,
      [`tf_version=${server.release}&lineage_value=${server.lineage.slice(3, 12)}`]: 20,
      'tf_version=0.11': 0,
      'lineage_value=other': 0,
    };
    for (const [query, total] of Object.entries(totals)) expect((await search(query)).total, query).toBe(total);
    expect((await search('versionid=*&page=2')).results).toHaveLength(16);
    expect(await server.refusal('/api/search/attribute?page=0')).toMatchObject({ status: 400 });
    expect(await server.refusal(`/api/search/attribute?value=${'x'.repeat(2049)}`)).toMatchObject({ status: 400 });
  });

  test('value lists and counts', async () => {
    expect(await server.get('/api/resource/types')).toEqual(['terraform_data']);
    expect(await server.get('/api/resource/names')).toEqual(['disk', 'site', 'vault', 'web']);
    expect(await server.get('/api/tf_versions')).toEqual([server.release]);
    const keys = ['id', 'input', 'output', 'triggers_replace'];
    expect(await server.get('/api/attribute/keys')).toEqual(keys);
    expect(await server.get('/api/attribute/keys?resource_type=terraform_data')).toEqual(keys);
    expect(await server.get('/api/attribute/keys?resource_type=terraform')).toEqual([]);
    expect(await server.get('/api/resource/types/count')).toEqual([{ count: '5', name: 'terraform_data' }]);
    expect(await server.get('/api/lineages/tfversion/count')).toEqual([{ count: '1', name: server.release }]);
  });

  test('locks', async () => {
    expect(await server.get('/api/locks')).toEqual({});
    const lock = { ID: '9f0c', Operation: 'OperationTypeApply', Info: '', Who: 'mina@laptop', Version: '1.9.5' };
    const whole = { ...lock, Created: '2025-03-02T10:05:00.123456789Z', Path: 'web.tfstate' };
    await server.put('prod/.web.tfstate.lock.info', JSON.stringify(whole));
    expect(await server.get('/api/locks')).toEqual({ [PATH]: whole });
    rmSync(join(server.folder, 'prod/.web.tfstate.lock.info'));
  });

  test('a plan, submitted and read back', async () => {
    const details = { terraform_version: '1.9.5', git_commit: 'ab12cd3', source: 'push', exit_code: 2 };
    const urls = { git_remote: `https://${SECRET}@git.example/web.git`, ci_url: `https://ci:${SECRET}@ci.example/42` };
    const head = JSON.stringify({ lineage: server.lineage, ...details, ...urls }).slice(0, -1);
    const response = await post(`${head},"plan_json":${server.plan}}`, { 'content-type': 'application/json' });
    expect([response.status, await response.text()]).toEqual([200, '']);

    const text = await (await fetch(server.url + response.headers.get('location'))).text();
    expect(text).toContain(`"long":${LONG_NUMBER}`);
    const { parsed_plan: parsed, plan_json: json, ...record } = JSON.parse(text);
    expect(record).toEqual({
      ...ROW,
      lineage_data: { ...ROW, lineage: server.lineage, states: null, plans: null },
      ...details,
      git_remote: 'https://(sensitive)@git.example/web.git',
      ci_url: 'https://ci:(sensitive)@ci.example/42',
    });
    expect(json.planned_values.outputs.ports.value).toEqual([22, 9090]);
    expect(parsed).toMatchObject({ ...ROW, format_version: json.format_version, terraform_version: server.release });
    expect(parsed.variables).toContainEqual({ ...ROW, key: 'phrase', value: '"(sensitive)"' });
    expect(parsed.planned_values.outputs).toContainEqual({
      ...ROW,
      name: 'ports',
      sensitive: false,
      value: '[22,9090]',
    });
    expect(parsed.prior_state.values.outputs.at(-1).value).toBe('https://web.example');
    expect(parsed.planned_values.root_module.child_modules[0].resources[0]).toMatchObject({ index: '0', name: 'disk' });
    expect(parsed.output_changes).toMatchObject([{}, { name: 'ports', change: { before: '[22,8080]' } }, {}]);
    expect(parsed.resource_changes.at(-1)).toEqual({
      ...ROW,
      address: 'module.db.terraform_data.disk[1]',
      module_address: 'module.db',
      mode: 'managed',
      type: 'terraform_data',
      name: 'disk',
      index: '1',
      provider_name: 'terraform.io/builtin/terraform',
      change: {
        ...ROW,
        actions: '["create"]',
        before: 'null',
        after: '{"input":null,"output":null,"triggers_replace":null}',
        after_unknown: '{"id":true}',
        before_sensitive: 'false',
        after_sensitive: '{}',
      },
    });

    const values = { ...BLANK, root_module: BLANK };
    const skeleton = { ...BLANK, planned_values: values, prior_state: { ...BLANK, values } };
    const summary = { ...record, parsed_plan: skeleton, plan_json: null };
    expect(await server.get('/api/plans/summary')).toEqual({ page: 0, plans: [summary], total: 1 });
    expect(await server.get('/api/plans?page=1')).toEqual({ page: 1, plans: [JSON.parse(text)], total: 1 });
    expect(await server.refusal('/api/plans?planid=99')).toMatchObject({ status: 404 });
  });

  test('plans of any content type, in pages, and refusals that leave nothing behind', async () => {
    for (const type of ['application/x-www-form-urlencoded', 'text/plain', 'application/json; charset=latin1']) {
      const body = JSON.stringify({ lineage: 'planned', source: type, plan_json: { resource_changes: [1, {}] } });
      expect((await post(body, { 'content-type': type })).status).toBe(200);
    }
    const savedByPowerShell = Buffer.from('\uFEFF{"plan_json":{"planned_values":{}}}\r\n', 'utf16le');
    const untyped = await fetch(`${server.url}/api/plans`, { method: 'POST', body: savedByPowerShell });
    expect(untyped.status).toBe(200);
    const bad = {
      '{"lineage":"refused"}': 'plan_json',
      '{"lineage":"refused","plan_json":"{}"}': 'plan_json',
      '{"lineage":"refused","plan_json":{},"exit_code":"2"}': 'exit_code',
      '{"lineage":"refused","plan_json":{}}': 'plan_json is not a plan',
      '{"lineage":"refused","plan_json":{"format_version":"1.0"}}': 'plan_json is not a plan',
      '{"lineage":"refused","plan_json":{"format_version":"1.0","values":{}}}': 'plan_json is a state',
      '{"lineage":"refused","plan_json":{"version":4,"resources":[]}}': 'plan_json is a state',
      [`{"lineage":"refused","plan_json":{"a":"${SECRET}`]: 'cut off',
      ['['.repeat(100_000)]: 'nested',
    };
    for (const [body, cause] of Object.entries(bad)) {
      const refused = { status: 400, error: 'Failed to insert plan to db', details: expect.stringContaining(cause) };
      expect(await server.refusal('/api/plans', { method: 'POST', body })).toEqual(refused);
    }
    expect((await post(`{"plan_json":{"planned_values":{}}}${' '.repeat(2 ** 20)}`)).status).toBe(200);
    const tooLarge = await send(`${server.url}/api/plans`, { method: 'POST', headers: { 'content-length': 2 ** 22 } });
    expect([tooLarge.status, tooLarge.body]).toEqual([413, expect.stringContaining('2 MiB')]);
    expect(await server.refusal('/api/plans', { method: 'PUT' })).toMatchObject({ status: 405 });

    expect((await server.get('/api/lineages')).map((row: any) => row.lineage)).toEqual(['planned', server.lineage]);
    expect(await server.get('/api/lineages?limit=1')).toHaveLength(1);
    const { plans, ...page } = await server.get('/api/plans?lineage=planned&limit=2&page=2');
    expect([page, plans]).toMatchObject([{ page: 2, total: 3 }, [{ source: 'application/x-www-form-urlencoded' }]]);
    expect(await server.get('/api/plans/summary?limit=1&page=x')).toMatchObject({ page: 0, plans: [{}], total: 6 });
    expect((await server.get('/api/plans?limit=99999999999999&page=99999999999999')).plans).toEqual([]);
  });

  test('a secret is in no answer, log line or stored data, and a search does not find it', async () => {
    expect([server.first, server.second, server.plan]).toEqual(Array(3).fill(expect.stringContaining(SECRET)));
    expect((await search(`versionid=*&value=${SECRET}`)).total).toBe(0);
    const state = `?id=lab/${PATH}`;
    const answers = [
      base,
      `${base}?versionid=${older}`,
      `${base}/compare?from=${older}&to=${newer}`,
      '/api/plans',
      '/api/search/attribute?versionid=*',
      '/api/search/attribute?versionid=*&page=2',
      `/api/state/diff${state}`,
      `/api/state/contents${state}`,
      `/api/state/resources${state}`,
    ].map((path) => server.get(path));

    for (const text of [JSON.stringify(await Promise.all(answers)), await storedText(location)]) {
      expect(text).toContain('(sensitive)');
      expect(text).not.toContain(SECRET);
    }
    expect(server.output.stderr).toContain('/api/search/attribute');
    expect(server.output.stderr).not.toContain(SECRET);
  });

  test('a destroy shows, and a rollback to a lower serial is the latest on every route', async () => {
    await server.put(PATH, server.destroyed);
    expect((await server.get(`${base}/activity`)).map((row: any) => row.resource_count)).toEqual([4, 5, 0]);
    expect(await server.get('/api/lineages/stats')).toMatchObject({ states: [{ resource_count: 0 }], total: 1 });
    expect((await server.get(base)).modules).toEqual([{ path: '', resources: [], outputs: [] }]);
    expect(await server.get('/api/resource/types/count')).toEqual([]);

    await server.put(PATH, server.first);
    expect((await server.get('/api/lineages/stats')).states).toMatchObject([{ version_id: older }]);
    expect((await server.get(base)).version.version_id).toBe(older);
    expect((await search('key=put&value=8080')).total).toBe(2);
  });
}

describeWith(['terraform'], "Terraboard's API", () => describeStores('served', suite));
