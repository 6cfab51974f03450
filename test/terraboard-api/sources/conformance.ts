// The one suite that every source passes. Each source's test file runs it, and adds what is that source's own.
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { mapParallel } from '../../../terraboard-api/sources/parallel.js';
import { failureOf, LOCK, openWith, type Area, type Backend } from '../../support/backends/backend.js';
import { startGateway, startProxy, startStandIn, type Gateway } from '../../support/backends/gateway.js';
import { tempFolder } from '../../support/files.js';
import { selfSigned } from '../../support/http.js';
import { host, stateText } from '../../support/states.js';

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
}

const USUAL = { workspaces: true, versions: true, holder: LOCK.Who, many: 30, web: true };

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
      for (const name of ['__proto__', `결제 a+b&c=100%'"(x)!*`]) paths.push(await area.put(name, SECOND));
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
      await (
        await area.lock!(path)
      )();
      const contents = await Promise.all((await source.versions(path)).map(({ id }) => source.text(path, id)));
      expect(contents.filter((content) => content !== undefined)).toEqual([FIRST, ...later].reverse());
      expect(await source.versions(path, 2)).toEqual((await source.versions(path)).slice(0, 2));
      expect((await openWith({ ...area.settings, versions: false })).source.versions).toBeUndefined();
    });

    if (traits.web) overHttp(prepare);
  });
}

type Prepared = { area: Area; path: string; source: Awaited<ReturnType<typeof openWith>> };

function overHttp(prepare: (gateway?: Gateway) => Promise<Prepared>) {
  it.each([
    ['a login page', 200, '<!DOCTYPE html><html><body>Sign in</body></html>'],
    ['a login page in XML', 200, '<html><body>Sign in</body></html>'],
    ['a refusal', 403, 'Forbidden'],
    ['a bad gateway', 502, '<html>Bad gateway</html>'],
  ])('takes %s for a failure', async (_, status, body) => {
    const { area, path, source } = await prepare();
    area.gateway!.instead = (_, response) => response.writeHead(status, { 'content-type': 'text/html' }).end(body);
    for (const call of [source.list, () => source.read(path)]) {
      expect((await failureOf(call())).message).toMatch(
        status === 200 ? /not the backend's own/ : `answered ${status}`,
      );
    }
  });

  it("takes a gateway's 404 for a failure", async () => {
    const { area, source } = await prepare();
    area.gateway!.instead = (_, response) => response.writeHead(404).end('404 page not found');
    await expect(source.list()).rejects.toThrow(/^cannot /);
  });

  it('takes an answer that is cut off for a failure that may pass', async () => {
    const { area, path, source } = await prepare();
    area.gateway!.instead = (_, response) =>
      response.writeHead(200, { 'content-length': 999 }).write('{"a', () => response.destroy());
    expect((await failureOf(source.list())).retry).toEqual({});
    expect((await failureOf(source.read(path))).retry).toEqual({});
  });

  it.each([429, 503])('passes on the Retry-After of a %i, and does not retry by itself', async (status) => {
    const { area, path, source } = await prepare();
    area.gateway!.instead = (_, response) => response.writeHead(status, { 'retry-after': '7' }).end();
    expect((await failureOf(source.read(path))).retry).toEqual({ afterMs: 7000 });
    expect(area.gateway!.requests).toHaveLength(1);
    expect((await failureOf(source.list())).retry).toEqual({ afterMs: 7000 });
  });

  it('gives up when its signal aborts', async () => {
    const { area, path, source } = await prepare();
    for (const call of [source.source.list, (signal: AbortSignal) => source.source.read(path, signal)]) {
      const controller = new AbortController();
      area.gateway!.instead = () => controller.abort();
      await expect(call(controller.signal)).rejects.toThrow('timeout');
    }
  });

  it('sends no credential to another origin on a redirect', async () => {
    const { area, path, source } = await prepare();
    const other = await startStandIn(() => ({ status: 403 }));
    area.gateway!.instead = (_, response) =>
      response.writeHead(307, { location: `${other.url}/moved?key=signed` }).end();
    for (const call of [source.list, () => source.read(path)])
      expect((await failureOf(call())).message).not.toContain('signed');
    const sent = other.asked.flatMap(({ headers }) => Object.keys(headers));
    expect(sent.filter((name) => !['host', 'connection', 'user-agent'].includes(name))).toEqual([]);
  });

  it('trusts a private CA, shows a client certificate, and tunnels through a proxy', async () => {
    const [server, client] = [selfSigned(), selfSigned()];
    const { area, path, source } = await prepare(await startGateway({ ...server, ca: client.cert, requestCert: true }));
    await expect(source.list()).rejects.toThrow('set ca-file');

    const folder = tempFolder({ 'ca.pem': server.cert, 'cert.pem': client.cert, 'key.pem': client.key });
    const trusting = {
      ...area.settings,
      'ca-file': 'ca.pem',
      'cert-file': 'cert.pem',
      'key-file': join(folder, 'key.pem'),
    };
    expect(await (await openWith(trusting, { folder })).text(path)).toBe(FIRST);

    const proxy = await startProxy();
    const proxied = await openWith({ ...trusting, proxy: `http://kim:p%40ss@${proxy.host}` }, { folder });
    expect(await proxied.paths()).toEqual([path]);
    expect(proxy.seen).toContainEqual({ method: 'CONNECT', authorization: `Basic ${btoa('kim:p@ss')}` });
  });

  it('forwards plain HTTP through a proxy', async () => {
    const { area, path } = await prepare();
    const proxy = await startProxy();
    expect(await (await openWith({ ...area.settings, proxy: `http://${proxy.host}` })).text(path)).toBe(FIRST);
    expect(proxy.seen.map(({ method }) => method)).toContain('GET');
    expect(proxy.seen.length).toBeGreaterThanOrEqual(area.gateway!.requests.length);
  });
}
