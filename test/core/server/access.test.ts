import fc from 'fast-check';
import { Gauge } from 'prom-client';
import { describe, expect, test } from 'vitest';
import { ApiError } from '../../../core/model/errors.js';
import { exposureProblem } from '../../../core/server/addresses.js';
import { bearer } from '../../support/http.js';
import { CONFINED, DISCOVERY, PLANS, READ, sampleServer, TOKENS } from './support.js';

describe('tokens', async () => {
  const { app, lines } = await sampleServer({ tokens: TOKENS });

  test.each([
    ['GET', '/caller', [200, 200, 403, 200]],
    ['HEAD', '/caller', [200, 200, 403, 200]],
    ['GET', '/%63aller', [200, 200, 403, 200]],
    ['POST', '/write', [403, 403, 200, 403]],
    ['GET', '/either?view=discovery', [200, 200, 403, 200]],
    ['GET', '/either', [403, 200, 403, 403]],
    ['GET', '/either?view=discovery&view=all', [403, 400, 403, 403]],
  ] as const)('%s %s answers by scope', async (method, url, statuses) => {
    const answers = await Promise.all(TOKENS.map(({ token }) => app.inject({ method, url, headers: bearer(token) })));
    expect(answers.map(({ statusCode }) => statusCode)).toEqual(statuses);
    expect((await app.inject({ method, url })).statusCode).toBe(401);
  });

  test('a route learns the name and confinement of a token, and not the token', async () => {
    const answer = await app.inject({ url: '/caller', headers: bearer(CONFINED.token) });
    expect(answer.json()).toEqual({ name: 'pay', scopes: ['discovery'], only: { project: ['pay'] } });
  });

  test('a browser is asked for a password, which is the token, colons and all', async () => {
    expect((await app.inject('/caller')).headers['www-authenticate']).toContain(
      'Basic realm="Kabang", charset="UTF-8"',
    );
    const basic = (login: string) => app.inject({ url: '/caller', headers: { authorization: `basic ${btoa(login)}` } });
    expect((await basic(`anyone:${READ.token}`)).json().name).toBe('auditor');
    expect((await basic(`:${READ.token}`)).json().name).toBe('auditor');
    expect((await basic(`${DISCOVERY.token}:`)).statusCode).toBe(401);
  });

  test('no other Authorization header opens anything', async () => {
    const nearMiss = fc.constantFrom('', DISCOVERY.token.slice(0, -1), `${DISCOVERY.token}x`, DISCOVERY.name);
    const scheme = fc.constantFrom('', 'Bearer ', 'Basic ', 'Token ');
    await fc.assert(
      fc.asyncProperty(scheme, fc.oneof(nearMiss, fc.string()), async (start, rest) => {
        const answer = await app.inject({ url: '/caller', headers: { authorization: start + rest } });
        expect(answer.statusCode).toBe(401);
      }),
    );
  });

  test('a body is not read before its sender is known', async () => {
    const headers = { 'content-type': 'application/json' };
    expect((await app.inject({ method: 'POST', url: '/write', headers, body: '{' })).statusCode).toBe(401);
  });

  test('writes and refusals are logged by name; polls and tokens are not', () => {
    const log = lines.join('');
    expect(log).toContain('INFO  POST /write answered 200 token=ci');
    expect(log).toContain('WARN  GET /caller answered 403 token=ci');
    expect(log).not.toContain('GET /caller answered 200');
    for (const { token } of TOKENS) expect(log).not.toContain(token.slice(0, -1));
  });
});

test('a client stuck on a wrong token cannot flood the log', async () => {
  const { app, lines } = await sampleServer({ tokens: TOKENS });
  for (let count = 0; count < 150; count += 1) await app.inject({ url: '/caller', headers: bearer('wrong') });
  // The requests may straddle two minutes.
  expect(lines.length).toBeGreaterThanOrEqual(60);
  expect(lines.length).toBeLessThanOrEqual(120);
});

test('a route without a scope cannot be registered', async () => {
  const { app } = await sampleServer();
  expect(() => app.get('/open', () => 'hello')).toThrow('GET /open declares no config.scope');
});

test('readiness and metrics name sources only to those who see the whole fleet', async () => {
  const ready = () => Promise.reject(new ApiError(503, 'Not ready', 'The source cards has not been listed.'));
  const { app } = await sampleServer({ tokens: TOKENS }, { ready });
  new Gauge({ name: 'up', help: 'Up.', labelNames: ['source'], registers: [app.metrics] }).set({ source: 'cards' }, 1);
  const ask = (url: string, token: string) => app.inject({ url, headers: bearer(token) });

  expect((await ask('/readyz', DISCOVERY.token)).json().details).toContain('cards');
  for (const token of ['unknown', PLANS.token, CONFINED.token]) {
    const answer = await ask('/readyz', token);
    expect(answer.statusCode).toBe(503);
    expect(answer.body).not.toContain('cards');
  }
  const whole = (await ask('/metrics', DISCOVERY.token)).body;
  expect(whole).toContain('up{source="cards"} 1');
  expect(whole).toContain('kabang_http_requests_total{route="/readyz",status="503"} 4');
  const confined = (await ask('/metrics', CONFINED.token)).body;
  expect(confined).toContain('process_cpu_seconds_total');
  expect(confined).not.toContain('cards');
});

test('identity headers count only from a listed proxy, and grant nothing', async () => {
  const { app } = await sampleServer({ tokens: TOKENS, trustedProxies: ['10.1.0.0/16', 'fd00::1'] });
  const identity = { 'x-forwarded-user': Buffer.from('미나').toString('latin1'), 'x-forwarded-email': 'm@example.com' };
  const headers = { ...identity, ...bearer(READ.token), 'x-forwarded-for': '10.1.0.1' };
  const from = async (remoteAddress: string) => (await app.inject({ url: '/caller', remoteAddress, headers })).json();
  for (const address of ['10.1.2.3', '::ffff:10.1.2.3', 'fd00::1']) {
    expect((await from(address)).identity).toEqual({ user: '미나', email: 'm@example.com' });
  }
  for (const address of ['10.2.0.1', '127.0.0.1']) expect((await from(address)).identity).toBeUndefined();
  expect((await app.inject({ url: '/caller', remoteAddress: '10.1.2.3', headers: identity })).statusCode).toBe(401);
});

describe('without tokens', async () => {
  const { app } = await sampleServer({ baseUrl: { path: '', origin: 'https://ops.example.com' } });

  test.each([
    ['localhost:8080', 200],
    ['LOCALHOST', 200],
    ['127.0.0.2:1', 200],
    ['[::1]:8080', 200],
    ['ops.example.com', 200],
    ['other.example.com', 403],
    ['127.0.0.1.example.com', 403],
    ['localhost.example.com:8080', 403],
  ])('Host: %s answers %i', async (host, status) => {
    expect((await app.inject({ url: '/caller', headers: { host } })).statusCode).toBe(status);
  });

  test.each([
    [{}, 200],
    [{ 'sec-fetch-site': 'same-origin', origin: 'http://localhost:80' }, 200],
    [{ origin: 'http://localhost:80' }, 200],
    [{ origin: 'https://ops.example.com' }, 200],
    [{ origin: 'http://localhost:3000' }, 403],
    [{ origin: 'null' }, 403],
    [{ 'sec-fetch-site': 'same-site', origin: 'http://localhost:3000' }, 403],
    [{ 'sec-fetch-site': 'cross-site' }, 403],
  ])('a write with %j answers %i', async (headers, status) => {
    expect((await app.inject({ method: 'POST', url: '/write', headers })).statusCode).toBe(status);
  });

  test('only loopback may be listened on, unless that is waived', () => {
    const on = (host: string, more = {}) => exposureProblem({ listen: { host, port: 80 }, ...more });
    for (const host of ['127.0.0.1', '127.9.9.9', '::1', 'localhost']) expect(on(host)).toBeUndefined();
    for (const host of ['0.0.0.0', '::', '10.0.0.1', 'kabang']) expect(on(host)).toContain('--no-auth');
    expect(on('0.0.0.0', { tokens: [] })).toContain('--no-auth');
    expect(on('0.0.0.0', { noAuth: true })).toBeUndefined();
    expect(on('0.0.0.0', { tokens: TOKENS })).toBeUndefined();
  });
});

describe('CORS', () => {
  const origin = 'https://portal.example.com';
  const preflight = { origin, 'access-control-request-method': 'POST' };

  test('is off unless configured', async () => {
    const { app } = await sampleServer();
    const answers = [
      await app.inject({ url: '/caller', headers: { origin } }),
      await app.inject({ method: 'OPTIONS', url: '/write', headers: preflight }),
    ];
    for (const { headers } of answers) expect(headers['access-control-allow-origin']).toBeUndefined();
  });

  test('opens the listed origins, which still need a token', async () => {
    const { app } = await sampleServer({ tokens: TOKENS, corsOrigins: [origin] });
    const allowed = { 'access-control-allow-origin': origin };
    const write = (headers: object) =>
      app.inject({ method: 'POST', url: '/write', headers: { origin, 'sec-fetch-site': 'cross-site', ...headers } });
    const asked = await app.inject({ method: 'OPTIONS', url: '/write', headers: preflight });
    expect(asked).toMatchObject({ statusCode: 204, headers: allowed });
    expect(asked.headers['access-control-allow-credentials']).toBeUndefined();
    expect(await write({})).toMatchObject({ statusCode: 401, headers: allowed });
    expect(await write(bearer(PLANS.token))).toMatchObject({ statusCode: 200, headers: allowed });
    const foreign = await write({ ...bearer(PLANS.token), origin: 'https://other.example.com' });
    expect(foreign.statusCode).toBe(403);
    expect(foreign.headers['access-control-allow-origin']).toBeUndefined();
    expect((await app.inject('/nothing')).statusCode).toBe(404);
  });
});
