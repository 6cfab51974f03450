// The native routes through `kabang/client`, on what real Terraform wrote. The cases share a server, and run in order.
import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { beforeAll, expect, test } from 'vitest';
import { createClient, type Client, type StateQuery, type Version } from '../../core/client/index.js';
import * as schemas from '../../terraboard-api/history/schemas.js';
import type { StoreLocation } from '../../terraboard-api/store/database.js';
import { LONG_NUMBER, serveStory, TIMES, type StoryServer } from '../support/history.js';
import { describeWith } from '../support/programs.js';
import { application, host, stateText } from '../support/states.js';
import { describeStores } from '../support/stores.js';

const ID = 'lab/prod/web.tfstate';
const ODD = 'Été & 100%/a+b?.tfstate';

function suite(newLocation: () => Promise<StoreLocation>) {
  let server: StoryServer;
  let client: Client;
  let [first, second]: Version[] = [];
  const ids = async (query: StateQuery) => (await client.states(query)).states.map(({ id }) => id);

  beforeAll(async () => {
    server = await serveStory(await newLocation());
    client = createClient({ url: server.url });
    await server.put(ODD, stateText([application(), host('web01', { ip: '10.0.0.1', labels: { tier: 'web' } })]));
    await server.put('broken.tfstate', server.first.slice(0, 500));
    await server.put('prod/.web.tfstate.lock.info', '{"ID":"9f0c","Who":"mina@laptop"}');
    ({ to: second, from: first } = (await client.diff(ID)) as { to: Version; from: Version });
  });

  test('a state and its versions', async () => {
    const { serial } = JSON.parse(server.second);
    const times = [TIMES.first, TIMES.second].map((time) => new Date(time).toISOString());
    expect(second).toEqual({
      id: expect.any(Number),
      name: expect.stringMatching(/^[\da-f]{32}$/),
      current: true,
      lineage: server.lineage,
      serial,
      terraform_version: server.release,
      resource_count: 5,
      modified_at: times[1],
      published_at: expect.any(String),
    });
    expect(await client.versions(ID, { limit: 1, offset: 1 })).toEqual({
      total: 2,
      versions: [{ ...first, settled: true, who: null }],
    });
    expect(await client.state(ID)).toEqual({
      id: ID,
      source: 'lab',
      path: 'prod/web.tfstate',
      workspace: 'default',
      lineage: server.lineage,
      serial,
      environment: null,
      status: 'loaded',
      reason: null,
      since: null,
      lock: { id: '9f0c', who: 'mina@laptop' },
      held: 0,
      version: second,
      version_count: 2,
      activity: times.map((modified_at, at) => ({ modified_at, resource_count: 4 + at })),
    });
    expect((await client.state(`lab/${ODD}`)).path).toBe(ODD);
    expect(await client.state('lab/broken.tfstate')).toMatchObject({ status: 'failed', version: null, activity: [] });
  });

  test('states are filtered, ordered and paged', async () => {
    const [broken, odd] = ['lab/broken.tfstate', `lab/${ODD}`];
    expect(await ids({})).toEqual([broken, ID, odd]);
    expect(await ids({ order: 'modified' })).toEqual([odd, ID, broken]);
    expect(await client.states({ limit: 1, offset: 1 })).toMatchObject({ total: 3, states: [{ id: ID }] });
    expect(await ids({ q: 'éTÉ'.normalize('NFD') })).toEqual([odd]);
    expect(await ids({ q: server.lineage.slice(0, 13) })).toEqual([ID]);
    expect(await ids({ locked: true })).toEqual([ID]);
    expect(await ids({ locked: false, status: ['loaded', 'gone'] })).toEqual([odd]);
    expect(await ids({ lineage: server.lineage, terraform_version: [server.release, '0.1'] })).toEqual([ID]);
    expect(await ids({ terraform_version: '1' })).toEqual([]);
    expect(await ids({ source: 'other' })).toEqual([]);
  });

  test("one version's modules, outputs and resources", async () => {
    expect(await client.stateContents(ID, { version: first!.id })).toEqual({
      version: first,
      modules: [
        { module: '', resource_count: 3 },
        { module: 'module.db', resource_count: 1 },
      ],
      types: [{ type: 'terraform_data', resource_count: 4 }],
      outputs: [
        { name: 'phrase', module: '', sensitive: true, value: '(sensitive)' },
        { name: 'ports', module: '', sensitive: false, value: [22, 8080] },
        { name: 'url', module: '', sensitive: false, value: 'https://web.example' },
      ],
    });
    const disk = { address: 'module.db.terraform_data.disk[1]', index: 1 };
    expect(await client.stateResources(ID, { q: 'DISK', offset: 1 })).toMatchObject({ total: 2, resources: [disk] });
    expect((await client.stateResources(ID, { module: '', type: 'terraform_data' })).total).toBe(3);
    expect((await client.stateResources(ID, { mode: 'data' })).total).toBe(0);
    const { resources } = await client.stateResources(ID, { address: 'terraform_data.web' });
    expect(resources).toMatchObject([{ attributes: { input: { value: { long: LONG_NUMBER, port: 9090 } } } }]);
  });

  test('a diff runs forwards, down to nested values', async () => {
    const diff = await client.diff(ID);
    expect(diff).toMatchObject({ from: first, to: second, counts: { added: 1, removed: 0, changed: 1 }, total: 2 });
    expect(diff.resources[0]).toMatchObject({ address: 'module.db.terraform_data.disk[1]', action: 'added' });
    expect(diff.resources[0]!.changes).toContainEqual({ path: ['input'], after: null });
    expect(diff.resources[1]!.changes).toEqual(
      ['input', 'output'].map((name) => ({ path: [name, 'value', 'port'], before: 8080, after: 9090 })),
    );
    const changes = [{ path: [1], before: 8080, after: 9090 }];
    expect(diff.outputs).toEqual([{ name: 'ports', module: '', sensitive: false, action: 'changed', changes }]);

    const back = await client.diff(ID, { from: second!.id, to: first!.id, limit: 1 });
    expect(back).toMatchObject({ total: 2, resources: [{ action: 'removed' }] });
    const start = await client.diff(ID, { to: first!.id });
    expect(start).toMatchObject({ from: null, counts: { added: 4 }, outputs: Array(3).fill({ action: 'added' }) });
    expect(await client.diff(ID, { from: second!.id })).toMatchObject({ total: 0, outputs: [] });
  });

  test("the pages' search marks the match, newest version first", async () => {
    const { hits } = await server.get('/api/ui/search?name=web&key=input&value=a%26b+&history=true');
    const excerpts = [{ path: ['value', 'query'], before: '"', match: 'a&b', after: '<c>"' }];
    const hit = (current: boolean) => ({ state: ID, address: 'terraform_data.web', version: { current }, excerpts });
    expect(hits).toMatchObject([hit(true), hit(false)]);
  });

  test('recent changes', async () => {
    expect((await server.get('/api/ui/changes')).changes).toMatchObject([
      { state: `lab/${ODD}` },
      { state: ID, version: second, previous: first!.id, counts: { added: 1, removed: 0, changed: 1 } },
      { state: ID, version: first, previous: null, counts: null },
    ]);
  });

  test('each answer is what the OpenAPI document says, no more and no less', async () => {
    const answers = [
      [schemas.stateList, await client.states()],
      [schemas.versionList, await client.versions(ID)],
      [schemas.timeline, await client.timeline(ID)],
      [schemas.versionContents, await client.stateContents(ID)],
      [schemas.versionResources, await client.stateResources(ID)],
      [schemas.diff, await client.diff(ID)],
    ] as const;
    for (const [schema, answer] of answers) expect(schema.parse(answer)).toEqual(answer);
    const { paths } = await server.get('/api/openapi.json');
    const parameters = paths['/api/state/diff'].get.parameters.map(({ name, required }: any) => [name, required]);
    expect(Object.fromEntries(parameters)).toEqual({
      id: true,
      from: false,
      to: false,
      span: false,
      limit: false,
      offset: false,
    });
    expect(paths['/api/plans'].post.requestBody.content['application/json'].schema.required).toEqual(['plan_json']);
  });

  test('refusals have a real status and name the cause', async () => {
    const refused = (status: number, cause: string) => ({ status, details: expect.stringContaining(cause) });
    await expect(client.state('lab/none')).rejects.toMatchObject(refused(404, 'lab/none'));
    await expect(client.versions('\0')).rejects.toMatchObject(refused(404, '/api/states'));
    await expect(client.diff('lab/broken.tfstate')).rejects.toMatchObject(refused(404, 'cut off'));
    await expect(client.diff(`lab/${ODD}`, { from: first!.id })).rejects.toMatchObject(refused(404, 'no version'));
    await expect(client.states({ limit: 10_001 })).rejects.toMatchObject(refused(400, 'limit'));
    expect(await server.refusal('/api/states?lock=true')).toMatchObject(refused(400, '"lock"'));
    expect(await server.refusal('/api/state')).toMatchObject(refused(400, '"id"'));
  });

  test('the client reaches the fleet, the status and the plans', async () => {
    expect((await client.status()).sources).toMatchObject([{ name: 'lab' }]);
    expect((await client.sync({ source: 'lab' })).sources).toEqual([{ name: 'lab', done: true, error: null }]);
    expect((await client.findings({ severity: 'error' })).findings).toMatchObject([{ code: 'state-unreadable' }]);
    expect((await client.applications()).applications).toMatchObject([{ id: 'shop/web/api' }]);
    expect((await client.hosts({ 'labels.tier': ['web', 'db'] })).hosts).toMatchObject([{ hostname: 'web01' }]);
    expect((await client.host('10.0.0.1')).hostname).toBe('web01');
    expect((await client.resources({ state: ID })).states[0]!.resources).toHaveLength(5);
    const { id } = await client.submitPlan({ lineage: server.lineage, plan_json: server.plan });
    expect(await (await fetch(`${server.url}/api/plans?planid=${id}`)).text()).toContain(`"long":${LONG_NUMBER}`);
  });

  test('a state that goes is told to followers, leaves the current views and keeps its history', async () => {
    const stop = new AbortController();
    const following = client.followResources({ state: ID }, { signal: stop.signal })[Symbol.asyncIterator]();
    expect((await following.next()).value).toMatchObject({ full: true, states: [{ id: ID }] });
    rmSync(join(server.folder, 'prod'), { recursive: true });
    await expect.poll(() => server.sync().then(() => ids({ status: 'gone', lineage: server.lineage }))).toEqual([ID]);
    expect((await following.next()).value).toMatchObject({ full: false, states: [], removed: [ID] });
    stop.abort();
    expect((await following.next()).done).toBe(true);

    expect(await ids({})).not.toContain(ID);
    expect(await client.state(ID)).toMatchObject({ status: 'gone', version: null, lock: null, version_count: 2 });
    expect(await client.diff(ID)).toMatchObject({ to: { id: second!.id, current: false }, total: 2 });
    expect((await server.get('/api/search/attribute?type=terraform_data')).total).toBe(0);
    expect((await server.get('/api/lineages/stats')).total).toBe(1);
    expect(await server.refusal(`/api/lineages/${server.lineage}`)).toMatchObject({ status: 404 });
    expect((await server.get(`/api/lineages/${server.lineage}?versionid=${first!.name}`)).serial).toBe(first!.serial);
  });

  test('it stops cleanly with its threads running', async () => {
    expect(await server.stop()).toBe(0);
  });
}

describeWith(['terraform'], 'history by state id', () => describeStores('served', suite));
