import { once } from 'node:events';
import { mkdtempSync, rmSync } from 'node:fs';
import type { AddressInfo, Server } from 'node:net';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';

/** Systems cut off a socket's path at 104 to 108 bytes, without an error. */
const MAX_SOCKET_PATH_BYTES = 100;

async function listenOnSocket(server: Server): Promise<string> {
  const folder = mkdtempSync(resolve(process.env.PLUGIN_UNIX_SOCKET_DIR || tmpdir(), 'kabang-'));
  process.on('exit', () => rmSync(folder, { recursive: true, force: true }));
  const path = join(folder, 'plugin');
  const breaksHandshake = /[|\n]/.test(path);
  if (breaksHandshake || Buffer.byteLength(path) > MAX_SOCKET_PATH_BYTES) throw new Error(`cannot listen on ${path}`);
  await once(server.listen(path), 'listening');
  return `unix|${path}`;
}

async function listenOnLoopback(server: Server): Promise<string> {
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return `tcp|127.0.0.1:${(server.address() as AddressInfo).port}`;
}

/** Listens on a private socket, or on loopback if the temporary folder cannot hold one. Gives the handshake's address. */
export function listen(server: Server): Promise<string> {
  return listenOnSocket(server).catch(() => listenOnLoopback(server));
}
