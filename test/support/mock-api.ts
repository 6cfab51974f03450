// Servers that stand in for the API, to give the answers that a real one never would.
import { once } from 'node:events';
import { createServer, type IncomingMessage, type RequestListener, type ServerResponse } from 'node:http';
import { createServer as createTlsServer, type ServerOptions } from 'node:https';
import type { AddressInfo } from 'node:net';
import type { Discovery } from '../../core/model/resources.js';
import { afterFile } from './cleanup.js';

/** Listens on loopback until the end of the test file, and remembers what it was asked. */
export async function startMock(handle: RequestListener, tls?: ServerOptions) {
  const requests: IncomingMessage[] = [];
  const server = tls ? createTlsServer(tls, handle) : createServer(handle);
  server.prependListener('request', (request) => requests.push(request));
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const { port } = server.address() as AddressInfo;
  const stop = () => server.close().closeAllConnections();
  afterFile(stop);
  return { server, port, url: `${tls ? 'https' : 'http'}://127.0.0.1:${port}`, requests, stop };
}

export function sendJson(response: ServerResponse, body: unknown, status = 200) {
  response.writeHead(status, { 'content-type': 'application/json' }).end(JSON.stringify(body));
}

export function discoveryAnswer(members: Partial<Discovery> = {}): Discovery {
  const rest = { findings: [], incomplete: [], adopt_machines: false };
  return { revision: 'r1', full: true, removed: [], states: [], ...rest, ...members };
}
