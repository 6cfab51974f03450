import { X509Certificate } from 'node:crypto';
import { existsSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { examine, type DoctorFlags } from '../../server/doctor.js';
import { importTerraboard } from '../../migrate/terraboard/import.js';
import { serveSchema } from '../../server/config/serve.js';
import { tempFolder, writeFiles } from '../support/files.js';
import { selfSigned } from '../support/http.js';
import { kabang, startKabang } from '../support/kabang.js';
import { sendJson, startMock } from '../support/mock-api.js';
import { startPostgres } from '../support/postgres.js';
import { describeWith } from '../support/programs.js';
import { application, host, stateText } from '../support/states.js';

const STATE = stateText([application(), host('web01'), host('web02')]);
const LAB = 'sources: [{ name: lab, type: local, path: states }]';

/** Port 0 keeps the doctor from looking for a server. */
function setUp(config: string, files: Record<string, string> = { 'states/a.tfstate': STATE }) {
  const folder = tempFolder({ 'k.yaml': `listen: 127.0.0.1:0\ndata-dir: data\n${config}`, ...files });
  return { folder, config: join(folder, 'k.yaml') };
}

async function statuses(flags: DoctorFlags, environment = {}) {
  const { checks } = await examine(flags, [], environment);
  return checks.map(({ layer, name, status }) => [status, layer, name].filter(Boolean).join(' '));
}

test('without a server it tries the sources and the store, and creates nothing', async () => {
  const { folder } = setUp(LAB);
  const { code, stdout } = await kabang(['doctor', 'states'], { cwd: folder });
  expect(stdout).toMatch(/^ok +sources, states \(list\): 1 state$/m);
  expect(stdout).toMatch(/^ok +store: .*will be created/m);
  expect(stdout).toMatch(/^skipped +api: give --terraboard-url/m);
  expect(code).toBe(0);
  expect(existsSync(join(folder, '.kabang'))).toBe(false);
});

test('it exits 1 at the first failure, with the fix, and 2 with nothing to examine', async () => {
  const { code, stdout } = await kabang(['doctor', '--config', setUp(LAB, {}).config]);
  expect(stdout).toMatch(/^FAILED +sources, lab \(list\): .*\n +Fix: Correct the path/m);
  expect(stdout).toMatch(/^skipped +store: not tried/m);
  expect(stdout).toMatch(/The first failure is at sources, lab \(list\)\.\n$/);
  expect(code).toBe(1);
  expect(() => examine({}, [], {})).toThrow('say what to examine');
});

test.each([
  ['a misspelt key', `${LAB}\nintervl: 1s`, {}, 'configuration', 'k.yaml:4: unknown key "intervl"'],
  ['a cut-off state', LAB, { 'states/b.tfstate': STATE.slice(0, 90) }, 'sources', 'b.tfstate'],
  ['a damaged store', LAB, { 'data/store.db': 'not a database '.repeat(99) }, 'store', 'database'],
  ['a file in place of the data folder', LAB, { data: '' }, 'store', 'data'],
])('%s is the first failure', async (_title, text, files, layer, message) => {
  const { config } = setUp(text, { 'states/a.tfstate': STATE, ...files });
  const report = await examine({ config }, [], {});
  expect(report.first_failure).toMatchObject({ layer, message: expect.stringContaining(message) });
});

test.each([
  [15, 'ok'],
  [13, 'warning'],
  [-1, 'failed'],
])('a certificate with %i days left is %s', async (days, status) => {
  const { cert, key } = selfSigned();
  const { config } = setUp(`${LAB}\ntls: { cert-file: cert, key-file: key }`, { cert, key, 'states/a.tfstate': STATE });
  vi.setSystemTime(Date.parse(new X509Certificate(cert).validTo) - days * 86_400_000);
  onTestFinished(() => void vi.useRealTimers());
  expect(await statuses({ config })).toContain(`${status} configuration certificate`);
});

describeWith(['initdb'], 'a store in PostgreSQL', () => {
  test("opens by the URL imported from Terraboard's settings, and a wrong password is not repeated", async () => {
    const { port, username, password } = new URL((await startPostgres()).url);
    const database = { DB_HOST: '127.0.0.1', DB_PORT: port, DB_USER: username, DB_NAME: 'postgres' };
    const imported = importTerraboard(
      [],
      {
        ...database,
        DB_PASSWORD: password,
        DB_SSLMODE: 'disable',
        AWS_BUCKET: 'b',
      },
      serveSchema('.'),
    );
    const { config } = setUp(`${LAB}\ndatabase-url: ${JSON.stringify(imported.configuration['database-url'])}`);
    expect(await statuses({ config }, { DB_PASSWORD: password })).toContain('ok store');
    const report = await examine({ config }, [], { DB_PASSWORD: 'made-up-4f9a7c' });
    expect(report.first_failure).toMatchObject({ layer: 'store', message: expect.stringContaining('password') });
    expect(JSON.stringify(report)).not.toContain('made-up');
  });
});

test('an empty source and unseen locks are warnings', async () => {
  const { config } = setUp('sources: [{ name: lab, type: local, path: states, locks: false, quiet: 0s }]', {
    'states/x.txt': '',
  });
  expect((await statuses({ config })).slice(1, 5)).toEqual([
    'warning sources lab (list)',
    'skipped sources lab (read)',
    'warning sources lab (locks)',
    'ok store',
  ]);
});

test.each([
  ['list', 'failed sources prod (list)'],
  ['read', 'failed sources prod (read)'],
  ['locks', 'failed sources prod (locks)'],
  ['versions', 'warning sources prod (versions)'],
])('a bucket that refuses only %s is told apart', async (refused, expected) => {
  const listing = `<Contents><Key>a.tfstate</Key><ETag>"1"</ETag><Size>${STATE.length}</Size></Contents>`;
  const { url } = await startMock(({ method, url: path = '' }, response) => {
    const listed = path.includes('versions') ? 'versions' : path.includes('list-type') ? 'list' : 'read';
    const asked = method === 'POST' ? 'locks' : listed;
    if (asked === 'locks') {
      const denied = asked === refused;
      return sendJson(
        response,
        denied ? { __type: 'AccessDeniedException' } : { Items: [], Responses: {} },
        denied ? 400 : 200,
      );
    }
    if (asked === refused) return response.writeHead(403).end('<Error><Code>AccessDenied</Code></Error>');
    response.setHeader('etag', '"1"');
    return response.end(
      asked === 'read' ? STATE : `<Result><IsTruncated>false</IsTruncated>${asked === 'list' ? listing : ''}</Result>`,
    );
  });
  const bucket = { bucket: 'b', region: 'r', endpoint: url, 'force-path-style': true };
  const access = { 'access-key': 'id', 'secret-access-key': 'key', 'dynamodb-table': 't', 'dynamodb-endpoint': url };
  const { config } = setUp(`sources: [${JSON.stringify({ name: 'prod', type: 's3', ...bucket, ...access })}]`);
  expect((await statuses({ config })).filter((line) => /^(?:failed|warning)/.test(line))).toEqual([expected]);
});

test('a server that is not Kabang, or not there, fails the API', async () => {
  const mock = await startMock((_request, response) => sendJson(response, {}));
  const failure = async () => (await examine({ terraboardUrl: mock.url }, [], {})).first_failure;
  expect(await failure()).toMatchObject({ layer: 'api', message: expect.stringContaining('did not answer as Kabang') });
  mock.stop();
  expect(await failure()).toMatchObject({ layer: 'api', fix: expect.stringContaining('"kabang serve" runs') });
  // At the configuration's own address, it has merely not been started.
  expect(await statuses({ ...setUp(LAB), listen: `127.0.0.1:${mock.port}` })).toContain('skipped api');
});

describe('beside a running server', async () => {
  const tokens = '[{ name: a, token: for-discovery, scopes: discovery }, { name: b, token: for-read, scopes: read }]';
  const { folder, config } = setUp(`${LAB}\ninterval: 200ms\nbase-url: /k\nauth: { tokens: ${tokens} }`);
  const { url } = await startKabang(['serve', '--config', config, '--data-dir', join(folder, 'data')]);
  const failure = async (TERRABOARD_TOKEN: string) =>
    (await examine({ terraboardUrl: url }, [], { TERRABOARD_TOKEN })).first_failure;

  test('the configuration alone is enough to try every layer', async () => {
    const { code, stdout } = await kabang(['doctor', '--config', config, '--listen', new URL(url).host, '--json']);
    const report = JSON.parse(stdout);
    expect(report.checks.filter(({ status }: any) => status !== 'ok')).toEqual([]);
    expect(report.checks.slice(-2)).toMatchObject([{ message: '2 targets in 1 group' }, { message: '2 hosts' }]);
    expect(report.checks.find(({ layer }: any) => layer === 'store').message).toMatch(/: 1 state$/);
    expect([code, report.ok, report.first_failure]).toEqual([0, true, null]);
  });

  test('a discovery token skips the status, and a wrong one fails', async () => {
    const seen = await statuses({}, { TERRABOARD_URL: url, TERRABOARD_TOKEN: 'for-discovery' });
    expect(seen.slice(-4)).toEqual(['skipped api status', 'ok api resources', 'ok http-sd', 'ok inventory']);
    expect(await failure('wrong')).toMatchObject({ layer: 'api', fix: expect.stringContaining('TERRABOARD_TOKEN') });
  });

  test('a fleet without hosts fails the inventory', async () => {
    writeFiles(folder, { 'states/a.tfstate': stateText([], { serial: 2 }) });
    await expect
      .poll(() => failure('for-read'))
      .toMatchObject({ layer: 'inventory', fix: expect.stringContaining('Declare') });
  });

  test('a source that fails on the server is named, with either token', async () => {
    rmSync(join(folder, 'states'), { recursive: true });
    await expect.poll(() => failure('for-read')).toMatchObject({ layer: 'api', name: 'source lab' });
    await expect.poll(() => failure('for-discovery')).toMatchObject({ message: expect.stringContaining('lab') });
  });
});
