import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { afterEach, beforeEach, describe, expect, test, vi } from 'vitest';
import { doubtAbout } from '../../../server/automation.js';
import { LOCK, openWith } from '../../support/backends/backend.js';
import { tempFolder, writeFiles } from '../../support/files.js';
import { host, stateText } from '../../support/states.js';
import { Backend, openSync, SETTLE_MS } from '../../support/sync.js';

const PATH = 'web.tfstate';
const fleet = (...names: string[]) => stateText(names.map((name) => host(name)));
const later = (milliseconds: number) => vi.setSystemTime(Date.now() + milliseconds);

beforeEach(() => void vi.useFakeTimers({ toFake: ['Date'] }));
afterEach(() => void vi.useRealTimers());

async function lockedFromTheStart(lock: Backend['lock']) {
  const backend = Object.assign(new Backend(), { lock });
  backend.write(PATH, fleet('a', 'b'));
  backend.locked.add(PATH);
  return { backend, ...(await openSync(backend)) };
}

describe('an idle lock', () => {
  test('is shown, holds nothing up, and never goes stale', async () => {
    const { cycle, published } = await lockedFromTheStart({ who: 'kim', idle: true });
    expect(await cycle()).toMatchObject({ hosts: ['a', 'b'], incomplete: [] });
    later(SETTLE_MS * 1000);
    expect((await cycle()).codes).toEqual([]);
    expect(published.states.get(`lab/${PATH}`)!.record).toMatchObject({
      lock: { info: { who: 'kim' } },
      current: { who: null },
    });
    expect(doubtAbout(published, `lab/${PATH}`)).toBeUndefined();
  });

  test('counts from when its run begins to apply', async () => {
    const { backend, cycle } = await lockedFromTheStart({ who: 'run-1', idle: true });
    await cycle();
    later(SETTLE_MS * 1000);
    backend.lock = { who: 'run-1' };
    backend.write(PATH, fleet('a'));
    expect(await cycle()).toMatchObject({ hosts: ['a', '(b)'], codes: [] });
    backend.locked.clear();
    expect(await cycle()).toMatchObject({ hosts: ['a'], codes: [] });
  });
});

test('a lock without an id still shows that it has passed from a killed run, and force-unlock is not advised', async () => {
  const { backend, cycle } = await lockedFromTheStart({ created: '2026-01-01T00:00:00Z' });
  await cycle();
  backend.write(PATH, fleet('a'));
  await cycle();
  backend.lock = { created: '2026-01-01T00:05:00Z' };
  await cycle();
  backend.locked.clear();
  expect(await cycle()).toMatchObject({ hosts: ['a', '(b)'], codes: ['removal-held'] });

  backend.locked.add(PATH);
  await cycle();
  later(SETTLE_MS);
  expect((await cycle()).findings).toMatchObject([
    { code: 'lock-stale', fix: expect.not.stringContaining('force-unlock') },
  ]);
});

test('a state that is deleted while its lock file stays is missing, until it returns', async () => {
  const folder = tempFolder({ [PATH]: fleet('a') });
  const { cycle } = await openSync((await openWith({ type: 'local', path: folder })).source);
  await cycle();
  writeFiles(folder, { [`.${PATH}.lock.info`]: JSON.stringify(LOCK) });
  rmSync(join(folder, PATH));
  for (const _ of [1, 2]) expect(await cycle()).toMatchObject({ hosts: ['(a)'], codes: ['state-missing'] });
  writeFiles(folder, { [PATH]: fleet('a') });
  expect(await cycle()).toMatchObject({ hosts: ['a'], codes: [] });
});
