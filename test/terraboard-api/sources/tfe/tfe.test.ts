import { describe, expect, it } from 'vitest';
import { openWith } from '../../../support/backends/backend.js';
import { startTfe } from '../../../support/backends/tfe.js';
import { conformance, FIRST } from '../conformance.js';

describe('tfe source, on a stand-in', async () => {
  const tfe = await startTfe();

  conformance(() => tfe, { permission: 'state versions' });

  async function prepare() {
    const area = await tfe.area();
    await area.put('web', FIRST);
    return { area, source: await openWith(area.settings) };
  }

  it.each(['linked', 'redirected'] as const)('keeps the token from another host that it is %s to', async (how) => {
    const { area, source } = await prepare();
    area.links.content = how;
    expect(await source.text('web')).toBe(FIRST);
    expect(area.archivist.asked.map(({ headers }) => headers.authorization)).toEqual([undefined]);
  });

  it('does not take a state that it may not read for one that is empty', async () => {
    const { area, source } = await prepare();
    area.contents.clear();
    await expect(source.read('web')).rejects.toThrow(/404.*state versions/);
    area.workspaces.set('web', { versions: [], locked: false, readable: false });
    expect(await source.paths()).toEqual(['web']);
    await expect(source.read('web')).rejects.toThrow('Read state versions');
    area.workspaces.clear();
    await expect(source.list()).rejects.toThrow('the token sees none');
  });

  it('gives the author of each version that has one, and asks for a name once', async () => {
    const { area, source } = await prepare();
    for (const _ of [1, 2]) await area.put('web', FIRST);
    area.authors.set('sv-1', 'user-1').set('sv-2', 'user-1');
    area.users.set('user-1', 'lee');
    expect((await source.versions('web')).map(({ author }) => author)).toEqual(['lee', 'lee', undefined]);
    area.users.clear();
    expect([(await source.read('web'))!.author, (await source.read('web', 'sv-0'))!.author]).toEqual([
      'lee',
      undefined,
    ]);
  });

  it.each([
    [404, 'user-1'],
    [403, 'lee'],
    [503, 'lee'],
  ])("reads a state whose author gives %i, with the user's id, and later with %s", async (status, later) => {
    const { area, source } = await prepare();
    area.authors.set('sv-0', 'user-1');
    area.users.set('user-1', status);
    expect(await source.read('web')).toMatchObject({ version: 'sv-0', author: 'user-1' });
    area.users.set('user-1', 'lee');
    expect((await source.read('web'))!.author).toBe(later);
  });

  it('keeps under the rate limit', async () => {
    const { area, source } = await prepare();
    const start = performance.now();
    const early: unknown[] = [];
    area.gateway.before = ({ url }) => performance.now() - start < 900 && early.push(url);
    await Promise.all(Array.from({ length: 31 }, () => source.list(['web'])));
    expect(area.gateway.requests).toHaveLength(31);
    expect(early.length).toBeLessThan(30);
  });

  it('starts again when a deletion shifts the pages', async () => {
    const { area, source } = await prepare();
    for (const name of ['a', 'b', 'c']) await area.put(name, FIRST);
    area.gateway.before = ({ url }) => url!.includes('number') && area.remove('web');
    await expect(source.list()).rejects.toMatchObject({ message: expect.stringContaining('changed while'), retry: {} });
    expect(await source.paths()).toEqual(['a', 'b', 'c']);
  });
});
