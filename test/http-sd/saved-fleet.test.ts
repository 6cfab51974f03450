import { mkdirSync, readdirSync, readFileSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { expect, it } from 'vitest';
import { hiddenId } from '../../fleet/hidden.js';
import type { Discovery, DiscoveryState } from '../../core/model/resources.js';
import { SavedFleet } from '../../http-sd/service/saved-fleet.js';
import { decode } from '../../http-sd/service/saved-format.js';
import { afterFile } from '../support/cleanup.js';
import { ROOT, tempFolder } from '../support/files.js';
import { discoveryAnswer } from '../support/mock-api.js';

const API = 'http://127.0.0.1:8080';
/** Written by the first release, and never to be written again: a full entry of a and b, then one that swaps b for c. */
const VERSION_1 = readFileSync(join(ROOT, 'test/fixtures/http-sd/version-1.jsonl'));

function state(id: string, text = ''): DiscoveryState {
  const identity = { id, source: 's', path: id, workspace: 'default', lineage: null, serial: null };
  return { ...identity, environment: text, resources: [], machines: [] };
}

function opened(folder = tempFolder(), url = API) {
  const saved = new SavedFleet(folder, url);
  afterFile(() => saved.close());
  let revision = 0;
  const record = (members: Partial<Discovery>) =>
    saved.record(discoveryAnswer({ revision: `${++revision}`, ...members }));
  async function save(members: Partial<Discovery>) {
    record(members);
    await saved.write();
  }
  return { folder, saved, record, save };
}

function idsIn(loaded: ReturnType<typeof decode> | undefined) {
  return loaded?.kind === 'fleet' ? loaded.fleet.states.map(({ id }) => id).sort() : loaded?.kind;
}

it('reads version 1', () => {
  const loaded = decode(VERSION_1, API);
  expect(idsIn(loaded)).toEqual(['prod/a.tfstate', 'prod/c.tfstate']);
  expect(loaded).toMatchObject({ fleet: { revision: 'r2', full: true, incomplete: ['prod/d.tfstate'] } });
});

it('gives back the same fleet after any series of answers and writes', async () => {
  const id = fc.constantFrom('a', 'b', 'c', '__proto__');
  const step = fc.record({
    full: fc.boolean(),
    states: fc.uniqueArray(fc.tuple(id, fc.string({ unit: 'binary' })), { selector: ([each]) => each }),
    gone: id,
    write: fc.boolean(),
  });
  const property = fc.asyncProperty(fc.array(step, { maxLength: 6 }), async (steps) => {
    const { saved, record } = opened();
    const expected = new Map<string, DiscoveryState>();
    record({});
    let writing = saved.write();
    for (const { full, gone, write, ...rest } of steps) {
      const states = rest.states.filter(([each]) => each !== gone).map(([each, text]) => state(each, text));
      if (full) expected.clear();
      expected.delete(gone);
      for (const each of states) expected.set(each.id, each);
      // As in the service, an answer may arrive while a write is under way.
      record({ full, states, removed: full ? [] : [gone] });
      if (!write) continue;
      await writing;
      writing = saved.write();
    }
    await writing;
    await saved.write();
    const loaded = await saved.load();
    expect(loaded?.kind === 'fleet' && new Map(loaded.fleet.states.map((each) => [each.id, each]))).toEqual(expected);
  });
  await fc.assert(property, { numRuns: 25 });
});

it('forgets a state that a confined token is told of only by its digest', async () => {
  const { saved, save } = opened();
  await save({ states: [state('a'), state('b')] });
  await save({ full: false, removed: [hiddenId('a')] });
  expect(idsIn(await saved.load())).toEqual(['b']);
});

it("keeps a confined token's latest verdicts", async () => {
  const { saved, save } = opened();
  const verdicts = [
    { application: 'a/b/c', state: 'a', address: 'x.y', held: true, verdict: 'address-taken' as const },
  ];
  await save({ states: [state('a')], verdicts: [] });
  await save({ full: false, verdicts });
  expect(await saved.load()).toMatchObject({ fleet: { verdicts } });
});

it('writes nothing for an idle poll, appends a change, and stays bounded', async () => {
  const { saved, save } = opened();
  await save({ states: [state('large', 'x'.repeat(500_000)), state('small')] });
  const first = statSync(saved.file);
  await save({ full: false, revision: '1' });
  expect(statSync(saved.file)).toMatchObject({ size: first.size, mtimeMs: first.mtimeMs });
  await save({ full: false, states: [state('small', 'changed')] });
  expect(statSync(saved.file).ino).toBe(first.ino);
  expect(statSync(saved.file).size - first.size).toBeLessThan(1000);
  for (let round = 0; round < 8; round++)
    await save({ full: false, states: [state('large', `${round}`.repeat(500_000))] });
  expect(statSync(saved.file).size).toBeLessThan(2_100_000);
  expect(idsIn(await saved.load())).toEqual(['large', 'small']);
  expect(first.mode & 0o777).toBe(0o600);
});

it('gives a whole fleet or none, wherever the file is cut', () => {
  const outcomes = Array.from({ length: VERSION_1.length }, (_, end) =>
    String(idsIn(decode(VERSION_1.subarray(0, end), API))),
  );
  expect([...new Set(outcomes)]).toEqual([
    'unusable',
    'prod/a.tfstate,prod/b.tfstate',
    'prod/a.tfstate,prod/c.tfstate',
  ]);
  expect(outcomes.indexOf('prod/a.tfstate,prod/c.tfstate')).toBe(VERSION_1.length - 1);
});

it('never serves a file in which any byte has changed', () => {
  // With another last byte the last entry is merely unfinished, which the test above covers.
  for (let index = 0; index < VERSION_1.length - 1; index++) {
    const damaged = Buffer.from(VERSION_1);
    damaged[index]! ^= 1;
    expect(decode(damaged, API).kind, `byte ${index}`).toBe('unusable');
  }
  fc.assert(fc.property(fc.uint8Array(), (bytes) => decode(Buffer.from(bytes), API).kind === 'unusable'));
});

it('never serves what was saved for another URL, even if two services share a folder', async () => {
  const one = opened();
  const other = opened(one.folder, 'http://127.0.0.1:8081');
  await one.save({ states: [state('one')] });
  expect(await other.saved.load()).toEqual({ kind: 'unusable', reason: `it was saved for another API, "${API}"` });
  await other.save({ states: [state('other')] });
  await one.save({ full: false, states: [state('one more')] });
  expect([idsIn(await one.saved.load()), idsIn(await other.saved.load())]).toEqual([['one', 'one more'], 'unusable']);
});

it('refuses a newer format', async () => {
  const { saved } = opened(tempFolder({ 'http-sd.jsonl': '{"format":"kabang-http-sd","version":2}' }));
  await expect(saved.load()).rejects.toThrow('has format 2, from a newer Kabang');
});

it('catches up after its file was deleted or could not be written, and leaves no drafts', async () => {
  const { folder, saved, save } = opened(tempFolder({ '.http-sd.jsonl.0123456789ab.tmp': 'left by a crash' }));
  await save({ states: [state('a')] });
  rmSync(saved.file);
  mkdirSync(saved.file);
  await expect(save({ full: false, states: [state('b')] })).rejects.toThrow('EISDIR');
  rmSync(saved.file, { recursive: true });
  await saved.write();
  expect(idsIn(await saved.load())).toEqual(['a', 'b']);
  writeFileSync(saved.file, '');
  await saved.write();
  expect(idsIn(await saved.load())).toEqual(['a', 'b']);
  expect(readdirSync(folder)).toEqual(['http-sd.jsonl']);
});
