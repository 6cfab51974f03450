import { expect, it } from 'vitest';
import { describeWanted, staleSourcesIn } from '../../inspect/waiting.js';
import { readFilter } from '../../fleet/query.js';
import type { Status } from '../../core/model/status.js';
import { catalogOf, held } from '../support/catalog.js';
import { application, host } from '../support/states.js';

const CATALOG = catalogOf({
  's/prod': [
    application(),
    host('web01', { ip: '2001:db8::1' }),
    host('bare', { ip: '10.0.0' }),
    held(host('leaving', { ip: '10.0.0.2' })),
    host('twice', { ip: '10.0.0.3', environment: 'prod' }),
    host('broken', { project: '' }),
  ],
  's/dev': [host('twice', { ip: '10.0.0.4', environment: 'dev' })],
});

it.each([
  ['WEB01', '', undefined],
  ['web01=2001:DB8:0::1', '', undefined],
  ['bare', '', undefined],
  ['twice=10.0.0.3', 'environment=prod', undefined],
  ['web01=10.0.0.9', '', 'gives it the IP address 2001:db8::1, not 10.0.0.9'],
  ['web01', 'environment=qa', 'does not pass the filter'],
  ['bare=10.0.0.1', '', 'invalid-field: ip'],
  ['leaving=10.0.0.2', '', 'only held'],
  ['twice=10.0.0.3', '', 'host-conflict'],
  ['broken', '', 'project: is required'],
  ['web1', '', 'Near names: web01'],
])('%s with the filter "%s": %s', (text, query, reason) => {
  const [hostname = '', ip] = text.split('=');
  const { published, reasons } = describeWanted(CATALOG, { hostname, ip }, readFilter(new URLSearchParams(query)));
  expect([published, reasons.join(' ')]).toEqual(reason ? [false, expect.stringContaining(reason)] : [true, '']);
});

it('finds the sources that fail, hang or never answered', () => {
  const source = (name: string, last_success: string | null, last_error: string | null = null) => ({
    name,
    last_success,
    last_error,
    interval_seconds: 10,
  });
  const [now, long] = ['2026-01-01T12:00:00Z', '2026-01-01T11:00:00Z'];
  const sources = [source('fine', now), source('failing', now, 'denied'), source('hung', long), source('new', null)];
  expect(staleSourcesIn({ sources } as Status, Date.parse(now) + 9000).map((text) => text.split(' ')[2])).toEqual([
    'failing',
    'hung',
    'new',
  ]);
});
