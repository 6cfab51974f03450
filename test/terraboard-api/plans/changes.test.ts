import fc from 'fast-check';
import { expect, test } from 'vitest';
import { REDACTED } from '../../../core/model/formats.js';
import { describeEntry, entriesOf } from '../../../terraboard-api/plans/changes.js';
import { noteSecretChanges } from '../../../terraboard-api/plans/secrets.js';
import { summarisePlan } from '../../../terraboard-api/plans/summary.js';
import { createRedactor, redactionSettings } from '../../../terraboard-api/state/redact.js';

const planOf = (change: object, entry = {}) => ({
  resource_changes: [{ address: 'a.b', type: 'a', ...entry, change }],
});
const read = (change: object, entry = {}) => entriesOf(planOf(change, entry)).map((each) => describeEntry(each))[0];

test.each([
  [['create'], 'create'],
  [['delete', 'create'], 'replace'],
  [['create', 'delete'], 'replace'],
  [['delete'], 'delete'],
  [['forget'], 'forget'],
  [['not-yet-invented'], 'update'],
  [['no-op'], undefined],
])('%j is %s', (actions, action) => {
  expect(read({ actions })?.action).toBe(action);
});

test('an import and a move are shown and counted, whether or not they change something', () => {
  expect(read({ actions: ['no-op'], importing: { id: 'x' } })).toMatchObject({ action: 'import', import_id: 'x' });
  expect(read({ actions: ['no-op'] }, { previous_address: 'a.old' })?.action).toBe('move');
  const both = planOf({ actions: ['update'], importing: { id: 'x' } }, { previous_address: 'a.old' });
  expect(summarisePlan(both, 0).counts).toMatchObject({ update: 1, import: 1, move: 1 });
});

test.each([
  ['a destroy with no exit code', planOf({ actions: ['delete'] }), 0, 'changes'],
  ['a change of an output', { planned_values: {}, output_changes: { a: { actions: ['update'] } } }, 0, 'changes'],
  ['a refresh that found drift', { planned_values: {}, applyable: true }, 0, 'changes'],
  ['an errored plan', { planned_values: {}, errored: true }, 0, 'failed'],
  ['a plan whose pipeline failed', { planned_values: {} }, 1, 'failed'],
  ['nothing but no-ops', planOf({ actions: ['no-op'] }), 0, 'unchanged'],
  ['a state', { values: {} }, 0, 'unknown'],
])('the verdict on %s', (_name, plan, exitCode, verdict) => {
  expect(summarisePlan(plan, exitCode).verdict).toBe(verdict);
});

test('only what differs is listed, with what is unknown and what forces a replacement', () => {
  const before = { id: 'i-1', same: 1, disk: [{ size: 8, type: 'gp3' }], tags: JSON.parse('{"__proto__": "a"}') };
  const after = { same: 1, disk: [{ size: 0, type: 'gp3' }], tags: {}, nic: [{ zone: 'a' }], unset: null };
  const marks = { after_unknown: { id: true, nic: [{ ip: true }] }, replace_paths: [['disk', 0]] };
  expect(read({ actions: ['delete', 'create'], before, after, ...marks })?.changes).toEqual([
    { path: ['disk', 0, 'size'], before: 8, after: 0, forces_replacement: true },
    { path: ['id'], before: 'i-1', unknown: true },
    { path: ['nic', 0, 'ip'], unknown: true },
    { path: ['nic', 0, 'zone'], after: 'a' },
    { path: ['tags', '__proto__'], before: 'a' },
  ]);
});

test('the place of a changed secret is kept through a second redaction, and nothing from inside it', () => {
  const side = (at: number) => ({ vault: { [`inner${at}`]: at }, password: 'the-same-one', licence: `number-${at}` });
  const marks = { before_sensitive: { vault: true }, after_sensitive: { vault: true } };
  const plan = planOf({ actions: ['update'], before: side(1), after: side(2), ...marks });
  const first = noteSecretChanges(plan, () => createRedactor().plan(plan));
  expect(first).toEqual({ 0: [['vault']] });

  const stricter = createRedactor(redactionSettings.parse({ names: ['licence'] }));
  const second = noteSecretChanges(plan, () => stricter.plan(plan), first);
  expect(describeEntry(entriesOf(plan)[0]!, second[0]).changes).toEqual(
    ['licence', 'vault'].map((name) => ({ path: [name], before: REDACTED, after: REDACTED, secret: true })),
  );
});

test('a plan of any shape is read, and a value never differs from itself', () => {
  fc.assert(
    fc.property(fc.jsonValue(), fc.jsonValue(), (value, other) => {
      for (const plan of [value, { resource_changes: value, output_changes: other }]) summarisePlan(plan, 0);
      expect(
        read({ actions: ['update'], before: value, after: other, after_unknown: other, replace_paths: value }),
      ).toBeDefined();
      expect(read({ actions: ['update'], before: value, after: value })?.changes).toEqual([]);
    }),
  );
});
