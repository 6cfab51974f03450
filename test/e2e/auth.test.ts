// Walks the route tables of the built services, so a route is covered from the moment that it exists.
import { join } from 'node:path';
import { beforeAll, describe, expect, test } from 'vitest';
import { SCOPES } from '../../core/model/access.js';
import { tempFolder } from '../support/files.js';
import { bearer, send } from '../support/http.js';
import { startKabang } from '../support/kabang.js';
import { application, host, stateText } from '../support/states.js';

/** In every name and value that the confined tokens may not see. */
const HIDDEN = /hidden|10\.66\.|:6666"/i;
/** In an ordinary resource, which only `read` may see. */
const ORDINARY = 'ordinary-attribute';

const pay = { project: 'pay', environment: 'prod' };
const other = {
  project: 'hidden-project',
  service: 'hidden-service',
  application: 'hidden-app',
  environment: 'hidden-env',
};
const otherFields = { accounts: ['hidden-account'], domains: ['hidden.example.com'], labels: { hidden: 'hidden' } };

const STATES = {
  'shared/pay.tfstate': stateText([
    application({ ...pay, metrics: { app: 9090 } }),
    host('pay01', { ...pay, ip: '10.0.0.1' }),
    host('both01', { ...pay, ip: '10.0.0.2' }),
    host('contested01', { ...pay, ip: '10.0.0.3' }),
    host('hidden02', { ...other, ip: '10.66.0.2' }),
    { type: 'aws_s3_bucket', name: 'logs', attributes: { id: ORDINARY } },
  ]),
  'hidden-source/hidden.tfstate': stateText(
    [
      // It claims a port on a shared host, contests a name, reuses an address and has a bad field: findings galore.
      application({ ...other, ...otherFields, metrics: { hidden: 6666, hidden_too: 9090 }, hidden_field: 1 }),
      host('hidden01', { ...other, ip: '10.66.0.1' }),
      host('both01', { ...other, ip: '10.0.0.2' }, { name: 'hidden_both' }),
      host('contested01', { ...other, ip: '10.66.0.3' }, { name: 'hidden_contested' }),
      host('hidden03', { ...other, ip: '10.0.0.1' }),
      host('hidden04', { ...other, application: 'hidden-missing', ip: 'hidden' }),
      { type: 'aws_instance', name: 'hidden_vm', attributes: { id: 'i-hidden', private_ip: '10.66.0.9' } },
    ],
    { lineage: 'hidden-lineage' },
  ),
  'hidden-source/hidden-broken.tfstate': '{"version": 4, "lineage": "hidden-',
};

const tokenOf = (name: string) => `${name}-0123456789abcdef`;
const CONFINED = ['by-project', 'by-environment'];
const tokens = [
  ...SCOPES.map((scope) => ({ name: scope, scopes: [scope] })),
  { name: 'by-project', scopes: ['discovery', 'plans', 'sync'], only: { project: ['pay'] } },
  { name: 'by-environment', scopes: ['discovery'], only: { environment: ['prod'] } },
].map((token) => ({ ...token, token: tokenOf(token.name) }));

const common = { log: { level: 'debug', format: 'json' }, auth: { tokens } };
const sources = ['shared', 'hidden-source'].map((name) => ({ name, type: 'local', path: name }));
const folder = tempFolder({
  ...STATES,
  'serve.yaml': JSON.stringify({ ...common, sources }),
  'http-sd.yaml': JSON.stringify({ ...common, 'terraboard-token': tokenOf('discovery') }),
});

interface Route {
  method: string;
  url: string;
  scope: string;
}

const services: Record<string, Awaited<ReturnType<typeof startKabang>>> = {};

beforeAll(async () => {
  services.serve = await startKabang(['serve', '--config', join(folder, 'serve.yaml')]);
  const upstream = ['--terraboard-url', services.serve.url];
  services['http-sd'] = await startKabang(['http-sd', '--config', join(folder, 'http-sd.yaml'), ...upstream]);
});

function fill(url: string, value: string) {
  return url.replace(/:\w+(?:\([^)]*\))?|\*/g, encodeURIComponent(value));
}

describe.each(['serve', 'http-sd'])('kabang %s', (name) => {
  function routes(): Route[] {
    const entries = services[name]!.output.stderr.split('\n').filter((line) => line.includes('"msg":"route"'));
    return entries.flatMap((line) => {
      const { method, url, scope } = JSON.parse(line);
      return [method].flat().map((each) => ({ method: each, url, scope }));
    });
  }

  function ask(method: string, path: string, token?: string) {
    const body = ['POST', 'PUT', 'PATCH'].includes(method) ? '{}' : undefined;
    const headers = { ...(token && bearer(tokenOf(token))), ...(body && { 'content-type': 'application/json' }) };
    return send(services[name]!.url + path, { method, headers, body });
  }

  /** Every way to call every route that could bring something to light. */
  function calls() {
    const values = ['pay01', 'both01', 'contested01', 'shared/pay.tfstate', 'lineage-1'];
    const queries = ['', '?view=discovery', '?port=9100', '?per_host=true', '?allow_incomplete=true', '?limit=100'];
    const all = routes()
      .filter(({ method }) => method !== 'HEAD')
      .flatMap(({ method, url }) =>
        values.flatMap((value) => queries.map((query) => `${method} ${fill(url, value)}${query}`)),
      );
    // The viewer's own files are large, and use the word "hidden".
    return [...new Set(all)]
      .filter((call) => !call.includes('/api/docs'))
      .map((call) => call.split(' ') as [string, string]);
  }

  test('only health checks and the files of the pages are public', async () => {
    expect(routes()).toContainEqual({ method: 'GET', url: '/http-sd', scope: 'discovery' });
    for (const { method, url } of routes().filter(({ scope }) => scope === 'public')) {
      expect(`${method} ${url}`).toMatch(/^(?:GET|HEAD) (?!\/(?:api|http-sd|inventory|metrics))/);
      const { body } = await ask(method, fill(url, 'pay01'));
      expect(body, url).not.toMatch(/10\.0\.0\.1|hidden-source/);
    }
  });

  test('no route answers without its scope', async () => {
    const wrong: string[] = [];
    for (const { method, url, scope } of routes().filter((route) => route.scope !== 'public')) {
      // A route that chooses per request is asked with no parameters, which must need the widest scope.
      const enough = { discovery: ['discovery', 'read'], 'per request': ['read'] }[scope] ?? [scope];
      for (const token of [undefined, 'unknown', ...SCOPES]) {
        const { status } = await ask(method, fill(url, 'pay01'), token);
        const known = token !== undefined && token !== 'unknown';
        const right = known
          ? enough.includes(token)
            ? status !== 401 && status !== 403
            : status === 403
          : status === 401;
        if (!right) wrong.push(`${method} ${url} answered ${status} to ${token}`);
      }
    }
    expect(wrong).toEqual([]);
  });

  test('a confined token learns nothing of the rest, even after the whole answer was cached', async () => {
    const leaks: string[] = [];
    const seen = { whole: '', confined: '' };
    for (const [method, path] of calls()) {
      const stranger = await ask(method, path);
      // What anyone may read was judged above, and the OpenAPI document holds no data.
      if (stranger.status === 200 || path.startsWith('/api/openapi')) continue;
      const whole = await ask(method, path, 'discovery');
      if (whole.body.includes(ORDINARY)) leaks.push(`${path} showed an ordinary resource to discovery`);
      seen.whole += whole.body;
      for (const token of CONFINED) {
        const { body, headers } = await ask(method, path, token);
        const leak = new RegExp(`.{0,60}(?:${HIDDEN.source}).{0,40}`, 'i').exec(body + JSON.stringify(headers));
        if (leak) leaks.push(`${method} ${path} told ${token}: ${leak[0]}`);
        seen.confined += body;
      }
    }
    expect(leaks).toEqual([]);
    expect(seen.whole).toContain('hidden01');
    expect(seen.confined).toContain('both01');
    // Nor did the confined answers take the place of the whole one.
    expect((await ask('GET', '/http-sd', 'discovery')).body).toContain('hidden01');
  });

  test('asking for what is hidden is answered like asking for what does not exist', async () => {
    const parameters = { project: 'hidden-project', source: 'hidden-source', state: 'hidden-source/hidden.tfstate' };
    for (const { url } of routes().filter(({ method, scope }) => method === 'GET' && scope !== 'public')) {
      if (url === '/metrics' || url.startsWith('/api/docs')) continue;
      const base = url === '/api/resources' ? '/api/resources?view=discovery&' : `${fill(url, 'hidden01')}?`;
      for (const query of ['', ...Object.entries(parameters).map((pair) => pair.join('='))]) {
        const real = await ask('GET', base + query, 'by-project');
        const unreal = await ask('GET', (base + query).replaceAll('hidden', 'absent'), 'by-project');
        const shown = ({ status, body }: typeof real) => `${status} ${body.replace(/hidden|absent/g, '')}`;
        expect(shown(real), base + query).toBe(shown(unreal));
      }
    }
  });

  test('its log names tokens and holds none', () => {
    const { stderr } = services[name]!.output;
    expect(stderr).toContain('"token":"by-project"');
    expect(stderr).not.toContain(tokenOf(''));
  });
});

test('the documented routes need the documented scopes', async () => {
  const { url } = services.serve!;
  const opens = async (token: string, path: string, method = 'GET') =>
    (await send(url + path, { method, headers: bearer(tokenOf(token)) })).status !== 403;
  for (const path of [
    '/http-sd',
    '/inventory',
    '/api/findings',
    '/api/hosts',
    '/api/resources?view=discovery',
    '/metrics',
  ]) {
    expect([await opens('discovery', path), await opens('sync', path)], path).toEqual([true, false]);
  }
  for (const path of ['/api/resources', '/api/status']) {
    expect([await opens('read', path), await opens('discovery', path)], path).toEqual([true, false]);
  }
  expect([await opens('sync', '/api/sync', 'POST'), await opens('read', '/api/sync', 'POST')]).toEqual([true, false]);
  expect((await send(`${url}/api/resources`, { headers: bearer(tokenOf('read')) })).body).toContain(ORDINARY);
});
