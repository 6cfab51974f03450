import { expect, test } from 'vitest';
import { changeTexts } from '../../../core/model/event-text.js';

const texts = (type: string, changes: Record<string, [unknown, unknown]>) =>
  changeTexts({
    type,
    changes: Object.entries(changes).map(([field, [before, after]]) => ({ field, before, after })),
  } as any).map(({ field, before, after }) => [field, before, after]);

test('a change shows only the items of a list, and the keys of a map, that differ', () => {
  expect(
    texts('host.changed', {
      ip: [null, '10.0.0.1'],
      accounts: [
        ['app', 'old'],
        ['app', 'nginx'],
      ],
      labels: [
        { team: 'a', tier: 'web' },
        { team: 'a', constructor: '' },
      ],
      metrics: [null, { app: 9100 }],
      scrape: [{ app: { path: '/a', job: 'api' } }, { app: { path: '/b', job: 'api' } }],
    }),
  ).toEqual([
    ['ip', undefined, '10.0.0.1'],
    ['accounts', 'old', 'nginx'],
    ['labels.tier', 'web', undefined],
    ['labels.constructor', undefined, '""'],
    ['metrics.app', undefined, '9100'],
    ['scrape.app.path', '/a', '/b'],
  ]);
});

test('a host that goes is told by its address and applications', () => {
  expect(texts('host.removed', { ip: ['10.0.0.1', null], status: ['active', null] })).toEqual([
    ['ip', '10.0.0.1', undefined],
  ]);
});
