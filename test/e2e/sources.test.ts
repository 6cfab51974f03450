// Remote sources through `kabang serve`, with MinIO as the backend.
import { join } from 'node:path';
import { beforeAll, expect, it } from 'vitest';
import { mapParallel } from '../../terraboard-api/sources/parallel.js';
import type { Settings } from '../support/backends/backend.js';
import { startStandIn } from '../support/backends/gateway.js';
import { startMinio } from '../support/backends/minio.js';
import { stateFixture, tempFolder } from '../support/files.js';
import { startKabang } from '../support/kabang.js';
import { freePort } from '../support/processes.js';
import { describeWith } from '../support/programs.js';
import { application, host, stateText } from '../support/states.js';

const PASSPHRASE = 'correct-horse-battery-staple';
/** In place of S3's 1,000. */
const PAGE = 50;

function fleet(...hostnames: string[]) {
  return stateText([application(), ...hostnames.map((hostname) => host(hostname))]);
}

/** After the first, a cycle runs only on request. */
async function serve(sources: Record<string, Settings>, { ready = true } = {}) {
  const listed = Object.entries(sources).map(([name, settings]) => ({ name, ...settings }));
  const file = join(tempFolder({ 'kabang.yaml': JSON.stringify({ interval: '1h', sources: listed }) }), 'kabang.yaml');
  const server = await startKabang(['serve', '--config', file], { ready, env: { KABANG_LOG_LEVEL: 'debug' } });
  const status = async (name: string) =>
    (await server.get('/api/status')).sources.find((source: any) => source.name === name);
  const targets = async (): Promise<string[]> =>
    (await server.get('/http-sd')).flatMap((group: any) => group.targets).sort();
  const sync = (name: string) =>
    fetch(`${server.url}/api/sync?source=${name}`, { method: 'POST' }).then((answer) => answer.json());
  return { ...server, status, targets, sync };
}

describeWith(['minio'], 'kabang serve with remote sources', () => {
  let minio: Awaited<ReturnType<typeof startMinio>>;
  beforeAll(async () => {
    minio = await startMinio();
  });

  it('makes at most 3 requests in an idle cycle over a full page of states, and downloads only what changes', async () => {
    const area = await minio.area(undefined, { versioned: false });
    await area.allowUnsigned();
    // The signature covers the page size, so it goes.
    area.gateway.before = (request) => {
      if (!request.url!.includes('list-type=2')) return;
      delete request.headers.authorization;
      request.url += `&max-keys=${PAGE}`;
    };
    const names = Array.from({ length: PAGE }, (_, index) => `app${index}`);
    await mapParallel(names, 8, async (name) => {
      const answer = await fetch(`${minio.url}/${area.settings.bucket}/${name}`, {
        method: 'PUT',
        body: stateText([host(name)]),
      });
      expect(answer.status).toBe(200);
    });
    // Its lock file takes the listing to a second page.
    await area.lock('app5');
    const server = await serve({ prod: area.settings });
    expect((await server.status('prod')).states.filter(({ status }: any) => status === 'loaded')).toHaveLength(PAGE);

    const { requests } = area.gateway;
    const downloads = () => requests.filter((request) => !/list-type=2|[?&]versions/.test(request));
    // History is fetched beside the cycles, once for each state.
    const askedForVersions = () => new Set(requests.filter((request) => /[?&]versions/.test(request))).size;
    await expect.poll(askedForVersions).toBe(PAGE);
    requests.length = 0;
    await server.sync('prod');
    expect([2, 3]).toContain(requests.length);
    expect(requests.join()).not.toContain('max-keys');
    expect(downloads()).toEqual([]);

    await area.put('app7', fleet('changed'));
    await server.sync('prod');
    expect(downloads()).toEqual([expect.stringContaining('/app7?')]);
    await expect
      .poll(async () => JSON.stringify(await server.get('/api/resources?state=prod/app7')))
      .toContain('changed');
    expect(server.output.stderr).not.toContain('Warning');
    await server.stop();
  });

  it('keeps hosts through a lock and an outage, while a source that hangs delays no other', async () => {
    const [live, hanging] = [await minio.area(), await minio.area()];
    await live.put('web', fleet('web01', 'web02'));
    await hanging.put('db', fleet('db01'));
    const server = await serve({ live: live.settings, hanging: { ...hanging.settings, timeout: '1h' } });

    let held = 0;
    hanging.gateway.instead = () => held++;
    const stuck = server.sync('hanging');
    await expect.poll(() => held).toBeGreaterThan(0);

    const unlock = await live.lock('web');
    await live.put('web', fleet('web01', 'web03'));
    await server.sync('live');
    await expect.poll(server.targets).toEqual(['db01', 'web01', 'web02', 'web03']);
    await unlock();
    await server.sync('live');
    await expect.poll(server.targets).toEqual(['db01', 'web01', 'web03']);

    const resume = await hanging.stop();
    await stuck;
    await expect.poll(async () => (await server.status('hanging')).last_error).toMatch(/cannot list s3:.*connection/);
    expect(await server.targets()).toEqual(['db01', 'web01', 'web03']);
    hanging.gateway.instead = undefined;
    await resume();
    await server.sync('hanging');
    expect((await server.status('hanging')).last_error).toBeNull();
  });

  it('opens an encrypted state with any of its passphrases, and lets a corrupt one cost only itself', async () => {
    const area = await minio.area();
    await area.write('sealed', stateFixture('encrypted.tfstate'));
    await area.write('cut-off', stateFixture('truncated.tfstate'));
    await area.write('README.md', '# States');
    await area.put('web', fleet('web01'));
    const server = await serve({
      prod: { ...area.settings, encryption: { passphrases: ['the-next-one', PASSPHRASE] } },
    });
    const states = Object.fromEntries(
      (await server.status('prod')).states.map(({ path, status }: any) => [path, status]),
    );
    expect(states).toEqual({ 'README.md': 'skipped', 'cut-off': 'failed', sealed: 'loaded', web: 'loaded' });
    expect((await server.get('/api/resources?state=prod/sealed')).states[0].resources).not.toEqual([]);
    expect(await server.targets()).toContain('web01');
    expect(server.output.stderr).not.toContain(PASSPHRASE);
  });

  it("fetches a state's older versions once, and none of its lock's", async () => {
    const area = await minio.area();
    const ids = [];
    for (const hostname of ['web01', 'web02', 'web03']) {
      const unlock = await area.lock('web');
      ids.push((await area.write('web', fleet(hostname))).VersionId);
      await unlock();
    }
    const server = await serve({ prod: area.settings });
    const fetched = () => area.gateway.requests.flatMap((request) => /versionId=([^&]+)/.exec(request)?.[1] ?? []);
    await expect.poll(fetched).toEqual([ids[1], ids[0]]);
    expect(await server.targets()).toEqual(['web03']);

    const before = area.gateway.requests.length;
    await server.sync('prod');
    expect(area.gateway.requests.slice(before)).toEqual([expect.stringContaining('list-type=2')]);
  });

  it('names each failing source and what it lacks, and shows no credential anywhere', async () => {
    const area = await minio.area();
    const { url } = await startStandIn(({ url, headers }) => ({ status: 403, body: { url, headers } }));
    const closed = `127.0.0.1:${await freePort()}`;
    const sources = {
      s3: { ...area.settings, 'secret-access-key': 'hunter2-s3', 'session-token': 'hunter2-session' },
      pg: { type: 'pg', url: `postgres://kim:hunter2-pg@${closed}/states` },
      consul: { type: 'consul', address: url, token: 'hunter2-consul' },
      http: { type: 'http', url: `${url.replace('//', '//kim:hunter2-url@')}/state?key=hunter2-query` },
      azurerm: { type: 'azurerm', account: 'a', container: 'c', endpoint: `${url}/a`, 'sas-token': 'sig=hunter2-sas' },
      gcs: { type: 'gcs', bucket: 'b', endpoint: url, 'access-token': 'hunter2-gcs' },
      gitlab: { type: 'gitlab', address: url, token: 'hunter2-gitlab', proxy: `http://kim:hunter2-proxy@${closed}` },
      tfe: { type: 'tfe', address: url, organization: 'o', token: 'hunter2-tfe' },
      kubernetes: { type: 'kubernetes', address: url, namespaces: 'tf', token: 'hunter2-kubernetes' },
    };
    const server = await serve(sources, { ready: false });
    for (const name of Object.keys(sources)) {
      await expect
        .poll(async () => (await server.status(name))?.last_error)
        .toMatch(/^cannot .*(?:credentials|connection)/);
      await expect.poll(() => server.output.stderr).toMatch(new RegExp(`${name}.*cannot`));
    }
    const routes = ['/api/status', '/api/findings', '/http-sd', '/readyz', '/metrics'];
    const answers = await Promise.all(routes.map(async (route) => (await fetch(server.url + route)).text()));
    expect((await fetch(`${server.url}/http-sd`)).status).toBe(503);
    expect(await server.stop()).toBe(0);
    expect([...answers, server.output.stdout, server.output.stderr].join()).not.toContain('hunter2');
  });
});

it("takes a gateway's answer in place of an http state for a failure, not for an empty fleet", async () => {
  const { url } = await startStandIn(() => ({ body: { message: 'login required' } }));
  const server = await serve({ web: { type: 'http', url: `${url}/state/web` } });
  expect((await server.get('/api/findings')).findings).toMatchObject([{ code: 'state-unreadable' }]);
  expect((await server.get('/api/status')).incomplete).toEqual(['web/state/web']);
});
