import { once } from 'node:events';
import { connect as connectSocket, createServer, type AddressInfo } from 'node:net';
import { join } from 'node:path';
import { pipeline } from 'node:stream';
import { text } from 'node:stream/consumers';
import { gzipSync } from 'node:zlib';
import fc from 'fast-check';
import { afterEach, describe, expect, it, vi } from 'vitest';
import { connect } from '../../../core/client/connect.js';
import { createApi } from '../../../core/client/request.js';
import { ApiError } from '../../../core/model/errors.js';
import { afterFile } from '../../support/cleanup.js';
import { tempFolder } from '../../support/files.js';
import { selfSigned } from '../../support/http.js';
import { sendJson, startMock } from '../../support/mock-api.js';
import { freePort } from '../../support/processes.js';

const TOKEN = 'a-token-that-must-not-show';

describe.each([
  ['undici', connect],
  ['the global fetch', createApi],
])('a request through %s', (_, open) => {
  it('keeps the path prefix, repeats lists, and sends the token and the body', async () => {
    const mock = await startMock((request, response) => void text(request).then((body) => sendJson(response, [body])));
    const api = open({ url: `${mock.url}/kabang//`, token: `${TOKEN}\n` });
    const query = { type: ['a b', 'c&d'], since: undefined, wait: 0 };
    expect(await api.request('/api/x', { method: 'POST', query, body: '"한"' })).toEqual(['"한"']);
    expect(mock.requests[0]).toMatchObject({
      url: '/kabang/api/x?type=a+b&type=c%26d&wait=0',
      headers: { authorization: `Bearer ${TOKEN}`, 'content-type': 'application/json' },
    });
  });

  it('sends a login in the URL as basic auth, and never shows it', async () => {
    const mock = await startMock((_request, response) => response.writeHead(401).end('no'));
    const api = open({ url: mock.url.replace('//', '//me:p%40ß%@') });
    expect(api.url).toBe(mock.url);
    await expect(api.request('/x')).rejects.toThrow(`HTTP 401: ${mock.url}/x did not answer as Kabang does`);
    expect(mock.requests[0]?.headers.authorization).toBe(`Basic ${Buffer.from('me:p@ß%').toString('base64')}`);
  });

  it('asks for gzip and unpacks it', async () => {
    const mock = await startMock((_request, response) =>
      response.writeHead(200, { 'content-encoding': 'gzip' }).end(gzipSync('{"a":"한"}')),
    );
    expect(await open(mock).request('/')).toEqual({ a: '한' });
    expect(mock.requests[0]?.headers['accept-encoding']).toContain('gzip');
  });

  it('turns an error body back into an ApiError, without a token that it quotes', async () => {
    const mock = await startMock((_request, response) => sendJson(response, { error: 'No', details: TOKEN }, 503));
    const error = await open({ url: mock.url, token: TOKEN })
      .request('/')
      .catch((thrown) => thrown);
    expect(error).toBeInstanceOf(ApiError);
    expect(error).toMatchObject({ status: 503, error: 'No', details: '(sensitive)' });
  });

  it('follows no redirect, so the token reaches no other origin', async () => {
    const other = await startMock((_request, response) => sendJson(response, {}));
    const mock = await startMock((_request, response) =>
      response.writeHead(302, { location: `${other.url}/login?ticket=secret` }).end(),
    );
    const request = open({ url: mock.url, token: TOKEN }).request('/x');
    await expect(request).rejects.toThrow(`${mock.url}/x redirects to ${other.url}/login, and`);
    expect(other.requests).toEqual([]);
  });

  it.each([
    ['a page', { 'content-type': 'text/html; charset=utf-8' }, '<html>', 'answered with text/html, not JSON'],
    ['nothing', {}, '', 'answered with untyped data, not JSON'],
    ['half of some JSON', { 'content-type': 'application/json' }, '{"states":[', 'is cut off'],
    ['half of some gzip', { 'content-encoding': 'gzip' }, gzipSync('[1,2,3]').subarray(0, 12), /cut off|not JSON/],
  ])('fails on a 200 with %s', async (_title, headers, body, message) => {
    const mock = await startMock((_request, response) => response.writeHead(200, headers).end(body));
    await expect(open(mock).request('/')).rejects.toThrow(message);
  });

  it('fails when the connection drops, even after text that is valid JSON', async () => {
    const mock = await startMock((request, response) => response.write('[]', () => request.socket.end()));
    await expect(open(mock).request('/x')).rejects.toThrow(`The answer of ${mock.url}/x is cut off`);
  });

  it('names the place and the cause when nothing listens', async () => {
    const url = `http://127.0.0.1:${await freePort()}`;
    await expect(open({ url }).request('/x')).rejects.toThrow(`Cannot reach ${url}/x: connect ECONNREFUSED`);
  });

  it('times out on a body that stalls, counting the time that the server was asked to wait', async () => {
    const mock = await startMock((_request, response) => response.write('['));
    const request = open({ url: mock.url, timeoutMs: 50 }).request('/', { heldMs: 50 });
    await expect(request).rejects.toThrow('did not answer in full within 100ms');
  });

  it('times out on a TLS handshake that stalls', async () => {
    const silent = createServer((socket) => afterFile(() => socket.destroy())).listen(0, '127.0.0.1');
    afterFile(() => silent.close());
    await once(silent, 'listening');
    const url = `https://127.0.0.1:${(silent.address() as AddressInfo).port}`;
    await expect(open({ url, timeoutMs: 50 }).request('/')).rejects.toThrow('within 50ms');
  });

  it("ends with the caller's own reason when the caller aborts", async () => {
    const stop = new AbortController();
    const mock = await startMock(() => stop.abort(new Error('stopping')));
    await expect(open(mock).request('/', { signal: stop.signal })).rejects.toThrow(/^stopping$/);
  });
});

it('trusts a private authority only when it is given', async () => {
  const tls = selfSigned();
  const { port } = await startMock((_request, response) => sendJson(response, 'hello'), tls);
  const url = `https://localhost:${port}`;
  const caFile = join(tempFolder({ 'ca.pem': tls.cert }), 'ca.pem');
  expect(await connect({ url, caFile }).request('/')).toBe('hello');
  await expect(connect({ url }).request('/')).rejects.toThrow(/Cannot reach .*self.signed certificate/);
});

describe('settings', () => {
  it.each(['localhost:8080', 'ftp://me:hunter2@host', 'http://me:hunter2@', 'http://host/?a=hunter2', ''])(
    'refuses the URL %j without repeating it',
    (url) => expect(() => createApi({ url })).toThrow(/^The API's URL must look like [^2]*$/),
  );

  it('refuses a token that cannot be sent, or that competes with a login', () => {
    expect(() => createApi({ url: 'http://localhost', token: 'a\nb' })).toThrow(/^The token holds a line break/);
    expect(() => createApi({ url: 'http://a:b@localhost', token: 'c' })).toThrow('not both');
  });

  it('refuses a CA file that is missing or holds no certificate', () => {
    const folder = tempFolder({ 'ca.pem': 'hello' });
    const url = 'https://localhost';
    expect(() => connect({ url, caFile: join(folder, 'none.pem') })).toThrow(/Cannot read the CA file.*none\.pem/);
    expect(() => connect({ url, caFile: join(folder, 'ca.pem') })).toThrow('ca.pem holds no PEM certificate');
  });

  it('carries any text in a query or a password unchanged', async () => {
    const anyText = fc.string({ unit: 'grapheme' });
    const property = fc.asyncProperty(anyText, anyText, anyText, async (name, value, password) => {
      const api = createApi({
        url: `http://me:${encodeURIComponent(password)}@localhost`,
        fetch: async (url, { headers }) => Response.json([[...new URL(url).searchParams], headers.authorization]),
      });
      expect(await api.request('/', { query: { [name]: value } })).toEqual([
        [[name, value]],
        `Basic ${Buffer.from(`me:${password}`).toString('base64')}`,
      ]);
    });
    await fc.assert(property);
  });
});

describe('proxy variables', () => {
  afterEach(() => void vi.unstubAllEnvs());

  function useProxy(url: string) {
    for (const name of Object.keys(process.env)) if (/proxy$/i.test(name)) vi.stubEnv(name, undefined);
    vi.stubEnv('HTTP_PROXY', url).stubEnv('HTTPS_PROXY', url);
  }

  it('sends plain HTTP through the proxy without a tunnel', async () => {
    const proxy = await startMock((request, response) => sendJson(response, request.url));
    useProxy(proxy.url.replace('//', '//me:pw@'));
    expect(await connect({ url: 'http://kabang.invalid:8080' }).request('/x')).toBe('http://kabang.invalid:8080/x');
    expect(proxy.requests[0]?.headers['proxy-authorization']).toBe(`Basic ${btoa('me:pw')}`);
  });

  it("tunnels HTTPS, checks the server's name inside, and shows the proxy no token", async () => {
    const tls = selfSigned();
    const mock = await startMock((_request, response) => sendJson(response, 'hello'), tls);
    const proxy = await startMock(() => {});
    const tunnels: unknown[] = [];
    proxy.server.on('connect', ({ url, headers }, client) => {
      tunnels.push([url, headers.authorization]);
      client.write('HTTP/1.1 200 OK\r\n\r\n');
      pipeline(client, connectSocket(mock.port, '127.0.0.1'), client, () => {});
    });
    useProxy(proxy.url);
    const caFile = join(tempFolder({ 'ca.pem': tls.cert }), 'ca.pem');
    const request = connect({ url: 'https://kabang.invalid', token: TOKEN, caFile }).request('/');
    // The authority is accepted: what fails is that the certificate is for localhost.
    await expect(request).rejects.toThrow("does not match certificate's altnames");
    expect(tunnels).toEqual([['kabang.invalid:443', undefined]]);
  });

  it('reaches loopback directly', async () => {
    const [proxy, mock] = await Promise.all(
      ['proxy', 'direct'].map((name) => startMock((_request, response) => sendJson(response, name))),
    );
    useProxy(proxy!.url);
    expect(await connect(mock!).request('/')).toBe('direct');
  });
});
