// No container or unit runs here. Each example's own command line and files start the server, with its paths moved
// under a scratch folder. What an example does not mount is not there, so a wrong path fails as it would in earnest.
import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { parse, parseAllDocuments } from 'yaml';
import manifest from '../../package.json' with { type: 'json' };
import { ROOT, tempFolder, writeFiles } from '../support/files.js';
import { bearer, selfSigned, send } from '../support/http.js';
import { startKabang } from '../support/kabang.js';
import { startPostgres } from '../support/postgres.js';
import { run, succeed } from '../support/processes.js';
import { describeWith, program } from '../support/programs.js';
import { application, host, stateText } from '../support/states.js';
import { newDatabase } from '../support/stores.js';

type Files = Record<string, string>;

const STATE = stateText([application(), host('web01.test')]);
const { cert, key } = selfSigned();
const SECRETS: Files = {
  'prometheus-token': 'token-for-prometheus\n',
  'operator-token': 'token-for-operators\n',
  'tls.crt': cert,
  'tls.key': key,
};

const example = (path: string) => readFileSync(join(ROOT, 'examples/deploy', path), 'utf8');
const instruction = (name: string) => new RegExp(`^${name} (.*)`, 'm').exec(example('Dockerfile'))![1];
const composed = parse(example('compose/compose.yaml'), { merge: true }).services;

/** Writes the files under a scratch root, and gives a function that moves the paths in a text there. */
function fileSystem(files: Files) {
  const root = tempFolder();
  const moved = (text: string) => text.replace(/(?<![\w/])\/(?:etc|run|srv|var)\//g, `${root}$&`);
  for (const [path, text] of Object.entries(files)) writeFiles(root, { [path]: moved(text) });
  return moved;
}

function secretsIn(folder: string, names: string[]): Files {
  return Object.fromEntries(names.map((name) => [`${folder}/${name}`, SECRETS[name]]));
}

async function serve(args: string[], files: Files, env: Files = {}) {
  const moved = fileSystem(files);
  const variables = Object.fromEntries(Object.entries(env).map(([name, value]) => [name, moved(value)]));
  const server = await startKabang(args.map(moved), { env: variables, ready: false });
  const ask = (path: string, secret?: string) =>
    send(server.url + path, {
      ca: cert,
      servername: 'localhost',
      headers: secret ? bearer(SECRETS[secret].trim()) : {},
    });
  await server.until(async () => (await ask('/readyz')).status === 200);
  return { ...server, ask };
}

async function expectGuardedFleet({ ask, stop }: Awaited<ReturnType<typeof serve>>) {
  expect((await ask('/http-sd/endpoints', 'prometheus-token')).body).toContain('"web01.test:9090"');
  expect((await ask('/metrics', 'prometheus-token')).body).toContain('kabang_hosts 1');
  const statuses = [undefined, 'prometheus-token', 'operator-token'].map((secret) => ask('/api/status', secret));
  expect((await Promise.all(statuses)).map(({ status }) => status)).toEqual([401, 403, 200]);
  expect(await stop()).toBe(0);
}

test("the image's context has every folder that the build compiles, and the examples name this version", () => {
  const admitted = example('Dockerfile.dockerignore').match(/(?<=^!).*/gm);
  const sources = readdirSync(join(ROOT, 'dist')).filter((name) => existsSync(join(ROOT, name)));
  expect(admitted).toEqual(expect.arrayContaining(sources));
  expect(example('Dockerfile')).toContain(`ln -s /opt/kabang/${manifest.bin.kabang} `);
  expect(composed.kabang.image).toBe(`kabang:${manifest.version}`);
  expect(parse(example('compose/automation.yaml')).services.kabang.image).toBe(`kabang:${manifest.version}-ansible`);
  expect(parse(example('kubernetes/kustomization.yaml')).images[0].newTag).toBe(manifest.version);
});

function filesOfService({ volumes, secrets }: { volumes: string[]; secrets: string[] }) {
  const files = secretsIn('/run/secrets', secrets);
  for (const [, from, to] of volumes.map((volume) => /^(.*):(\/[^:]*)/.exec(volume)!)) {
    if (from.startsWith('.')) files[to] = example(`compose/${from}`);
    if (from.startsWith('${STATES')) files[`${to}/web.tfstate`] = STATE;
  }
  return files;
}

test("Compose starts the image's command, and its health check passes", async () => {
  const server = await serve(JSON.parse(instruction('CMD')), filesOfService(composed.kabang));
  const [, , ...check] = composed.kabang.healthcheck.test as string[];
  const args = check.map((arg) => arg.replace(`http://127.0.0.1:${instruction('EXPOSE')}`, server.url));
  expect(args.join()).toContain(server.url);
  expect((await run(process.execPath, args)).code).toBe(0);
  await expectGuardedFleet(server);
});

describeWith(['promtool'], "Compose's Prometheus", () => {
  test('has a valid configuration, the alert rules and its token', async () => {
    const moved = fileSystem(filesOfService(composed.prometheus));
    const report = await succeed(program('promtool'), ['check', 'config', moved('/etc/prometheus/prometheus.yml')]);
    expect(report).toMatch(/SUCCESS: \d+ rules found/);
  });
});

test('the systemd unit starts the server with its secrets, over TLS', async () => {
  const unit = example('systemd/kabang.service');
  const [, command] = new RegExp(`^ExecStart=.* /opt/kabang/${manifest.bin.kabang} (.*)`, 'm').exec(unit)!;
  const files = {
    ...secretsIn('/etc/kabang/secrets', Object.keys(SECRETS)),
    '/etc/kabang/kabang.yaml': example('systemd/kabang.yaml'),
    '/srv/states/web.tfstate': STATE,
  };
  const server = await serve(command.split(' '), files);
  expect(server.url).toMatch(/^https:/);
  await expectGuardedFleet(server);
});

describeWith(['initdb'], 'the Kubernetes pod', () => {
  test('starts on PostgreSQL with what it mounts, and answers its probes', async () => {
    const pod = parseAllDocuments(example('kubernetes/deployment.yaml'))[0].toJS().spec.template.spec;
    const [{ args, ports, volumeMounts, startupProbe, livenessProbe, readinessProbe }] = pod.containers;
    const mount = (name: string) => volumeMounts.find((each: { name: string }) => each.name === name).mountPath;
    const files = {
      [`${mount('config')}/kabang.yaml`]: example('kubernetes/kabang.yaml'),
      ...secretsIn(mount('tokens'), ['prometheus-token', 'operator-token']),
      ...secretsIn(mount('tls'), ['tls.crt', 'tls.key']),
    };
    const postgres = await startPostgres();
    await postgres.query("create table states as select 1 as id, 'default' as name, '' as data");
    await postgres.query('update states set data = $1', [STATE]);

    const server = await serve(args, files, { DATABASE_URL: await newDatabase(postgres), STATES_URL: postgres.url });
    expect(ports).toEqual([{ name: 'https', containerPort: Number(/:(\d+)/.exec(instruction('ENV'))![1]) }]);
    for (const { httpGet } of [startupProbe, livenessProbe, readinessProbe]) {
      expect(httpGet).toMatchObject({ port: 'https', scheme: server.url.split(':')[0].toUpperCase() });
      expect((await server.ask(httpGet.path)).status).toBe(200);
    }
    await expectGuardedFleet(server);
  });
});
