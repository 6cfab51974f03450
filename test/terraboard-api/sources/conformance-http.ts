// The part of the conformance suite for sources that speak HTTP: what gateways, proxies and TLS can do to them.
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { failureOf, openWith, type Area } from '../../support/backends/backend.js';
import { startGateway, startProxy, startStandIn, type Gateway } from '../../support/backends/gateway.js';
import { tempFolder, writeFiles } from '../../support/files.js';
import { selfSigned } from '../../support/http.js';

type Prepared = { area: Area; path: string; source: Awaited<ReturnType<typeof openWith>> };

/** `prepare` gives a source with one state, which holds `content`. */
export function overHttp(prepare: (gateway?: Gateway) => Promise<Prepared>, content: string) {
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
    for (const call of [
      (signal: AbortSignal) => source.source.list(signal),
      (signal: AbortSignal) => source.source.read(path, signal),
    ]) {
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
    expect(await (await openWith(trusting, { folder })).text(path)).toBe(content);

    const proxy = await startProxy();
    const proxied = await openWith({ ...trusting, proxy: `http://kim:p%40ss@${proxy.host}` }, { folder });
    expect(await proxied.paths()).toEqual([path]);
    expect(proxy.seen).toContainEqual({ method: 'CONNECT', authorization: `Basic ${btoa('kim:p@ss')}` });
  });

  it('shows a renewed client certificate, and keeps it when the next is bad', async () => {
    const [server, revoked, renewed] = [selfSigned(), selfSigned(), selfSigned()];
    const { area, path } = await prepare(await startGateway({ ...server, ca: renewed.cert, requestCert: true }));
    const folder = tempFolder({ ca: server.cert, cert: revoked.cert, key: revoked.key });
    const source = await openWith(
      { ...area.settings, 'ca-file': 'ca', 'cert-file': 'cert', 'key-file': 'key' },
      { folder },
    );
    await expect(source.list()).rejects.toThrow();

    writeFiles(folder, { cert: renewed.cert, key: renewed.key });
    expect(source.credentials[0].renew()).toBe(true);
    writeFiles(folder, { ca: server.cert.slice(0, 100) });
    expect(() => source.credentials[0].renew()).toThrow('not in PEM form');
    expect(await source.paths()).toEqual([path]);
  });

  it('forwards plain HTTP through a proxy', async () => {
    const { area, path } = await prepare();
    const proxy = await startProxy();
    expect(await (await openWith({ ...area.settings, proxy: `http://${proxy.host}` })).text(path)).toBe(content);
    expect(proxy.seen.map(({ method }) => method)).toContain('GET');
    expect(proxy.seen.length).toBeGreaterThanOrEqual(area.gateway!.requests.length);
  });
}
