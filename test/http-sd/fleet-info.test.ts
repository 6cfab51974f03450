import { expect, it } from 'vitest';
import { PreparedAnswers } from '../../core/server/prepared.js';
import { createServer } from '../../core/server/server.js';
import { fleetInfoRoute } from '../../http-sd/fleet-info-route.js';
import { httpSdRoutes } from '../../http-sd/routes.js';
import { catalogOf, type Fleet } from '../support/catalog.js';
import { application, host } from '../support/states.js';

async function serve(fleet: Fleet, more = {}) {
  const app = await createServer({});
  const views = { catalog: () => catalogOf(fleet, more), prepared: new PreparedAnswers() };
  httpSdRoutes(app, views);
  fleetInfoRoute(app, views);
  return (url: string) => app.inject({ url });
}

const valuesIn = (body: string, series: string, label: string) =>
  [...body.matchAll(new RegExp(`^${series}.*[{,]${label}="([^"]*)"`, 'gm'))].map((found) => found[1]);

const admin = { application: 'admin' };
const ADMIN = application({ ...admin, metrics: { admin: 7000 } });

it('gives a series for each host and each target, in which text stays text', async () => {
  const get = await serve([
    application({ zone: 'a"\\b', scrape: { app: { job: 'web' } } }),
    host('web01', { ip: '::1' }),
  ]);
  const { body, headers } = await get('/metrics/fleet?port=9100');
  const shared = String.raw`hostname="web01",status="active",project="shop",service="web",application="api",zone="a\"\\b"`;
  expect(headers['content-type']).toBe('text/plain; version=0.0.4; charset=utf-8');
  expect(body.split('\n').filter((line) => !line.startsWith('#'))).toEqual([
    'kabang_fleet_info{instance="fleet"} 1',
    `kabang_host_info{instance="web01:9100",${shared},address="web01",ip="::1"} 1`,
    `kabang_target_info{instance="web01:9090",${shared},job="web"} 1`,
    '',
  ]);
});

it.each(['', 'address=ip', 'application=admin', 'metric=app', 'shard=1/2'])(
  'lists what discovery does for "%s"',
  async (query) => {
    const hosts = [1, 2, 3, 4].map((at) => host(`web0${at}`, { ip: at > 1 ? `2001:db8::${at}` : undefined }));
    const get = await serve([application(), ADMIN, ...hosts, host('WEB02', admin)]);
    const listed = async (view: string) =>
      (await get(`/http-sd/${view}?${query}`))
        .json()
        .flatMap(({ targets }: any) => targets)
        .sort();
    const { body } = await get(`/metrics/fleet?${query}`);
    expect(valuesIn(body, 'kabang_target_info', 'instance').sort()).toEqual(await listed('endpoints'));
    expect(valuesIn(body, 'kabang_host_info', 'instance').sort()).toEqual(await listed('hosts'));
  },
);

it.each([
  ['maintenance takes the whole machine', 'maintenance', '10.0.0.1', ['maintenance'], ['maintenance', 'maintenance']],
  ['a new application excuses no other', 'provisioning', '10.0.0.1', ['active'], ['provisioning', 'active']],
  ['nor does another machine of that name', 'maintenance', '10.0.0.2', ['active'], ['maintenance', 'active']],
])('%s', async (_, status, ip, ofHost, ofTargets) => {
  const hosts = [host('web01', { ...admin, status, ip }, { name: 'admin' }), host('web01', { ip: '10.0.0.1' })];
  const { body } = await (await serve([application(), ADMIN, ...hosts]))('/metrics/fleet');
  expect(valuesIn(body, 'kabang_host_info', 'status')).toEqual(ofHost);
  expect(valuesIn(body, 'kabang_target_info', 'status')).toEqual(ofTargets);
});

it('does not pass a fleet that was not read for an empty one', async () => {
  expect((await (await serve({}, { incomplete: ['lab'] }))('/metrics/fleet')).statusCode).toBe(503);
});
