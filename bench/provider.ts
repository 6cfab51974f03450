import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { BUNDLE_NAME } from '../provider/install.js';
import { ROOT, tempFolder } from '../test/support/files.js';
import { succeed } from '../test/support/processes.js';
import { terraformWorkspace } from '../test/support/terraform.js';
import { inTurn, milliseconds, print } from './report.js';

const COOKIE = 'd602bf8f470bc67ca7faa0386276bbdd4330efaf76d1a219cb4d6991ca9872b2';

/** Of the kind that Terraform makes for itself. */
async function clientCertificate(): Promise<string> {
  const cwd = tempFolder();
  const key = ['-newkey', 'ec', '-pkeyopt', 'ec_paramgen_curve:P-521', '-nodes', '-keyout', 'key.pem'];
  await succeed('openssl', ['req', '-x509', ...key, '-subj', '/CN=localhost', '-out', 'cert.pem'], { cwd });
  return readFileSync(join(cwd, 'cert.pem'), 'utf8');
}

async function firstOutput(args: string[], env: NodeJS.ProcessEnv, expected: string): Promise<number> {
  const began = performance.now();
  const child = spawn(process.execPath, args, { env, stdio: ['ignore', 'pipe', 'inherit'] });
  const closed = once(child, 'close');
  const [line] = (await once(child.stdout, 'data')) as [Buffer];
  const ms = performance.now() - began;
  child.kill('SIGKILL');
  await closed;
  if (!line.toString().startsWith(expected)) throw new Error(`unexpected output: ${line.toString()}`);
  return ms;
}

export async function handshake(): Promise<void> {
  const env = {
    TMPDIR: tempFolder(),
    TF_PLUGIN_MAGIC_COOKIE: COOKIE,
    PLUGIN_PROTOCOL_VERSIONS: '5,6',
    PLUGIN_CLIENT_CERT: await clientCertificate(),
  };
  const empty = join(tempFolder({ 'empty.cjs': 'console.log("ready")' }), 'empty.cjs');
  const [value, node] = await inTurn(
    41,
    () => firstOutput([join(ROOT, 'dist/provider', BUNDLE_NAME)], env, '1|6|'),
    () => firstOutput([empty], env, 'ready'),
  );
  print({
    what: 'Provider, spawn to handshake',
    unit: 'ms',
    value,
    baseline: { name: 'empty Node', value: node },
    target: { most: 2 },
  });
}

const VALUES = `
  project = "shop"
  service = "web"
  application = "api"
  hostname = "host-\${count.index}"
  ip = cidrhost("127.1.0.0/16", count.index)
  zone = "seoul"
`;

async function applyTime(type: string, body: string): Promise<number> {
  const workspace = await terraformWorkspace('terraform', {
    'main.tf': `resource "${type}" "host" {\n  count = 1000\n${body}\n}\n`,
  });
  await workspace.init();
  return milliseconds(() => workspace.apply());
}

export async function apply(): Promise<void> {
  const [value, nulls] = await inTurn(
    3,
    () => applyTime('kabang-resource_host', VALUES),
    () => applyTime('null_resource', `triggers = {${VALUES}}`),
  );
  const baseline = { name: '1,000 `null_resource`', value: nulls };
  print({ what: '`terraform apply` of 1,000 hosts', unit: 'ms', value, baseline, target: { most: 1 } });
}
