import fc from 'fast-check';
import { expect, test } from 'vitest';
import { plannedChanges } from '../../../web/ui/pages/plans/planned-changes.js';

function read(change: object, entry = {}) {
  return plannedChanges({ resource_changes: [{ address: 'a.b', ...entry, change }] }).resources[0];
}

test.each([
  [['create'], 'create'],
  [['delete', 'create'], 'replace'],
  [['create', 'delete'], 'replace'],
  [['delete'], 'delete'],
  [['forget'], 'forget'],
  [['no-op'], undefined],
])('%j is %s', (actions, action) => {
  expect(read({ actions })?.action).toBe(action);
});

test('an import and a move are shown, though they change nothing', () => {
  expect(read({ actions: ['no-op'], importing: { id: 'x' } })?.action).toBe('import');
  expect(read({ actions: ['no-op'] }, { previous_address: 'a.old' })).toMatchObject({
    action: 'move',
    note: 'was a.old',
  });
});

test('only what differs is listed, with what is unknown and what forces a replacement', () => {
  const before = { id: 'i-1', same: 1, disk: [{ size: 8, type: 'gp3' }], tags: JSON.parse('{"__proto__": "a"}') };
  const after = { same: 1, disk: [{ size: 0, type: 'gp3' }], tags: {}, nic: [{ zone: 'a' }], unset: null };
  const marks = { after_unknown: { id: true, nic: [{ ip: true }] }, replace_paths: [['disk', 0]] };
  expect(read({ actions: ['delete', 'create'], before, after, ...marks })?.changes).toEqual([
    { path: ['disk', 0, 'size'], before: 8, after: 0, note: 'forces replacement' },
    { path: ['id'], before: 'i-1', unknown: true },
    { path: ['nic', 0, 'ip'], unknown: true },
    { path: ['nic', 0, 'zone'], after: 'a' },
    { path: ['tags', '__proto__'], before: 'a' },
  ]);
});

test('a plan of any shape is read, and a value never differs from itself', () => {
  fc.assert(
    fc.property(fc.jsonValue(), fc.jsonValue(), (value, other) => {
      for (const plan of [value, { resource_changes: value, output_changes: other }]) plannedChanges(plan);
      expect(
        read({ actions: ['update'], before: value, after: other, after_unknown: other, replace_paths: value }),
      ).toBeDefined();
      expect(read({ actions: ['update'], before: value, after: value })?.changes).toEqual([]);
    }),
  );
});
