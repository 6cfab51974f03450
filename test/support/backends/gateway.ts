// Loopback servers for the sources to talk to: stand-ins, a gateway that counts and spoils requests, and a proxy.
import { once } from 'node:events';
import { createServer, request as forward, type IncomingMessage, type Server, type ServerResponse } from 'node:http';
import { createServer as createTlsServer, request as forwardTls, type ServerOptions } from 'node:https';
import { connect, type AddressInfo, type Socket } from 'node:net';
import { text } from 'node:stream/consumers';
import { afterFile } from '../cleanup.js';

type Listener = (request: IncomingMessage, response: ServerResponse) => unknown;

/** A connection that a server drops for idleness could race with the next request on it. */
const KEEP_ALIVE_MS = 600_000;

async function listen(server: Server, port = 0) {
  await once(server.listen(port, '127.0.0.1'), 'listening');
  return (server.address() as AddressInfo).port;
}

function close(server: Server) {
  return new Promise((resolve) => server.close(resolve).closeAllConnections());
}

export interface Asked {
  method: string;
  url: URL;
  headers: IncomingMessage['headers'];
  body: string;
}

export interface Reply {
  status?: number;
  headers?: Record<string, string>;
  /** An object is sent as JSON. */
  body?: string | object;
}

export async function startStandIn(answer: (asked: Asked) => Reply) {
  const asked: Asked[] = [];
  const listener: Listener = async (request, response) => {
    const url = new URL(request.url!, `http://${request.headers.host}`);
    asked.push({ method: request.method!, url, headers: request.headers, body: await text(request) });
    const { status = 200, headers, body = '' } = answer(asked.at(-1)!);
    const type = typeof body === 'string' ? {} : { 'content-type': 'application/json' };
    response.writeHead(status, { ...type, ...headers }).end(typeof body === 'string' ? body : JSON.stringify(body));
  };
  const server = createServer(listener);
  server.keepAliveTimeout = KEEP_ALIVE_MS;
  afterFile(() => close(server));
  return { url: `http://127.0.0.1:${await listen(server)}`, asked };
}

function relay(origin: string, path: string, request: IncomingMessage, response: ServerResponse, ca?: string) {
  const { method, headers } = request;
  const onward = (ca ? forwardTls : forward)(
    origin,
    { method, headers: { ...headers, connection: 'close' }, path, agent: false, ca, servername: '' },
    (answer) => {
      delete answer.headers.connection;
      answer.pipe(response.writeHead(answer.statusCode!, answer.headers));
    },
  );
  request.pipe(onward).on('error', () => response.destroy());
  response.on('close', () => response.writableFinished || onward.destroy());
}

export type Gateway = Awaited<ReturnType<typeof startGateway>>;

/** Passes requests on to `target` unchanged, so signatures hold. With `tls`, it is https://localhost. */
export async function startGateway(tls?: ServerOptions) {
  const listener: Listener = async (request, response) => {
    gateway.requests.push(`${request.method} ${request.url}`);
    if (gateway.instead) return gateway.instead(request, response);
    await gateway.before?.(request);
    return relay(gateway.target, request.url!, request, response, gateway.ca);
  };
  const server = tls ? createTlsServer(tls, listener) : createServer(listener);
  server.keepAliveTimeout = KEEP_ALIVE_MS;
  const port = await listen(server);
  const gateway = {
    url: tls ? `https://localhost:${port}` : `http://127.0.0.1:${port}`,
    target: '',
    /** Of a target that speaks HTTPS. */
    ca: undefined as string | undefined,
    requests: [] as string[],
    /** Answers in place of the target. */
    instead: undefined as Listener | undefined,
    /** Runs before a request is passed on, and may change it. */
    before: undefined as ((request: IncomingMessage) => unknown) | undefined,
    async stop(this: void) {
      await close(server);
      return () => listen(server, port);
    },
  };
  afterFile(() => close(server));
  return gateway;
}

/** The gateway that a test brought, or else a new one, in front of `target`. */
export async function gatewayTo(target: string, gateway: Gateway | undefined) {
  return Object.assign(gateway ?? (await startGateway()), { target });
}

/** A forward proxy. It reaches only ports of 127.0.0.1, whatever host it is asked for. */
export async function startProxy() {
  const seen: { method: string; authorization?: string }[] = [];
  const note = ({ method, headers }: IncomingMessage) =>
    seen.push({ method: method!, authorization: headers['proxy-authorization'] });
  const server = createServer((request, response) => {
    note(request);
    const { port, pathname, search } = new URL(request.url!);
    relay(`http://127.0.0.1:${port}`, pathname + search, request, response);
  });
  server.on('connect', (request, client: Socket) => {
    note(request);
    const onward = connect(Number(request.url!.split(':').at(-1)), '127.0.0.1', () => {
      client.write('HTTP/1.1 200 OK\r\n\r\n');
      client.pipe(onward).pipe(client);
    });
    const end = () => [client, onward].forEach((socket) => socket.destroy());
    for (const socket of [client, onward]) socket.on('error', end);
    afterFile(end);
  });
  afterFile(() => close(server));
  return { host: `127.0.0.1:${await listen(server)}`, seen };
}
