// The transport for Node: a private CA, proxy variables and gzip, which its global fetch cannot all be given.
import { readFileSync } from 'node:fs';
import { promisify } from 'node:util';
import { gunzip } from 'node:zlib';
import { Agent, Pool, ProxyAgent, request, type Dispatcher } from 'undici';
import { messageOf } from '../model/errors.js';
import { proxyFor } from '../net/proxy.js';
import { createApi, parseApiUrl, type Api, type ApiOptions, type Fetch } from './request.js';

/** Just under the longest string that V8 can hold. The discovery view of 100,000 hosts takes a small part of it. */
const MAX_ANSWER_BYTES = 500 * 2 ** 20;
/** As long as undici allows a direct connection. */
const TUNNEL_TIMEOUT_MS = 10_000;

export interface Connection extends Omit<ApiOptions, 'fetch'> {
  /** PEM certificates to trust in place of the built-in authorities. */
  caFile?: string;
}

function readAuthorities(file: string): string {
  let pem: string;
  try {
    pem = readFileSync(file, 'utf8');
  } catch (error) {
    throw new Error(`Cannot read the CA file: ${messageOf(error)}`);
  }
  if (!/-----BEGIN [A-Z0-9 ]*CERTIFICATE-----/.test(pem)) throw new Error(`${file} holds no PEM certificate`);
  return pem;
}

function dispatcherFor(url: URL, ca: string | undefined): Dispatcher {
  // The caller's time-out covers the whole request, so undici's own, which would end a long poll, are off.
  const limits = { headersTimeout: 0, bodyTimeout: 0, maxResponseSize: MAX_ANSWER_BYTES };
  const proxy = proxyFor(url, process.env);
  if (!proxy) return new Agent({ ...limits, connect: { ca } });
  if (!URL.canParse(proxy)) throw new Error(`The proxy variable that applies to ${url.origin} does not hold a URL`);
  // Most proxies allow CONNECT only to port 443, so plain HTTP is not tunnelled.
  return new ProxyAgent({
    ...limits,
    uri: proxy,
    proxyTunnel: false,
    requestTls: { ca },
    factory: (origin, options: object) => new Pool(origin, { ...options, ...limits }),
    clientFactory: (origin, options) => new Pool(origin, { ...options, headersTimeout: TUNNEL_TIMEOUT_MS }),
  });
}

/** Built on `request`, since undici's fetch refuses ports that browsers block, such as 10080. */
function fetchThrough(dispatcher: Dispatcher): Fetch {
  return async (url, { method, headers, body, signal }) => {
    const asked = { ...headers, 'accept-encoding': 'gzip', 'user-agent': 'kabang' };
    const answer = await request(url, { dispatcher, method, headers: asked, body, signal });
    const get = (name: string): string | null => answer.headers[name]?.toString() ?? null;

    async function text(): Promise<string> {
      if (get('content-encoding')?.toLowerCase() !== 'gzip') return answer.body.text();
      const packed = await answer.body.arrayBuffer();
      const options = { maxOutputLength: MAX_ANSWER_BYTES, chunkSize: 2 ** 18 };
      return (await promisify(gunzip)(packed, options)).toString();
    }

    return { status: answer.statusCode, headers: { get }, text };
  };
}

/** Throws at once if a setting is unusable. Idle connections do not keep the process alive. */
export function connect({ caFile, ...options }: Connection): Api {
  const dispatcher = dispatcherFor(parseApiUrl(options.url), caFile ? readAuthorities(caFile) : undefined);
  return createApi({ ...options, fetch: fetchThrough(dispatcher) });
}
