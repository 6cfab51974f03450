import { expect, it } from 'vitest';
import { inventoryRoutes } from '../../awx-inventory/routes.js';
import type { Catalog } from '../../fleet/catalog.js';
import { createServer } from '../../core/server/server.js';
import { catalogOf } from '../support/catalog.js';
import { application, host } from '../support/states.js';

const FLEET = {
  'lab/shop': [application({ accounts: ['nginx'] }), host('shared', { ip: '10.0.0.1' }), host('web')],
  'lab/pay': [host('shared', { project: 'pay', ip: '10.0.0.1' })],
};

async function serve(catalog: () => Catalog) {
  const app = await createServer({
    tokens: [
      { name: 'all', token: 'all', scopes: ['discovery'] },
      { name: 'pay', token: 'pay', scopes: ['discovery'], only: { project: ['pay'] } },
      { name: 'plans', token: 'plans', scopes: ['plans'] },
    ],
  });
  inventoryRoutes(app, { catalog });
  return (url: string, token = 'all') => app.inject({ url, headers: { authorization: `Bearer ${token}` } });
}

it('shows a confined token nothing of other projects, even on a shared host', async () => {
  const get = await serve(() => catalogOf(FLEET));
  expect((await get('/inventory')).json().account_nginx.hosts).toEqual(['shared', 'web']);
  const confined = await get('/inventory', 'pay');
  expect(confined.json().project_pay.hosts).toEqual(['shared']);
  expect(confined.body).not.toMatch(/shop|nginx/);
  expect((await get('/inventory?project=shop', 'pay')).statusCode).toBe(409);
  expect((await get('/inventory', 'plans')).statusCode).toBe(403);
});

it('refuses what AWX would take for deleted hosts, unless that is allowed', async () => {
  let catalog = catalogOf([]);
  const get = await serve(() => catalog);
  expect((await get('/inventory')).statusCode).toBe(409);
  expect((await get('/inventory?allow_empty=true')).json()).toEqual({ _meta: { hostvars: {} } });

  catalog = catalogOf(FLEET, { revision: '2', incomplete: ['lab/locked'] });
  const refused = await get('/inventory?allow_empty=true');
  expect([refused.statusCode, refused.json().details]).toEqual([503, expect.stringContaining('lab/locked')]);
  expect((await get('/inventory', 'pay')).body).not.toContain('lab/locked');
  expect((await get('/inventory?allow_incomplete=true')).statusCode).toBe(200);
  expect((await get('/inventory?allow_incomplete=true&address=labels.x')).json().details).toContain('labels.x');
});

it.each([
  'projects=a',
  'group_by=colour',
  'group_names=bare',
  'allow_empty=maybe',
  'address=dns',
  'shard=0/2',
  'zone=',
])('answers %s with a 400 that names it', async (query) => {
  const answer = await (await serve(() => catalogOf(FLEET)))(`/inventory?${query}`);
  expect([answer.statusCode, answer.json().details]).toEqual([400, expect.stringContaining(query.split('=')[0]!)]);
});

it('documents its parameters', async () => {
  const { paths } = (await (await serve(() => catalogOf(FLEET)))('/api/openapi.json')).json();
  const names = paths['/inventory'].get.parameters.map(({ name }: { name: string }) => name);
  expect(names).toEqual(expect.arrayContaining(['project', 'address', 'group_by', 'allow_incomplete']));
});
