import { Readable } from 'node:stream';
import { describe, expect, test } from 'vitest';
import { z } from 'zod';
import { createLog } from '../../../core/server/log.js';
import { sampleServer } from './support.js';

describe('errors', async () => {
  const { app, lines } = await sampleServer();
  const post = (body: string, type = 'application/json') =>
    ({ method: 'POST', url: '/write', body, headers: { 'content-type': type } }) as const;

  test.each([
    ['/refuse', 409, 'Allow it.'],
    ['/either?wait=301', 400, 'parameter "wait"'],
    ['/either?wiat=1', 400, 'unknown parameter "wiat"'],
    ['/api/nothing?q=1', 404, 'Nothing is served at /api/nothing.'],
    ['/%zz', 400, 'not a valid url'],
    ['/write', 405, '/write takes POST.'],
    [post('{'), 400, 'not valid JSON'],
    [post('a=1', 'application/xml'), 415, 'Unsupported Media Type'],
    [post(JSON.stringify('x'.repeat(2 ** 20))), 413, 'at most 1 MiB'],
  ])('case %# has a real status, and says why', async (request, status, details) => {
    const answer = await app.inject(request);
    expect(answer.statusCode).toBe(status);
    expect(answer.headers['content-type']).toMatch(/^application\/json/);
    expect(answer.json()).toEqual({ error: expect.any(String), details: expect.stringContaining(details) });
  });

  test('a crash is told to the log and not to the caller', async () => {
    const answer = await app.inject('/crash?value=searched');
    expect(answer.statusCode).toBe(500);
    expect(answer.body).not.toContain('/var/x');
    const line = lines.find((each) => each.includes(/req-\w+/.exec(answer.body)![0]));
    expect(line).toContain('disk /var/x broke');
    expect(line).not.toMatch(/hunter2|searched/);
  });

  test('__proto__ is an ordinary key of a body', async () => {
    expect((await app.inject(post('{"__proto__":{"a":1}}'))).body).toBe('{"body":{"__proto__":{"a":1}}}');
  });

  test('every answer has the security headers', async () => {
    for (const url of ['/healthz', '/nothing', '/crash']) {
      expect((await app.inject(url)).headers).toMatchObject({
        'cache-control': 'no-store',
        'x-content-type-options': 'nosniff',
        'content-security-policy': expect.stringContaining("frame-ancestors 'none'"),
      });
    }
  });
});

test('a catch-all route for pages does not turn a 404 into a 405', async () => {
  const { app } = await sampleServer();
  app.get('/*', { config: { scope: 'public' } }, (_request, reply) => reply.callNotFound());
  expect((await app.inject({ method: 'POST', url: '/api/nothing' })).statusCode).toBe(404);
  expect(await app.inject('/write')).toMatchObject({ statusCode: 405, headers: { allow: 'POST' } });
});

test("an answer's schema documents it and never touches it", async () => {
  const { app } = await sampleServer();
  const bodies = { object: { other: 1 }, text: '{"other":1}', bytes: Buffer.from('{"other":1}') };
  const options = { config: { scope: 'read' }, schema: { response: { 200: z.array(z.string()) } } } as const;
  for (const [name, body] of Object.entries({ ...bodies, stream: Readable.from(['{"other"', ':1}']) })) {
    app.get(`/${name}`, options, (_request, reply) => reply.type('application/json').send(body));
  }
  for (const name of [...Object.keys(bodies), 'stream'])
    expect((await app.inject(`/${name}`)).body).toBe('{"other":1}');
});

describe('under a base path', async () => {
  const { app } = await sampleServer({ baseUrl: { path: '/ops/kabang' } }, { version: '1.2.3' });

  test.each([
    ['/ops/kabang/healthz', 200],
    ['/healthz', 404],
    ['/ops/kabanghealthz', 404],
    ['/ops/kabang/write', 405],
    ['/ops/kabang/ops/kabang/healthz', 404],
  ])('%s answers %i', async (url, status) => {
    expect((await app.inject(url)).statusCode).toBe(status);
  });

  test('the root leads to it', async () => {
    expect((await app.inject('/')).headers.location).toBe('/ops/kabang/');
    expect((await app.inject('/ops/kabang?q=1')).headers.location).toBe('/ops/kabang/?q=1');
  });

  test('the OpenAPI document is made from the routes', async () => {
    const { info, servers, paths } = (await app.inject('/ops/kabang/api/openapi.json')).json();
    expect({ version: info.version, servers }).toEqual({ version: '1.2.3', servers: [{ url: '/ops/kabang' }] });
    expect(Object.keys(paths['/either'])).toEqual(['get']);
    expect(paths['/either'].get).toMatchObject({
      summary: 'Either view',
      parameters: [{ name: 'view' }, { name: 'wait', in: 'query', schema: { maximum: 300 } }],
      responses: {
        200: { content: { 'application/json': { schema: { required: ['documented'] } } } },
        default: { content: { 'application/json': { schema: { required: ['error', 'details'] } } } },
      },
    });
    expect(paths['/write'].post.description).toContain('`plans`');
    expect(paths['/healthz'].get.security).toEqual([]);
    expect(paths['/api/docs']).toBeUndefined();
  });
});

describe('the log', () => {
  function logged(settings: Parameters<typeof createLog>[0]) {
    const lines: string[] = [];
    const log = createLog(settings, { write: (line) => lines.push(line) });
    log.debug('hidden');
    log.warn({ state: 'a b', count: 2 }, 'one\n2026 INFO forged \u001b[2J\u202e');
    return lines;
  }

  test('is text, in which a message cannot forge a line', () => {
    const [line, ...others] = logged({});
    expect(others).toEqual([]);
    expect(line?.replace(/^[\dT:.-]+Z /, '')).toBe(
      'WARN  one\n    2026 INFO forged \\u001b[2J\\u202e state="a b" count=2\n',
    );
  });

  test('or JSON', () => {
    expect(logged({ format: 'json', level: 'debug' }).map((line) => JSON.parse(line))).toMatchObject([
      { level: 'debug', msg: 'hidden' },
      { level: 'warn', state: 'a b', time: expect.stringMatching(/Z$/) },
    ]);
  });
});
