// HTTP for Node, with what its global fetch cannot be given: a private CA, a proxy, any port, and a limit on size.
import type { Readable } from 'node:stream';
import type { ConnectionOptions } from 'node:tls';
import { Agent, Pool, ProxyAgent, type Dispatcher } from 'undici';

/** The caller's signal limits a request. undici's own time-outs would end a long poll. */
const PATIENT = { headersTimeout: 0, bodyTimeout: 0 };
/** As long as undici allows a direct connection. */
const TUNNEL_TIMEOUT_MS = 10_000;

export type Tls = Pick<
  ConnectionOptions,
  'ca' | 'cert' | 'key' | 'secureContext' | 'servername' | 'rejectUnauthorized'
>;

export interface TransportOptions {
  readonly tls: Tls;
  /** For a proxy that itself speaks HTTPS. */
  readonly proxyTls?: Tls;
  /** A larger body is refused with `AnswerTooLarge`, before all of it is in memory. */
  readonly maxBytes: number;
}

export interface Exchange {
  readonly origin: string;
  /** With its query. It is sent as it is: a signature covers it, and `a/../b` is a legal key. */
  readonly path: string;
  readonly method?: string;
  readonly headers?: Readonly<Record<string, string>>;
  readonly body?: string | Uint8Array;
  readonly signal?: AbortSignal;
}

export interface Reply {
  readonly status: number;
  /** By lower-case name. */
  readonly headers: Record<string, string>;
  /** Must be called, or the connection stays in use. `check` is told the size as far as it is known, and may throw. */
  readonly readBody: (check?: (bytes: number) => void) => Promise<Buffer>;
  /** In place of `readBody`, for an answer that goes on and on. No limit applies. */
  readonly body: Readable;
}

export interface Transport {
  /** It follows no redirect, and any status is a reply. */
  send(request: Exchange, proxy: string | undefined): Promise<Reply>;
  close(this: void): Promise<void>;
}

export class AnswerTooLarge extends Error {
  override readonly name = 'AnswerTooLarge';
}

function createDispatcher({ tls, proxyTls }: TransportOptions, proxy: string | undefined): Dispatcher {
  if (!proxy) return new Agent({ ...PATIENT, connect: tls });
  return new ProxyAgent({
    uri: proxy,
    // Most proxies allow a tunnel only to port 443, so plain HTTP is forwarded.
    proxyTunnel: false,
    requestTls: tls,
    proxyTls,
    factory: (origin, options: object) => new Pool(origin, { ...options, ...PATIENT }),
    clientFactory: (origin, options) => new Pool(origin, { ...options, headersTimeout: TUNNEL_TIMEOUT_MS }),
  });
}

async function readBody(
  { headers, body }: Dispatcher.ResponseData,
  maxBytes: number,
  check?: (bytes: number) => void,
): Promise<Buffer> {
  const announced = Number(headers['content-length']) || 0;
  const chunks: Buffer[] = [];
  let whole: Buffer | undefined;
  let size = 0;
  for await (const chunk of body as AsyncIterable<Buffer>) {
    const least = Math.max(size + chunk.length, announced);
    if (least > maxBytes) throw new AnswerTooLarge(`it is larger than ${maxBytes / 2 ** 20} MiB`);
    check?.(least);
    // Joining the chunks at the end would take the memory twice.
    if (announced > 0) chunk.copy((whole ??= Buffer.allocUnsafe(announced)), size);
    else chunks.push(chunk);
    size += chunk.length;
  }
  return whole?.subarray(0, size) ?? Buffer.concat(chunks);
}

/** Idle connections do not keep the process alive. */
export function createTransport(options: TransportOptions): Transport {
  const dispatchers = new Map<string | undefined, Dispatcher>();
  return {
    async send({ method = 'GET', headers, ...request }, proxy) {
      const dispatcher = dispatchers.get(proxy) ?? createDispatcher(options, proxy);
      dispatchers.set(proxy, dispatcher);
      const answer = await dispatcher.request({ ...request, method, headers: { 'user-agent': 'kabang', ...headers } });
      const received = Object.entries(answer.headers).map(([name, value]) => [name, String(value)] as const);
      return {
        status: answer.statusCode,
        headers: Object.fromEntries(received),
        body: answer.body,
        readBody: (check) => readBody(answer, options.maxBytes, check),
      };
    },
    async close() {
      await Promise.all([...dispatchers.values()].map((dispatcher) => dispatcher.destroy()));
    },
  };
}
