// kabang-inventory and inventory.py, run directly and held to the same behaviour.
import { join } from 'node:path';
import { gzipSync } from 'node:zlib';
import { beforeAll, describe, expect, it } from 'vitest';
import { ApiError } from '../../core/model/errors.js';
import { ansible, KABANG_INVENTORY } from '../support/ansible.js';
import { discoveryOf } from '../support/catalog.js';
import { tempFolder } from '../support/files.js';
import { selfSigned } from '../support/http.js';
import { awxProject, serveDiscovery } from '../support/inventory.js';
import { kabang } from '../support/kabang.js';
import { sendJson, startMock } from '../support/mock-api.js';
import { run, start } from '../support/processes.js';
import { describeWith } from '../support/programs.js';
import { application, host } from '../support/states.js';

const TOKEN = 'a-token-of-some-length';
const DISCOVERY = discoveryOf([
  application({ description: '{{ 한 }}' }),
  host('a', { ip: '10.0.0.1', zone: "it's, here", labels: { tier: 'web', pci: 'true' } }),
  host('b', { zone: '판교', labels: { tier: 'db' } }),
  host('c', { zone: '1' }),
]);

let url: string;
let script: string;

beforeAll(async () => {
  url = await serveDiscovery(() => DISCOVERY, {
    tokens: [{ name: 'awx', token: TOKEN, scopes: ['discovery'] }],
    baseUrl: { path: '/kabang' },
  });
  script = (await awxProject()).sources.script;
});

const connection = () => ({ TERRABOARD_URL: `${url}/`, TERRABOARD_TOKEN: `${TOKEN}\n`, KABANG_RETRIES: '0' });

async function served(query: string) {
  return (await fetch(`${url}/inventory?${query}`, { headers: { authorization: `Bearer ${TOKEN}` } })).text();
}

function behavesAsScript(command: () => [string, string]) {
  function inventory(env: Record<string, string> = {}, args = ['--list']) {
    const [interpreter, file] = command();
    return run(interpreter, [file, ...args], { env: { ...connection(), ...env } });
  }

  async function expectFailure(env: Record<string, string>, cause: string | RegExp) {
    const result = await inventory(env);
    expect(result).toEqual({ code: 1, stdout: '', stderr: expect.stringMatching(cause) });
    expect(result.stderr).not.toMatch(new RegExp(`${TOKEN}|Traceback`));
  }

  it.each([
    [{ KABANG_LISTEN: ':1', KABANG_DATA_DIR: 'x', KABANG_SERVICE_HOST: 'x', KABANG_ADDRESS: '' }, ''],
    [
      { KABANG_ZONE: `["it's, here", '판교', 1]`, KABANG_LABELS: "{'tier': ['web', 'db'], 'pci': True}" },
      'labels.tier=web',
    ],
    [
      { KABANG_ZONE: '판교, 1', KABANG_LABELS: 'tier=db,tier=web', KABANG_GROUP_BY: '[]', KABANG_TIMEOUT: '90' },
      'zone=판교&group_by=',
    ],
    [{ KABANG_GROUP_BY: "['zone', 'status']", KABANG_GROUP_NAMES: 'both' }, 'group_by=zone,status&group_names=both'],
    [{ KABANG_LAYOUT: 'compact' }, 'layout=compact'],
    [{ KABANG_PROJECT: 'none', KABANG_ALLOW_EMPTY: 'True' }, 'project=none&allow_empty=true'],
  ])('prints the bytes of /inventory for %j', async (env, query) => {
    expect(await inventory(env)).toEqual({ code: 0, stdout: await served(query), stderr: '' });
  });

  it('leaves out disabled hosts outside an AWX sync, and names the first twenty', async () => {
    const away = Array.from({ length: 22 }, (_, n) => host(`m${n + 10}`, { status: 'maintenance' }));
    const env = { TERRABOARD_URL: await serveDiscovery(() => discoveryOf([host('a'), ...away])) };
    const { code, stdout, stderr } = await inventory(env);
    const { _meta, project_shop } = JSON.parse(stdout);
    expect([code, Object.keys(_meta.hostvars), project_shop.hosts]).toEqual([0, ['a'], ['a']]);
    expect(stderr).toMatch(/^Kabang left out disabled hosts: m10 \(maintenance\), .*m29 \(maintenance\) and 2 more\./);
    expect((await inventory(env, ['--host', 'm10'])).stdout).toBe('{}\n');
    const synced = await inventory({ ...env, INVENTORY_UPDATE_ID: '7' });
    expect([JSON.parse(synced.stdout).project_shop.hosts.length, synced.stderr]).toEqual([23, '']);
  });

  it("prints one host's variables", async () => {
    expect(JSON.parse((await inventory({}, ['--host', 'A'])).stdout)).toEqual(
      JSON.parse(await served(''))._meta.hostvars.a,
    );
    expect((await inventory({}, ['--host', 'nobody'])).stdout).toBe('{}\n');
  });

  it.each([
    [{ TERRABOARD_URL: '' }, 'Set TERRABOARD_URL'],
    [{ TERRABOARD_URL: `file://${TOKEN}@/x` }, 'URL must look like'],
    [{ TERRABOARD_TOKEN: `${TOKEN}\nx` }, 'line break'],
    [{ TERRABOARD_TOKEN: `${TOKEN}x` }, /token/i],
    [{ KABANG_RETRIES: 'many' }, 'retries must be a whole number'],
    [{ KABANG_ENVIRONMNET: 'prod' }, 'Did you mean KABANG_ENVIRONMENT'],
    [{ KABANG_ENV: 'prod' }, 'Did you mean KABANG_ENVIRONMENT'],
    [{ KABANG_LABELS_TIER: 'web' }, 'KABANG_LABELS=key=value'],
    [{ KABANG_ENVIRONMENT: '' }, /environment(?:":)? needs a value/],
    [{ KABANG_LABELS: '{}' }, 'labels must look like'],
    [{ KABANG_PROJECT: "['a'" }, 'project is not a list'],
    [{ KABANG_TIMEOUT: 'soon' }, 'timeout must be a duration'],
    [{ KABANG_PROJECT: 'none' }, 'allow_empty'],
  ])('fails with nothing on stdout for %j', expectFailure);

  it('tries again, silently, until the server is ready', async () => {
    let asked = 0;
    const starting = await serveDiscovery(() => {
      if (++asked === 1) throw new ApiError(503, 'Not ready', 'lab is being read');
      return DISCOVERY;
    });
    const result = await inventory({ TERRABOARD_URL: starting, KABANG_RETRIES: '5' });
    expect([result, asked]).toEqual([{ code: 0, stdout: await served(''), stderr: '' }, 2]);
  });

  it('does not try again after a refusal, nor repeat a token that it quotes', async () => {
    const gate = await startMock((_, response) => sendJson(response, { error: 'No', details: `bad ${TOKEN}` }, 401));
    await expectFailure({ TERRABOARD_URL: gate.url, KABANG_RETRIES: '5' }, 'No: bad');
    expect(gate.requests).toHaveLength(1);
  });

  it('sends a login in the URL as basic authentication, and encodes its prefix', async () => {
    const gate = await startMock((_, response) => sendJson(response, {}, 404));
    const TERRABOARD_URL = `${gate.url.replace('//', `//me:${TOKEN}%40@`)}/한 a`;
    await expectFailure({ TERRABOARD_URL, TERRABOARD_TOKEN: '' }, '404');
    expect(gate.requests[0]).toMatchObject({
      url: expect.stringMatching(/^\/%ED%95%9C%20a\//),
      headers: { authorization: `Basic ${btoa(`me:${TOKEN}@`)}` },
    });
  });

  it('takes the token nowhere else', async () => {
    const elsewhere = await startMock((_, response) => response.end());
    const moved = await startMock((_, response) => response.writeHead(307, { location: elsewhere.url }).end());
    await expectFailure({ TERRABOARD_URL: moved.url }, 'redirects are not followed');
    expect(elsewhere.requests).toEqual([]);
  });

  const json = { 'content-type': 'application/json' };
  it.each([
    ['a login page', { 'content-type': 'text/html' }, '<html>', 'login page'],
    ['an empty object', json, '{}', 'login page'],
    ['half a document', json, '{"_meta":{"hostvars":{"a":{}', 'cut off'],
    ['half an archive', { ...json, 'content-encoding': 'gzip' }, gzipSync('{}').subarray(0, -4), 'cut off'],
    ['no hosts', json, '{"_meta":{"hostvars":{}}}', /no hosts|discovery view/],
  ])('takes %s for a failure', async (_, headers, body, cause) => {
    const mock = await startMock((_request, response) => response.writeHead(200, headers).end(body));
    await expectFailure({ TERRABOARD_URL: mock.url }, cause);
  });

  it('gives up on an answer that trickles', async () => {
    const slow = await startMock((_, response) => {
      const timer = setInterval(() => response.write(' '), 20);
      response.on('close', () => clearInterval(timer));
    });
    await expectFailure({ TERRABOARD_URL: slow.url, KABANG_TIMEOUT: '300ms' }, /timed out|within 300ms/);
  });

  it('trusts a private authority only when told to', async () => {
    const { key, cert } = selfSigned();
    const certFile = join(tempFolder({ 'ca.pem': cert }), 'ca.pem');
    const secure = (await serveDiscovery(() => DISCOVERY, { tls: { cert, key } })).replace('127.0.0.1', 'localhost');
    await expectFailure({ TERRABOARD_URL: secure }, /self.signed/);
    expect((await inventory({ TERRABOARD_URL: secure, TERRABOARD_CA_FILE: certFile })).stdout).toBe(await served(''));
  });
}

describeWith(['ansible-playbook-2.15'], 'inventory.py on Python 3.9', () => {
  behavesAsScript(() => [ansible('ansible-playbook-2.15').python, script]);
});

describe('kabang-inventory', () => {
  behavesAsScript(() => [process.execPath, KABANG_INVENTORY]);

  it('is also "kabang inventory", where flags beat variables', async () => {
    const flags = ['--zone', '1', '--zone', '판교,x', '--group-by', 'zone', '--allow-empty', '--address', 'hostname'];
    const { stdout } = await kabang(['inventory', ...flags, '--layout', 'compact'], {
      env: { ...connection(), KABANG_ZONE: 'other' },
    });
    expect(stdout).toBe(await served('zone=1&zone=판교&group_by=zone&address=hostname&layout=compact'));
  });

  it('loads no server, database or SDK', async () => {
    const hooks = 'export const load = (url, context, next) => (writeSync(2, `${url}\\n`), next(url, context));';
    const folder = tempFolder({
      'hooks.mjs': `import { writeSync } from 'node:fs';\n${hooks}`,
      'register.mjs': "import { register } from 'node:module';\nregister('./hooks.mjs', import.meta.url);",
    });
    const args = ['--import', join(folder, 'register.mjs'), KABANG_INVENTORY];
    const { code, stderr } = await run(process.execPath, args, { env: connection() });
    const packages = new Set([...stderr.matchAll(/^file:.*node_modules\/([^/]+)/gm)].map(([, name]) => name));
    expect([code, [...packages].sort()]).toEqual([0, ['commander', 'fastest-levenshtein', 'undici']]);
  });

  it('writes far more than a pipe holds in full, and fails if the reader leaves', async () => {
    const hosts = Array.from({ length: 3000 }, (_, at) => host(`h${at}`));
    const env = { TERRABOARD_URL: await serveDiscovery(() => discoveryOf(hosts)) };
    const { stdout } = await run('sh', ['-c', '"$0" "$1" | cat', process.execPath, KABANG_INVENTORY], { env });
    expect(Object.keys(JSON.parse(stdout)._meta.hostvars)).toHaveLength(3000);

    const abandoned = start(process.execPath, [KABANG_INVENTORY], { env });
    abandoned.child.stdout!.destroy();
    expect(await abandoned.exited).toMatchObject({
      code: 1,
      stderr: expect.stringMatching(/^kabang-inventory: .*EPIPE\n$/),
    });
  });
});
