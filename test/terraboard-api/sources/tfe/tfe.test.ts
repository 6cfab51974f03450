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
    area.workspaces.set('web', { versions: [], readable: false });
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

  it.each([
    ['a person', { lock: { by: 'users', reason: 'Year-end freeze' }, run: 'applied', intermediate: false }, true],
    ['a person, with a run queued behind it', { lock: { by: 'users', reason: '' }, run: 'pending' }, true],
    ['a person, on a server that tells no reason', { lock: { by: 'users' } }, true],
    ['a run that waits to be confirmed', { lock: { by: 'runs' }, run: 'planned', intermediate: false }, true],
    ['a run that applies', { lock: { by: 'runs' }, run: 'applying', intermediate: false }, false],
    ['a run that has just ended', { lock: { by: 'runs' }, run: 'applied' }, false],
    ['a run that the token may not see', { lock: { by: 'runs' } }, false],
    ['a person, while a run still applies', { lock: { by: 'users', reason: '' }, run: 'applying' }, false],
    ['a person, over a half-done version', { lock: { by: 'users', reason: '' }, intermediate: true }, false],
    ['the command line', { lock: { by: 'users', reason: 'Locked by OpenTofu' }, intermediate: false }, false],
    ['what may be the command line', { lock: { by: 'users' }, mode: 'local' }, false],
  ])('judges the lock of %s, and gives the id that force-unlock takes', async (_, facts, idle) => {
    const { area, source } = await prepare();
    Object.assign(area.workspaces.get('web')!, facts);
    expect({ idle: false, ...(await source.state('web'))!.lock }).toMatchObject({ id: 'bank/web', idle });
  });

  it('keeps all the sources of a server under one rate limit', async () => {
    const { area } = await prepare();
    const sources = await Promise.all([1, 2, 3].map(() => openWith(area.settings)));
    const start = performance.now();
    const early: unknown[] = [];
    area.gateway.before = ({ url }) => performance.now() - start < 900 && early.push(url);
    await Promise.all(sources.flatMap((source) => Array.from({ length: 11 }, () => source.list(['web']))));
    expect(early.length).toBeLessThan(30);
  });

  it('waits for X-RateLimit-Reset when others have spent the requests of its user', async () => {
    const { area, source } = await prepare();
    area.spent.push(...Array(30).fill(performance.now() - 700));
    expect(await source.paths()).toEqual(['web']);
    // The header is rounded, so the second try may come a moment early.
    expect(area.gateway.requests.length).toBeLessThanOrEqual(3);
  });

  it('starts again when a deletion shifts the pages', async () => {
    const { area, source } = await prepare();
    for (const name of ['a', 'b', 'c']) await area.put(name, FIRST);
    area.gateway.before = ({ url }) => url!.includes('number') && area.remove('web');
    await expect(source.list()).rejects.toMatchObject({ message: expect.stringContaining('changed while'), retry: {} });
    expect(await source.paths()).toEqual(['a', 'b', 'c']);
  });
});
