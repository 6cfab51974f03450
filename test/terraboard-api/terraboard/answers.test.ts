// What needs a backend with version ids, or more states than Terraform could write in time.
import fc from 'fast-check';
import { afterEach, expect, test } from 'vitest';
import { like } from '../../../terraboard-api/history/like.js';
import { sortedJson } from '../../../terraboard-api/history/sorted-json.js';
import { sourceSettings, terraboardNamesOf } from '../../../terraboard-api/sources/registry.js';
import { openDatabase, type StoreLocation } from '../../../terraboard-api/store/database.js';
import { terraboardAnswers } from '../../../terraboard-api/terraboard/answers.js';
import { pathsIn } from '../../../terraboard-api/terraboard/paths.js';
import { stateText, type Instance } from '../../support/states.js';
import { describeStores } from '../../support/stores.js';
import { Backend, openSync } from '../../support/sync.js';

/** Counts are remembered across stores, so a search that must be new needs a pattern of its own. */
let searches = 0;
const closers: (() => Promise<void>)[] = [];
afterEach(() => Promise.all(closers.splice(0).map((close) => close())));

async function open(location: StoreLocation, place: object = { type: 's3', bucket: 'states' }) {
  const names = terraboardNamesOf([sourceSettings.parse({ name: 'lab', ...place })]);
  const backend = new Backend();
  const sync = await openSync(backend, { location });
  const database = await openDatabase(location, 'read');
  closers.push(() => database.close(), sync.close);
  const answers = terraboardAnswers({ db: database.db, pathOf: pathsIn(names) });

  async function put(path: string, instances: Instance[], top = {}, time?: string) {
    backend.write(path, stateText(instances, top), time ? new Date(time) : undefined);
    await sync.cycle();
  }
  async function ask(name: keyof typeof answers, query = {}, abandoned = new Int32Array(1)) {
    return JSON.parse(await answers[name](query, { lineage: 'lineage-1', abandoned }));
  }
  return { backend, sync, put, ask };
}

const web = (attributes: Instance['attributes'], more = {}) => ({
  type: 'demo_host',
  name: 'web',
  attributes,
  ...more,
});

describeStores("Terraboard's answers", (newLocation) => {
  test('a comparison, to the byte', async () => {
    const { put, ask } = await open(await newLocation());
    const [path, terraform_version] = ['eu/shop.tfstate', '1.8.2'];
    const disk = { module: 'module.db', type: 'demo_disk', name: 'logs', attributes: { tags: { env: 'qa' } } };
    await put(path, [web({ id: 'w7', port: 80 })], { serial: 3, terraform_version }, '2025-05-01T08:00:00Z');
    await put(path, [web({ id: 'w7', port: 81 }), disk], { serial: 4, terraform_version }, '2025-05-02T09:30:00Z');
    expect(await ask('compare', { from: 'v1', to: 'v2' })).toEqual({
      stats: {
        from: { path, version_id: 'v1', resource_count: 1, terraform_version, serial: 3 },
        to: { path, version_id: 'v2', resource_count: 2, terraform_version, serial: 4 },
      },
      differences: {
        only_in_old: {},
        only_in_new: { 'module.db.demo_disk.logs': 'resource "demo_disk" "logs" {\n  tags = "{"env":"qa"}"\n}\n' },
        in_both: ['.demo_host.web'],
        resource_diff: {
          '.demo_host.web': {
            only_in_old: {},
            only_in_new: {},
            unified_diff:
              `--- ${path} (2025-05-02 09:30:00 +0000 UTC)\n+++ ${path} (2025-05-01 08:00:00 +0000 UTC)\n` +
              '@@ -1,5 +1,5 @@\n resource "demo_host" "web" {\n   id = ""w7""\n-  port = "81"\n+  port = "80"\n }\n \n',
          },
        },
      },
    });
  });

  test('inner maps run backwards, and a data source is never compared with the resource of its name', async () => {
    const { put, ask } = await open(await newLocation());
    await put('a', [web({ old: 1 }), web({ id: 'read' }, { mode: 'data' })]);
    await put('a', [web(JSON.parse('{"__proto__":2}'))]);
    const { differences } = await ask('compare', { from: 'v1', to: 'v2' });
    expect(Object.keys(differences.only_in_old)).toEqual(['.data.demo_host.web']);
    const { only_in_old, only_in_new } = differences.resource_diff['.demo_host.web'];
    expect(JSON.stringify([only_in_old, only_in_new])).toBe('[{"__proto__":"2"},{"old":"1"}]');
  });

  test("each of a backend's ids for one content finds it", async () => {
    const { put, ask } = await open(await newLocation());
    for (const port of [1, 2, 1]) await put('a', [web({ port })]);
    expect((await ask('activity')).map((row: any) => row.version_id)).toEqual(['v2', 'v3']);
    expect((await ask('snapshot', { versionid: 'v1' })).version.version_id).toBe('v1');
    expect((await ask('search', { versionid: 'v1' })).results).toMatchObject([{ attribute_value: '1' }]);
    expect((await ask('compare', { from: 'v1', to: 'v3' })).differences.resource_diff).toEqual({});
  });

  test('a copied state is counted in each place, and a recreated one replaces what was there', async () => {
    const { put, ask } = await open(await newLocation());
    await put('a', [web({ port: 1 })], { serial: 9 }, '2025-01-01');
    await put('copy', [web({ port: 1 })], { serial: 9 }, '2025-01-02');
    expect(await ask('stats')).toMatchObject({ states: [{ path: 'copy' }, { path: 'a' }], total: 2 });
    expect((await ask('search')).total).toBe(2);
    await put('copy', [web({ port: 2 })], { lineage: 'new' });
    expect((await ask('snapshot')).path).toBe('a');
    expect((await ask('search')).results).toMatchObject([{ serial: 9 }, { serial: 1, lineage_value: 'new' }]);
  });

  test('pages of 20, and Terraform versions by number', async () => {
    const { backend, sync, ask } = await open(await newLocation());
    const releases = ['1.6.0-beta1', '1.10.0', '1.6.0', '1.6.0-rc1', ...Array(17).fill('1.9.5')];
    releases.forEach((terraform_version, at) => backend.write(`s${at}`, stateText([], { terraform_version })));
    await sync.cycle();
    expect((await ask('stats', { page: 1 })).states).toHaveLength(20);
    expect(await ask('stats', { page: 2 })).toMatchObject({ page: 2, states: [{}], total: 21 });
    const names = (await ask('terraformCounts', { orderBy: 'version' })).map((row: any) => row.name);
    expect(names).toEqual(['1.10.0', '1.9.5', '1.6.0', '1.6.0-rc1', '1.6.0-beta1']);
    expect((await ask('terraformCounts'))[0]).toEqual({ count: '17', name: '1.9.5' });
  });

  test.each([
    [{ type: 'gcs', bucket: 'states' }, 'prod/default.tfstate', 'states/prod/default.tfstate'],
    [{ type: 'gitlab', token: 't' }, 'ops/web/eu%2Fprod', '[ops/web] eu/prod'],
    [{ type: 's3', bucket: 'states' }, 'prod/web.tfstate', 'prod/web.tfstate'],
  ] as const)('paths of %o are written as Terraboard writes them', async (place, path, shown) => {
    const { put, ask } = await open(await newLocation(), place);
    await put(path, [web({ id: 1 })]);
    expect([(await ask('stats')).states[0].path, (await ask('search')).results[0].path]).toEqual([shown, shown]);
  });

  test('a search gives, page by page, what testing every attribute gives', async () => {
    const { put, ask } = await open(await newLocation());
    const values = [1, 'a,b', 'a_b', 'x"{y}', { b: 1, a: [2, { d: '&', c: null }] }, { 10: 1, 9: 2 }];
    const rows: { type: string; name: string; key: string; value: unknown; path: string; serial: number }[] = [];
    for (const [path, serial] of ['a', 'b'].flatMap((each) => [[each, 1] as const, [each, 2] as const])) {
      const instances = ['disk', 'host'].flatMap((type) =>
        ['n1', 'n2', 'other'].map((name, at) => {
          const keys = ['id', 'ip', 'tags'].slice(0, type === 'disk' ? 3 : at + 1);
          const attributes = Object.fromEntries(keys.map((key, n) => [key, values[(n * 2 + at * serial) % 6]]));
          for (const key of keys) rows.push({ type, name, key, value: attributes[key], path, serial });
          return { type, name, attributes };
        }),
      );
      await put(path, instances.toReversed(), { serial });
    }

    const some = (...patterns: string[]) => fc.option(fc.constantFrom(...patterns), { nil: undefined, freq: 2 });
    const queries = fc.record({
      type: some('disk', 's', 'none'),
      name: some('n_', '1', 'other'),
      key: some('i', 'ip', 't%s'),
      value: some('1', 'a_b', 'a\\_b', '{"a":[2,{"c":null,"d":"&"}],"b"', '"10":1,"9"', '\\\\"{y', '"b":1,"a"', 'tags'),
      versionid: some('*'),
    });
    await fc.assert(
      fc.asyncProperty(queries, async (query) => {
        const expected = rows
          .filter((row) => query.versionid || row.serial === 2)
          .filter((row) => (['type', 'name', 'key'] as const).every((field) => like(query[field]).test(row[field])))
          .filter((row) => like(query.value).test(sortedJson(row.value)))
          .map(({ path, serial, type, name, key }) => [path, serial, type, name, key]);
        const found = [];
        for (let page = 1; found.length === (page - 1) * 20; page++) {
          const { results, total } = await ask('search', { ...query, page });
          expect(total).toBe(expected.length);
          for (const row of results)
            found.push([row.path, row.serial, row.resource_type, row.resource_name, row.attribute_key]);
        }
        expect(found).toEqual(expected);
      }),
      { numRuns: 80 },
    );
  });

  test('a search whose caller has left stops, and spoils no later one', async () => {
    const { put, ask } = await open(await newLocation());
    await put('a', [web({ note: 'unfinished' })]);
    const query = { value: `unfinished${'%'.repeat(++searches)}` };
    await expect(ask('search', query, Int32Array.of(1))).rejects.toThrow('The caller has left');
    expect((await ask('search', query)).total).toBe(1);
  });
});
