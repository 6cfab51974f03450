import { describe, expect, it } from 'vitest';
import { failureOf, openWith } from '../../../support/backends/backend.js';
import { startGateway, startStandIn } from '../../../support/backends/gateway.js';
import { startHttp } from '../../../support/backends/http.js';
import { tempFolder } from '../../../support/files.js';
import { selfSigned } from '../../../support/http.js';
import { conformance, FIRST } from '../conformance.js';

describe('http source', async () => {
  const http = await startHttp();

  conformance(() => http, { permission: 'the right to read it', workspaces: false, versions: false, holder: false });

  it('has a quiet time only if it is given one', async () => {
    const { settings } = await http.area();
    expect([(await openWith(settings)).quietMs, (await openWith({ ...settings, quiet: '5s' })).quietMs]).toEqual([
      undefined,
      5000,
    ]);
  });

  it('sends credentials from the URL and headers, and shows them in no path or message', async () => {
    const server = await startStandIn(({ url }) =>
      url.searchParams.get('name') === 'db' ? { status: 500 } : { body: FIRST },
    );
    const url = ['web', 'db'].map(
      (name) => `${server.url.replace('//', '//kim:url%40secret@')}/state?name=${name}&key=query-secret`,
    );
    const listing = await (await openWith({ type: 'http', url, headers: { 'X-Key': 'header-secret' } })).list();
    expect(listing).toMatchObject({
      states: [{ path: expect.stringMatching(/^state~\w{8}$/) }],
      gaps: [expect.stringContaining('500')],
    });
    expect(JSON.stringify(listing)).not.toContain('secret');
    expect(server.asked[0]!.headers).toMatchObject({
      authorization: `Basic ${btoa('kim:url@secret')}`,
      'x-key': 'header-secret',
    });
  });

  it('takes a 404 for a deletion only once the address has given a state', async () => {
    let exists = false;
    const server = await startStandIn(() => (exists ? { body: FIRST } : { status: 404 }));
    const source = await openWith({ type: 'http', url: server.url });
    await expect(source.list()).rejects.toThrow('404');
    exists = true;
    expect(await source.paths()).toEqual(['state']);
    exists = false;
    expect(await source.paths()).toEqual([]);
  });

  it('takes a first 404 for no state if it may be empty', async () => {
    const { url } = await startStandIn(() => ({ status: 404 }));
    expect(await (await openWith({ type: 'http', url, 'allow-empty': true })).list()).toEqual({ states: [], gaps: [] });
  });

  it('takes a 204 for an empty state', async () => {
    const source = await openWith({ type: 'http', url: (await startStandIn(() => ({ status: 204 }))).url });
    expect([await source.paths(), await source.text('state')]).toEqual([['state'], '']);
  });

  it('keeps credentials on a redirect within the origin, and ends a loop', async () => {
    const server = await startStandIn(({ url, headers }) =>
      url.pathname === '/new'
        ? { body: headers.authorization }
        : { status: 302, headers: { location: url.pathname.replace('old', 'new') } },
    );
    const source = await openWith({ type: 'http', url: [`${server.url}/old`, `${server.url}/loop`], username: 'kim' });
    expect(await source.text('old')).toBe(`Basic ${btoa('kim:')}`);
    await expect(source.read('loop')).rejects.toThrow('more than 5 times');
  });

  it('does not follow a redirect from HTTPS to HTTP', async () => {
    const certificate = selfSigned();
    const [gateway, plain] = [await startGateway(certificate), await startStandIn(() => ({ body: FIRST }))];
    gateway.instead = (_, response) => response.writeHead(302, { location: plain.url }).end();
    const source = await openWith(
      { type: 'http', url: gateway.url, 'ca-file': 'ca' },
      { folder: tempFolder({ ca: certificate.cert }) },
    );
    await expect(source.list()).rejects.toThrow('not followed');
  });

  it.each([
    ['announced', { 'content-length': 2 ** 30 }],
    ['endless', {}],
  ])('stops downloading an %s body beyond the limit', async (_, headers) => {
    const gateway = await startGateway();
    gateway.instead = (_, response) => {
      const more = () => response.write(Buffer.alloc(2 ** 20, ' '));
      response.writeHead(200, headers).on('drain', more);
      more();
    };
    const source = await openWith({ type: 'http', url: gateway.url }, { maxBytes: 2 ** 20 });
    expect(await failureOf(source.read('state'))).toMatchObject({
      message: expect.stringContaining('limit of 1 MiB'),
      retry: undefined,
    });
  });

  it('reads a Retry-After that is a date', async () => {
    const headers = { 'retry-after': new Date(Date.now() + 7_200_000).toUTCString() };
    const source = await openWith({ type: 'http', url: (await startStandIn(() => ({ status: 503, headers }))).url });
    expect(Math.round((await failureOf(source.list())).retry.afterMs / 3_600_000)).toBe(2);
  });
});
