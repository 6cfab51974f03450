// The thread that reads states has a heap of 8 MiB here.
import { hash } from 'node:crypto';
import { expect, test, vi } from 'vitest';
import { machineSettings } from '../../../terraboard-api/state/machines.js';
import { redactionSettings } from '../../../terraboard-api/state/redact.js';
import { createIngester } from '../../../terraboard-api/sync/ingest.js';
import { host, stateText } from '../../support/states.js';

vi.mock('node:v8', async (original) => ({
  ...(await original<object>()),
  getHeapStatistics: () => ({ heap_size_limit: 8 * 2 ** 20, used_heap_size: 0 }),
}));

const rules = { redaction: redactionSettings.parse({}), machines: machineSettings.parse({}), adoptMachines: true };

function ingest(count: number, resourceAt: (at: number) => any) {
  const text = stateText(Array.from({ length: count }, (_, at) => resourceAt(at)));
  return createIngester(rules).ingest(Buffer.from(text), null);
}

const ofType = (type: string) => (at: number) => ({ type, name: `r${at}`, attributes: { id: `i-${at}` } });

test.each([
  ['machines', ofType('aws_instance'), '0 declarations and 2500 machines'],
  ['hosts', (at: number) => host(`h${at}`), '2500 declarations and 0 machines'],
])('a state with more %s than the catalog could carry is refused', (_, resourceAt, counts) => {
  expect(ingest(1500, resourceAt)).toMatchObject({ kind: 'state', certain: { count: 1500 } });
  expect(ingest(2500, resourceAt)).toEqual({
    kind: 'unreadable',
    reason: expect.stringMatching(`^with ${counts}, it needs more than the 4 MiB .*limits.memory-mib`),
  });
});

test('resources that the catalog never sees do not count', () => {
  expect(ingest(2500, ofType('aws_route53_record')).kind).toBe('state');
});

test('a state that stays too large when it is compressed is refused', () => {
  const withText = (seedOf: (at: number, part: number) => string) => (at: number) => {
    const parts = Array.from({ length: 100 }, (_, part) => hash('sha512', seedOf(at, part)));
    return { type: 'a_b', name: `r${at}`, attributes: { parts } };
  };
  const [repeated, random] = [withText(() => 'same'), withText((at, part) => `${at} ${part}`)];
  expect(ingest(250, repeated).kind).toBe('state');
  expect(ingest(250, random)).toEqual({ kind: 'unreadable', reason: expect.stringContaining('limits.memory-mib') });
});

test('a type that looks like a machine is noted, wherever it has its address', () => {
  const attributes = { id: '1', adapters: [{ leased: '192.0.2.7' }] };
  expect(ingest(1, () => ({ type: 'acme_vm', name: 'a', attributes }))).toMatchObject({ passedOver: ['acme_vm'] });
});
