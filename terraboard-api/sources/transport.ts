// One HTTP exchange, for the SDKs and the plain REST sources alike: a private CA, a proxy, and a limit on size.
import { Agent, Pool, ProxyAgent, type Dispatcher } from 'undici';
import { proxyFor } from '../../core/net/proxy.js';
import { connectionFailure } from './failures.js';
import type { WebSettings } from './settings.js';
import { SourceError, tooLarge, type SourceContext } from './source.js';
import { secureContextOf } from './tls.js';

export interface Exchange {
  readonly origin: string;
  /** With its query. It is sent as it is: a signature covers it, and `a/../b` is a legal key. */
  readonly path: string;
  readonly method?: string;
  readonly headers?: Readonly<Record<string, string>>;
  readonly body?: string | Uint8Array;
  readonly signal?: AbortSignal;
}

export interface Answer {
  readonly status: number;
  readonly headers: Record<string, string>;
  readonly body: Buffer;
}

export interface Transport {
  /** It follows no redirect, and any status is an answer. */
  exchange(request: Exchange): Promise<Answer>;
  close(this: void): Promise<void>;
}

/** A low `max-state-mib` must not refuse listings. */
const LEAST_LIMIT = 32 * 2 ** 20;

/** The caller's signal is the only time limit. */
const PATIENT = { headersTimeout: 0, bodyTimeout: 0 };

export function createTransport(settings: WebSettings, { folder, maxBytes }: SourceContext): Transport {
  const tls = { secureContext: secureContextOf(settings, folder) };
  const limit = Math.max(maxBytes, LEAST_LIMIT);
  const dispatchers = new Map<string | undefined, Dispatcher>();

  function createDispatcher(proxy: string | undefined): Dispatcher {
    if (!proxy) return new Agent({ ...PATIENT, connect: tls });
    if (!URL.canParse(proxy)) throw new SourceError('the variable HTTPS_PROXY or HTTP_PROXY does not hold a URL');
    // Most proxies allow a tunnel only to port 443, so plain HTTP is forwarded.
    const factory = (origin: string | URL, options: object): Pool => new Pool(origin, { ...options, ...PATIENT });
    return new ProxyAgent({ uri: proxy, proxyTunnel: false, requestTls: tls, proxyTls: tls, factory });
  }

  async function readBody({ headers, body }: Dispatcher.ResponseData): Promise<Buffer> {
    const chunks: Buffer[] = [];
    let size = 0;
    for await (const chunk of body as AsyncIterable<Buffer>) {
      size += chunk.length;
      if (size > limit || Number(headers['content-length']) > limit) throw tooLarge(maxBytes);
      chunks.push(chunk);
    }
    return Buffer.concat(chunks);
  }

  return {
    async exchange({ method = 'GET', headers, ...request }) {
      const proxy = settings.proxy ?? proxyFor(new URL(request.origin), process.env);
      const dispatcher = dispatchers.get(proxy) ?? createDispatcher(proxy);
      dispatchers.set(proxy, dispatcher);
      try {
        const response = await dispatcher.request({
          ...request,
          method,
          headers: { 'user-agent': 'kabang', ...headers },
        });
        const received = Object.entries(response.headers).map(([name, value]) => [name, String(value)] as const);
        return { status: response.statusCode, headers: Object.fromEntries(received), body: await readBody(response) };
      } catch (error) {
        if (error instanceof SourceError) throw error;
        throw connectionFailure(request.origin + (proxy ? ` through ${new URL(proxy).host}` : ''), error);
      }
    },
    async close() {
      await Promise.all([...dispatchers.values()].map((dispatcher) => dispatcher.destroy()));
    },
  };
}
