import { describe, expect, test } from 'vitest';
import { Inventory } from '../../../awx-inventory/inventory.js';
import { fleetPageRoutes } from '../../../web/routes/routes.js';
import { summarise } from '../../../web/routes/summary.js';
import { createServer } from '../../../core/server/server.js';
import { readSdQuery } from '../../../http-sd/query.js';
import { targetGroups } from '../../../http-sd/targets.js';
import { catalogOf } from '../../support/catalog.js';
import { bearer } from '../../support/http.js';
import { application, host } from '../../support/states.js';

const [prod, dev] = [{ environment: 'prod' }, { environment: 'dev' }];
const worker = { ...prod, application: 'worker' };
const secret = { ...prod, project: 'secret' };
const bulk = Array.from({ length: 60 }, (_, at) => host(`bulk${at}`, { ...secret, zone: `zone-${at}` }));

const catalog = catalogOf({
  'lab/prod.tfstate': [
    application({ ...prod, accounts: ['nginx'], labels: { tier: 'web' }, metrics: { app: 9090, nginx: 9913 } }),
    host('web01', { ...prod, zone: 'a', ip: '10.0.0.1' }),
    host('web02', { ...prod, zone: 'b', ip: '10.0.0.2' }),
    application({ ...worker, metrics: { app: 9090, queue: 9500 } }),
    host('web01', { ...worker, ip: '10.0.0.1' }, { name: 'worker' }),
  ],
  'lab/recovery.tfstate': [host('web03', { ...prod, zone: 'b' }), host('stray', { environment: 'qa' })],
  'lab/sandbox.tfstate': [application(dev), host('dev01', dev)],
  'lab/secret.tfstate': [application({ ...secret, labels: { tier: 'secret' } }), ...bulk],
});

const app = await createServer({
  tokens: [
    { name: 'all', token: 'all', scopes: ['discovery'] },
    { name: 'shop', token: 'shop', scopes: ['discovery'], only: { project: ['shop'] } },
  ],
});
fleetPageRoutes(app, () => catalog);

async function get(path: string, token = 'all') {
  return (await app.inject({ url: `/api/ui/${path}`, headers: bearer(token) })).json();
}

describe('an application', () => {
  test('is followed to its hosts in every state, their jobs and their groups', async () => {
    const detail = await get('application?id=shop/web/api&host=WEB03&limit=1&offset=1');
    expect(detail).toMatchObject({
      chosen: { state: 'lab/prod.tfstate', hosts: 3 },
      states: ['lab/prod.tfstate', 'lab/recovery.tfstate'],
      unjoined: 1,
      total: 3,
      hosts: [{ hostname: 'web02', targets: [{ target: 'web02:9090' }, { target: 'web02:9913' }] }],
      jobs: [
        { name: 'app', count: 3 },
        { name: 'nginx', count: 3 },
      ],
      more_groups: false,
    });
    const groups = [...new Inventory(catalog).groups()]
      .map(({ name, hosts }) => ({ name, count: hosts.filter((each) => each.startsWith('web')).length }))
      .filter(({ count }) => count > 0);
    expect(detail.groups).toEqual(groups);
  });

  test("has the endpoint that it shares with another, and not that one's own", async () => {
    const { hosts } = await get('application?id=shop/web/worker');
    expect(hosts[0].targets.map(({ target }: any) => target)).toEqual(['web01:9090', 'web01:9500']);
  });

  test('is chosen by its place, or gives way to the hosts that join none', async () => {
    const place = 'state=lab/sandbox.tfstate&address=kabang-resource_application.api';
    expect(await get(`application?id=shop/web/api&${place}`)).toMatchObject({ hosts: [{ hostname: 'dev01' }] });
    const unjoined = await get('application?id=shop/web/api&unjoined=true');
    expect(unjoined).toMatchObject({ chosen: null, hosts: [{ hostname: 'stray' }], jobs: [] });
    expect(unjoined.findings.map(({ code }: any) => code)).toContain('application-missing');
  });

  test('says so if its groups were not all counted', async () => {
    expect(await get('application?id=secret/web/api')).toMatchObject({ total: 60, more_groups: true });
  });
});

test.each(['endpoints', 'hosts', 'probes', 'default'] as const)(
  'the preview of %s is how its route starts',
  async (view) => {
    const all = targetGroups(catalog, readSdQuery(view, prod)).flatMap(({ targets }) => targets);
    // The second answer comes from remembered counts.
    for (const _ of ['first', 'second']) {
      const { total, targets } = await get(`targets?view=${view}&environment=prod`);
      expect([total, targets.map(({ target }: any) => target)]).toEqual([all.length, all.slice(0, 20)]);
    }
  },
);

test('values are searched on the server, and a long list is cut', async () => {
  expect(await get('values?field=account')).toEqual({ total: 1, values: ['nginx'] });
  expect((await get('values?field=metric')).values).toEqual(['app', 'nginx', 'queue']);
  expect((await get('values?field=zone&q=ZONE-59')).values).toEqual(['zone-59']);
  expect(await get('values?field=zone')).toMatchObject({ total: 62, values: { length: 50 } });
});

test('a confined token is told only of its own part', async () => {
  expect(await get('summary')).toMatchObject({ projects: 2, applications: 3, hosts: 65, targets: 68 });
  expect(await get('summary', 'shop')).toMatchObject({ projects: 1, applications: 2, hosts: 5, targets: 8 });
  expect((await get('values?field=labels', 'shop')).values).toEqual(['tier=web']);
  expect(JSON.stringify(await get('targets?view=hosts', 'shop'))).not.toContain('bulk');
  expect((await get('application?id=secret/web/api', 'shop')).error).toBe('No such application');
});

test('a host that the inventory leaves out is not counted as in it', async () => {
  const hosts = [host('localhost', { ip: '10.0.0.1' }), host('web01')];
  expect(await summarise(catalogOf([application(), ...hosts]))).toMatchObject({ hosts: 2, hosts_left_out: 1 });
});
