// The process that Terraform starts: it listens, says where in one line on stdout, and answers until told to go.
import { createServer } from 'node:http2';
import { messageOf } from '../../core/model/errors.js';
import { answer, type Method } from './grpc.js';
import { listen } from './listen.js';
import { behindMutualTls } from './mutual-tls.js';
import { PROVIDER_METHODS } from './protocol.js';

const MAGIC_COOKIE = 'd602bf8f470bc67ca7faa0386276bbdd4330efaf76d1a219cb4d6991ca9872b2';
const HANDSHAKE_VERSION = 1;
const PROTOCOL_VERSION = '6';
const SHUTDOWN = '/plugin.GRPCController/Shutdown';
const PARENT_CHECK_MS = 200;

const METHODS: Record<string, Method> = { ...PROVIDER_METHODS, [SHUTDOWN]: () => new Uint8Array() };

/** At Node's default of 10, a few large calls at once would be reset. */
const SESSION_MEGABYTES = 1024;

function exit(): never {
  process.exit(0);
}

/**
 * A killed CLI says no goodbye. The end of its connection is no sign of that, because gRPC also closes one that has
 * been idle while some other resource took half an hour.
 */
function liveAsLongAsParent(): void {
  const parent = process.ppid;
  setInterval(() => process.ppid === parent || exit(), PARENT_CHECK_MS).unref();
  // The handshake fails if the parent had gone even before this.
  process.stdout.on('error', exit);
  // Ctrl-C reaches the whole process group, and the CLI needs its providers in order to stop cleanly.
  process.on('SIGINT', () => {});
  process.on('SIGTERM', exit).on('SIGHUP', exit);
}

async function main({ env }: NodeJS.Process): Promise<void> {
  if (env.TF_PLUGIN_MAGIC_COOKIE !== MAGIC_COOKIE) {
    throw new Error('This is a plugin that Terraform and OpenTofu start themselves. Run `terraform init` to use it.');
  }
  if (!env.PLUGIN_PROTOCOL_VERSIONS?.split(',').includes(PROTOCOL_VERSION)) {
    throw new Error('This provider needs Terraform 1.0 or later, or OpenTofu.');
  }
  liveAsLongAsParent();
  const server = createServer({ maxSessionMemory: SESSION_MEGABYTES });
  server.on('stream', (stream, { ':path': path = '' }) => {
    if (path === SHUTDOWN) stream.on('close', () => setImmediate(exit));
    answer(stream, METHODS[path]);
  });
  // The CLI gives no certificate of its own only when TF_DISABLE_PLUGIN_TLS is set.
  const { listener, identity } = env.PLUGIN_CLIENT_CERT
    ? behindMutualTls(server, env.PLUGIN_CLIENT_CERT)
    : { listener: server, identity: '' };
  const handshake = [HANDSHAKE_VERSION, PROTOCOL_VERSION, await listen(listener), 'grpc', identity];
  process.stdout.write(`${handshake.join('|')}\n`);
}

main(process).catch((error: unknown) => {
  console.error(messageOf(error));
  process.exit(1);
});
