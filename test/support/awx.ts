// A stand-in for AWX on loopback, written from its source code. It is not AWX.
import { once } from 'node:events';
import { createServer, type IncomingMessage, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { text } from 'node:stream/consumers';
import { createRoutes, type Answer } from './awx/api.js';
import { createController, type Decide, type Faults, type Source } from './awx/controller.js';
import { afterFile } from './cleanup.js';

/**
 * `502` never reaches AWX. The others are carried out: `lost` then cuts the connection, `accepted-502` is a gateway
 * that gave up waiting, and `late` cuts the connection first and is carried out `lateMs` afterwards.
 */
export type Mishap = '502' | 'lost' | 'accepted-502' | 'late';

export interface Request {
  method: string;
  path: string;
  isLaunch: boolean;
}

export interface AwxOptions {
  /** What the source of inventory 1 gives at each sync, such as Kabang's `/inventory`. Throw to fail the sync. */
  inventory: Source;
  /** Each host's result, in templates that have no playbook. `ok` by default. */
  decide?: Decide;
  /** Serves the API where the gateway of AAP 2.5 has it. */
  gateway?: boolean;
}

/** Add a template with `addTemplate('Deploy')`, change `faults` at any time, and read `launches`. */
export async function startAwx({ inventory, decide = () => 'ok', gateway = false }: AwxOptions) {
  const faults: Faults & { lateMs: number; mishap: (request: Request) => Mishap | undefined | false | void } = {
    jobMs: 0,
    eventsMs: 0,
    hold: false,
    queue: () => false,
    lateMs: 50,
    mishap: () => undefined,
  };
  const prefix = gateway ? '/api/controller/v2/' : '/api/v2/';
  const controller = createController(faults, decide);
  controller.addInventory(inventory);
  const route = createRoutes(controller, prefix);
  const access = { token: 'awx-token-of-the-stand-in' };
  const requests: Request[] = [];

  function answer(method: string, url: URL, authorization: string | undefined, body: string): Answer {
    if (!url.pathname.startsWith(prefix)) return [404, { detail: 'The requested resource could not be found.' }];
    if (authorization !== `Bearer ${access.token}`)
      return [401, { detail: 'Authentication credentials were not provided.' }];
    return route(method, url, body ? JSON.parse(body) : {});
  }

  async function serve(request: IncomingMessage, response: ServerResponse) {
    const [method, url] = [request.method!, new URL(request.url!, 'http://awx')];
    const body = await text(request).catch(() => undefined);
    if (body === undefined) return;
    requests.push({ method, path: request.url!, isLaunch: method === 'POST' && url.pathname.endsWith('/launch/') });
    const mishap = faults.mishap(requests.at(-1)!);
    const carryOut = () => answer(method, url, request.headers.authorization, body);
    if (mishap === 'late') setTimeout(carryOut, faults.lateMs);
    const [status, content] = mishap === '502' || mishap === 'late' ? [] : carryOut();
    if (mishap === 'lost' || mishap === 'late') request.socket.destroy();
    else if (mishap) response.writeHead(502, { 'content-type': 'text/html' }).end('<h1>502 Bad Gateway</h1>');
    else response.writeHead(status!, { 'content-type': 'application/json' }).end(JSON.stringify(content));
  }
  const server = createServer((request, response) => void serve(request, response));
  await once(server.listen(0, '127.0.0.1'), 'listening');

  function close() {
    controller.stop();
    server.close().closeAllConnections();
  }
  afterFile(close);
  const url = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
  return { ...controller, url, access, faults, requests, close };
}

export type Awx = Awaited<ReturnType<typeof startAwx>>;
