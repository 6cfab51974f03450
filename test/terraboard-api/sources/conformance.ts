// The one suite that every source passes. Each source's test file runs it, and adds what is that source's own.
import { describe, expect, it } from 'vitest';
import { mapParallel } from '../../../terraboard-api/sources/parallel.js';
import { failureOf, LOCK, openWith, type Area, type Backend } from '../../support/backends/backend.js';
import type { Gateway } from '../../support/backends/gateway.js';
import { host, stateText } from '../../support/states.js';
import { overHttp } from './conformance-http.js';

interface Traits {
  workspaces: boolean;
  versions: boolean;
  /** Who a lock is said to be held by; false if locks do not show. */
  holder: string | false;
  /** Enough states for more than one page. */
  many: number;
  /** What an error names when the credentials are wrong; false if there are none. */
  permission: string | false;
  web: boolean;
  /** The oddest that the backend allows. */
  names: string[];
}

const NAMES = ['__proto__', 'prod.v1.tfstate', `결제 a+b&c=100%'"(x)!*`];
const USUAL = { names: NAMES, workspaces: true, versions: true, holder: LOCK.Who, many: 30, web: true };

/** Both have the same size and serial. */
export const FIRST = stateText([host('web01', { zone: '서울' })]);
export const SECOND = stateText([host('web02', { zone: '서울' })]);

export function conformance(backend: () => Backend, given: Partial<Traits> & Pick<Traits, 'permission'>) {
  const traits = { ...USUAL, ...given };

  /** An area with one state in it, and a source on it. */
  async function prepare(gateway?: Gateway) {
    const area: Area = await backend().area(gateway);
    const path = await area.put('web', FIRST);
    return { area, path, source: await openWith(area.settings) };
  }

  describe('conformance', () => {
    it('sees a state added, changed and deleted', async () => {
      const { area, path, source } = await prepare();
      expect(await source.list()).toMatchObject({ states: [{ path }], gaps: [] });
      expect(await source.text(path)).toBe(FIRST);

      const added = await area.put('db', FIRST);
      expect(await source.paths()).toEqual([path, added].sort());

      const before = await source.state(added);
      await area.put('db', SECOND);
      await expect.poll(async () => (await source.state(added))!.token).not.toBe(before!.token);
      expect(await source.text(added)).toBe(SECOND);

      await area.remove(added);
      expect(await source.list()).toMatchObject({ states: [{ path }], gaps: [] });
      expect((await source.list([added])).states.map((state) => state.path)).not.toContain(added);
      expect(await source.read(added)).toBeUndefined();
    });

    it('gives an unchanged state the same token, asked by path or after a restart', async () => {
      const { area, path, source } = await prepare();
      await expect.poll(async () => (await source.state(path))!.token).not.toMatch(/fresh/);
      const state = await source.state(path);
      await area.put('db', SECOND);
      expect(state!.token).toEqual(expect.any(String));
      expect((await source.list([path])).states).toContainEqual(state);
      expect(await (await openWith(area.settings)).state(path)).toEqual(state);
    });

    it('takes any name', async () => {
      const { area } = await prepare();
      const paths = [];
      for (const name of traits.names) paths.push(await area.put(name, SECOND));
      const source = await openWith(area.settings);
      for (const path of paths) {
        expect(await source.paths()).toContain(path);
        expect((await source.list([path])).states).toContainEqual(expect.objectContaining({ path }));
        expect(await source.text(path)).toBe(SECOND);
      }
    });

    it(traits.workspaces ? 'reports workspaces' : 'has only the default workspace', async () => {
      const { area, source } = await prepare();
      const path = await area.put('db', SECOND, 'staging');
      expect(await source.state(path)).toMatchObject({ workspace: traits.workspaces ? 'staging' : 'default' });
      expect(await source.text(path)).toBe(SECOND);
    });

    it(
      traits.holder ? 'shows a lock while it is held, on that state alone' : 'says that it shows no locks',
      async () => {
        const { area, path, source } = await prepare();
        expect(source.source.showsLocks).toBe(traits.holder !== false);
        if (!traits.holder) return;
        const other = await area.put('db', SECOND);
        const unlock = await area.lock!(path);
        expect(await source.paths()).toEqual([path, other].sort());
        expect((await source.state(path))!.lock).toMatchObject({ who: traits.holder });
        expect((await source.list([path])).states.find((state) => state.path === path)!.lock).toBeDefined();
        expect((await source.state(other))!.lock).toBeUndefined();
        expect(await source.text(path)).toBe(FIRST);

        const blind = await openWith({ ...area.settings, locks: false });
        expect([blind.source.showsLocks, (await blind.state(path))!.lock]).toEqual([false, undefined]);

        await unlock();
        expect((await source.state(path))!.lock).toBeUndefined();
      },
    );

    it('lists more than one page', async () => {
      const { area, path } = await prepare();
      const names = Array.from({ length: traits.many }, (_, index) => `app${index}`);
      const paths = await mapParallel(names, traits.web ? 8 : 1, (name) => area.put(name, FIRST));
      const source = await openWith({ ...area.settings, ...(await area.shortenPages?.()) });
      expect(await source.paths()).toEqual([path, ...paths].sort());
      if (traits.web) expect(area.gateway!.requests.length).toBeGreaterThan(1);
    });

    it('applies include and exclude', async () => {
      const { area, path } = await prepare();
      const other = await area.put('db', SECOND);
      expect(await (await openWith({ ...area.settings, include: `/${other}` })).paths()).toEqual([other]);
      expect(await (await openWith({ ...area.settings, exclude: `/${other}` })).paths()).toEqual([path]);
    });

    it('fails in an outage, and recovers', async () => {
      const { area, path, source } = await prepare();
      await source.list();
      const resume = await area.stop();
      const failures = await Promise.all([failureOf(source.list()), failureOf(source.read(path))]).finally(resume);
      for (const failure of failures) {
        expect(failure).toMatchObject({ name: 'SourceError', message: expect.stringMatching(/^cannot \w+ /) });
        if (traits.permission) expect(failure.retry).toBeDefined();
      }
      expect(await source.paths()).toEqual([path]);
    });

    if (traits.permission) {
      it('refuses wrong credentials, says what is needed and does not quote them', async () => {
        const { area, path } = await prepare();
        const source = await openWith({ ...area.settings, ...area.wrongCredentials });
        const failures = [await failureOf(source.list()), await failureOf(source.read(path))];
        expect(failures[0].message).toContain(traits.permission);
        for (const { message, retry } of failures) {
          expect(message).toMatch(/^cannot .*credentials/);
          expect(message).not.toContain('wrong-credential');
          expect(retry).toBeUndefined();
        }
      });
    }

    it('does not take a place that is missing for one that is empty', async () => {
      const { area } = await prepare();
      await expect((await openWith({ ...area.settings, ...area.elsewhere })).list()).rejects.toThrow(/^cannot /);
    });

    it('lets a corrupt or oversized state cost only itself', async () => {
      const { area, path } = await prepare();
      const corrupt = await area.put('broken', FIRST.slice(0, 100));
      const large = await area.put('db', FIRST.padEnd(2 ** 17 + 1));
      const source = await openWith(area.settings, { maxBytes: 2 ** 17 });
      expect(await source.paths()).toEqual([path, corrupt, large].sort());
      expect(await source.text(corrupt)).toBe(FIRST.slice(0, 100));
      await expect(source.read(large)).rejects.toThrow('larger than the limit of 0.125 MiB');
      expect(await source.text(path)).toBe(FIRST);
    });

    it(traits.versions ? 'offers versions, newest first' : 'offers no versions', async () => {
      const { area, path, source } = await prepare();
      expect(source.source.versions !== undefined).toBe(traits.versions);
      if (!traits.versions) return;
      const later = ['2', '3', '4', '5'].map((serial) => stateText([], { serial }));
      for (const content of later) await area.put('web', content);
      await area.put('web2', SECOND);
      const unlock = await area.lock!(path);
      await unlock();
      const contents = await Promise.all((await source.versions(path)).map(({ id }) => source.text(path, id)));
      expect(contents.filter((content) => content !== undefined)).toEqual([FIRST, ...later].reverse());
      expect(await source.versions(path, 2)).toEqual((await source.versions(path)).slice(0, 2));
      expect(typeof (await openWith({ ...area.settings, versions: false })).source.versions).toBe('undefined');
    });

    if (traits.web) overHttp(prepare, FIRST);
  });
}
