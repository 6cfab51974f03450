// The built executable, started and called the way a CLI does it.
import { X509Certificate } from 'node:crypto';
import { once } from 'node:events';
import { readdirSync } from 'node:fs';
import { connect, type ClientHttp2Session } from 'node:http2';
import { join } from 'node:path';
import { connect as connectTls } from 'node:tls';
import { describe, expect, it } from 'vitest';
import { BUNDLE_NAME } from '../../../provider/install.js';
import { ROOT, tempFolder } from '../../support/files.js';
import { selfSigned } from '../../support/http.js';
import { run, start } from '../../support/processes.js';

const EXECUTABLE = join(ROOT, 'dist/provider', BUNDLE_NAME);
const SCHEMA = '/tfplugin6.Provider/GetProviderSchema';

const cli = selfSigned();
const CLI_ENVIRONMENT = {
  TF_PLUGIN_MAGIC_COOKIE: 'd602bf8f470bc67ca7faa0386276bbdd4330efaf76d1a219cb4d6991ca9872b2',
  PLUGIN_PROTOCOL_VERSIONS: '5,6',
  PLUGIN_CLIENT_CERT: cli.cert,
};

async function startPlugin(env: NodeJS.ProcessEnv = {}) {
  const plugin = start(EXECUTABLE, [], { env: { ...CLI_ENVIRONMENT, ...env } });
  const handshake = await plugin.until(() =>
    /^1\|6\|(unix|tcp)\|([^|]+)\|grpc\|([A-Za-z0-9+/]+)\n$/.exec(plugin.output.stdout),
  );
  const [, network, address, identity] = handshake as unknown as [string, string, string, string];
  const ca = new X509Certificate(Buffer.from(identity, 'base64')).toString();
  const where = network === 'unix' ? { path: address } : { host: '127.0.0.1', port: Number(address.split(':')[1]) };
  const dial = (client: object = cli) => {
    const createConnection = () =>
      connectTls({ ...where, ...client, ca, servername: 'localhost', ALPNProtocols: ['h2'] });
    return connect('https://localhost', { createConnection }).on('error', () => {});
  };
  return { ...plugin, network, address, dial };
}

/** The gRPC status of a call and its message, or `refused`. */
function call(session: ClientHttp2Session, path: string, body = Buffer.alloc(0)) {
  const stream = session.request({ ':method': 'POST', ':path': path, 'content-type': 'application/grpc' });
  let outcome = 'refused';
  const note = ({ 'grpc-status': status, 'grpc-message': message = '' }: any) => {
    if (status) outcome = `${status} ${decodeURIComponent(message)}`.trim();
  };
  stream
    .on('response', note)
    .on('trailers', note)
    .on('error', () => {})
    .resume();
  stream.end(Buffer.concat([Buffer.alloc(5), body]));
  return new Promise<string>((resolve) => stream.on('close', () => resolve(outcome)));
}

describe('the plugin', () => {
  it('answers the CLI that started it, and nobody else', async () => {
    const plugin = await startPlugin();
    expect(await call(plugin.dial({}), SCHEMA)).toBe('refused');
    expect(await call(plugin.dial(selfSigned()), SCHEMA)).toBe('refused');
    expect(await call(plugin.dial(), SCHEMA)).toBe('0');
  });

  it('outlives bad calls, Ctrl-C and an idle connection being closed', async () => {
    const plugin = await startPlugin();
    const session = plugin.dial();
    expect(await call(session, '/tfplugin6.Provider/CallFunction')).toBe('12 not implemented');
    expect(await call(session, '/tfplugin6.Provider/PlanResourceChange', Buffer.of(0xff))).toMatch(/^13 /);
    expect(await call(session, SCHEMA, Buffer.alloc(17 * 2 ** 20))).toMatch(/^8 The request is over 16 MiB/);
    plugin.child.kill('SIGINT');
    session.close();
    await once(session, 'close');
    expect(await call(plugin.dial(), SCHEMA)).toBe('0');
  });

  it('exits when asked to, and leaves no file behind', async () => {
    const folder = tempFolder();
    const plugin = await startPlugin({ TMPDIR: folder });
    expect(readdirSync(folder)).toHaveLength(1);
    expect(await call(plugin.dial(), '/plugin.GRPCController/Shutdown')).toBe('0');
    expect((await plugin.exited).code).toBe(0);
    expect(readdirSync(folder)).toEqual([]);
  });

  it.each([
    ['is too long', join(tempFolder({ [`${'한'.repeat(35)}/file`]: '' }), '한'.repeat(35))],
    ['holds the separator of the handshake', join(tempFolder({ 'a|b/file': '' }), 'a|b')],
    ['does not exist', join(tempFolder(), 'missing')],
  ])('listens on loopback if TMPDIR %s', async (_case, folder) => {
    const plugin = await startPlugin({ TMPDIR: folder });
    expect(plugin.address).toMatch(/^127\.0\.0\.1:\d+$/);
    expect(await call(plugin.dial(), SCHEMA)).toBe('0');
  });

  it("does not load what NODE_OPTIONS preloads for the user's own programs", async () => {
    const noisy = join(tempFolder({ 'noisy.cjs': 'console.log("hello")' }), 'noisy.cjs');
    const plugin = await startPlugin({ NODE_OPTIONS: `--require ${noisy}` });
    expect(plugin.output.stdout).not.toContain('hello\n');
  });

  it.each([
    [{}, 'Run `terraform init`'],
    [{ ...CLI_ENVIRONMENT, PLUGIN_PROTOCOL_VERSIONS: '4,5' }, 'needs Terraform 1.0 or later'],
  ])('explains why it cannot start (%#)', async (env, reason) => {
    expect(await run(EXECUTABLE, [], { env })).toEqual({
      code: 1,
      stdout: '',
      stderr: expect.stringContaining(reason),
    });
  });
});
