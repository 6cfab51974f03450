import { expect, test } from 'vitest';
import { pulseRoutes } from '../../../web/routes/pulse.js';
import type { SourceStatus } from '../../../core/model/status.js';
import { createServer } from '../../../core/server/server.js';
import { catalogOf } from '../../support/catalog.js';
import { bearer } from '../../support/http.js';
import { host } from '../../support/states.js';

const state = { id: 'lab/a', path: 'a', workspace: 'default', status: 'loaded', reason: null, held: 0 } as const;

function source(secondsAgo: number, lock: object | null = null): SourceStatus[] {
  const success = new Date(Date.now() - secondsAgo * 1000).toISOString();
  const states = [{ ...state, lock, published_at: null }];
  return [
    { name: 'lab', type: 'local', ready: true, interval_seconds: 600, last_success: success, last_error: null, states },
  ];
}

async function serve(names: string[] = []) {
  const now = { sources: source(0), storeError: null as string | null, waits: 0, stamps: ['a'] };
  const app = await createServer({
    tokens: [
      ...(['read', 'discovery'] as const).map((scope) => ({ name: scope, token: scope, scopes: [scope] })),
      { name: 'confined', token: 'confined', scopes: ['discovery'], only: { project: ['shop'] } },
    ],
  });
  const catalog = catalogOf([host('web01')]);
  const sync = {
    revision: () => '1',
    sources: () => now.sources,
    placeOf: () => '/srv/lab',
    storeError: () => now.storeError,
    until: async () => {
      now.waits++;
    },
  };
  const automation = { names, stamp: async () => now.stamps[now.waits] ?? 'a' };
  pulseRoutes(app, { catalog: () => catalog, sync, automation, version: '1.0.0' });
  const pulse = async (token: string, query = {}) =>
    (await app.inject({ url: '/api/ui/pulse', query, headers: bearer(token) })).json();
  return { now, pulse };
}

test('a poll is held through a cycle that found nothing, but not through a lock', async () => {
  const { now, pulse } = await serve();
  const first = await pulse('read');
  expect(first).toMatchObject({ findings: { error: 1, warning: 1 }, stale: [], sources: [{ states: 1, locked: 0 }] });
  now.sources = source(5);
  expect([(await pulse('read', { since: first.tag })).tag, now.waits]).toEqual([first.tag, 1]);
  now.sources = source(0, {});
  expect([(await pulse('read', { since: first.tag })).sources[0].locked, now.waits]).toEqual([1, 1]);
});

test('a held poll ends when an automation changes, though the fleet does not', async () => {
  const { now, pulse } = await serve(['base']);
  const first = await pulse('discovery');
  now.stamps = ['a', 'a', 'b'];
  const next = await pulse('discovery', { since: first.tag });
  expect([next.tag === first.tag, next.automations, now.waits]).toEqual([false, ['base'], 2]);
});

test('a silent source and a broken store are told, to every token at once', async () => {
  const { now, pulse } = await serve();
  Object.assign(now, { sources: source(3600), storeError: 'disk full' });
  expect((await pulse('read')).stale).toEqual([expect.stringContaining('lab'), expect.stringContaining('disk full')]);
  const store = 'The store cannot be used.';
  expect(await pulse('discovery')).toMatchObject({ stale: [expect.stringContaining('lab'), store], sources: [] });
  expect(await pulse('confined')).toMatchObject({ stale: ['A source has not been read lately.', store], sources: [] });
});
