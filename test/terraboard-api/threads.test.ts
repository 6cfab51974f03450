import { randomBytes } from 'node:crypto';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { expect, onTestFinished, test } from 'vitest';
import { openThreads } from '../../terraboard-api/threads.js';
import { ROOT, tempFolder } from '../support/files.js';

function start() {
  const worker = `import { serveCalls } from '${pathToFileURL(join(ROOT, 'dist/terraboard-api/threads.js')).href}';
    export default serveCalls(() => ({ sizes: (...all) => all.map((each) => each.length), die: () => process.exit(1), hang: () => new Promise(() => {}) }));`;
  const file = pathToFileURL(join(tempFolder({ 'worker.mjs': worker }), 'worker.mjs'));
  const { serving, close } = openThreads<{ sizes(...all: Uint8Array[]): number[]; die(): void; hang(): void }>(file);
  onTestFinished(close);
  return { service: serving({}), close };
}

test('only the first argument is handed over: what a state has published stays readable while it is ingested', async () => {
  const [state, published] = [1, 2].map(() => new Uint8Array(randomBytes(100_000)));
  expect(await start().service.sizes(state, published)).toEqual([100_000, 100_000]);
  expect([state.length, published.length]).toEqual([0, 100_000]);
});

test('a thread that dies costs only its call', async () => {
  const { service } = start();
  await expect(service.die()).rejects.toThrow(/exited/);
  expect(await service.sizes(new Uint8Array(3))).toEqual([3]);
});

test('a call that waits for a thread that dies is not left waiting', async () => {
  const { service } = start();
  const outcomes = await Promise.allSettled([service.die(), service.sizes(new Uint8Array(3))]);
  expect(outcomes).toMatchObject([{ status: 'rejected' }, { status: 'rejected' }]);
  expect(await service.sizes(new Uint8Array(3))).toEqual([3]);
});

test('no thread starts after closing, even if none had started before', async () => {
  const { serving, warm, close } = openThreads<{ any(): void }>(new URL('file:///no-such-worker.js'), {
    resident: true,
  });
  await close();
  warm();
  await expect(serving({}).any()).rejects.toThrow('the server is stopping');
});

test('closing lets a call under way finish, but does not wait for ever', async () => {
  const { service, close } = start();
  const outcomes = Promise.allSettled([service.sizes(new Uint8Array(3)), service.hang()]);
  await close();
  expect(await outcomes).toMatchObject([{ value: [3] }, { status: 'rejected' }]);
});
