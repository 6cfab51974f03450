// The API from Node, with a private CA, the proxy variables and gzip.
import { readFileSync } from 'node:fs';
import { promisify } from 'node:util';
import { gunzip } from 'node:zlib';
import { messageOf } from '../model/errors.js';
import { proxyFor } from '../net/proxy.js';
import type { Transport } from '../net/transport.js';
import { createApi, parseApiUrl, type Api, type ApiOptions, type Fetch } from './request.js';

/** Just under the longest string that V8 can hold. The discovery view of 100,000 hosts takes a small part of it. */
const MAX_ANSWER_BYTES = 500 * 2 ** 20;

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

function fetchFrom(server: URL, ca: string | undefined): Fetch {
  let transport: Transport | undefined;
  const proxy = proxyFor(server, process.env);
  return async (url, { method, headers, body, signal }) => {
    // Loaded late: checking a configuration needs no HTTP client.
    const { createTransport } = await import('../net/transport.js');
    transport ??= createTransport({ tls: { ca }, maxBytes: MAX_ANSWER_BYTES });
    const { origin, pathname, search } = new URL(url);
    const asked = { ...headers, 'accept-encoding': 'gzip' };
    const reply = await transport.send(
      { origin, path: pathname + search, method, headers: asked, body, signal },
      proxy,
    );

    async function text(): Promise<string> {
      const bytes = await reply.readBody();
      const isPacked = reply.headers['content-encoding']?.toLowerCase() === 'gzip';
      const options = { maxOutputLength: MAX_ANSWER_BYTES, chunkSize: 2 ** 18 };
      return new TextDecoder().decode(isPacked ? await promisify(gunzip)(bytes, options) : bytes);
    }

    return { status: reply.status, headers: { get: (name) => reply.headers[name] ?? null }, text };
  };
}

/** Throws at once if a setting is unusable. Idle connections do not keep the process alive. */
export function connect({ caFile, ...options }: Connection): Api {
  const fetch = fetchFrom(parseApiUrl(options.url), caFile ? readAuthorities(caFile) : undefined);
  return createApi({ ...options, fetch });
}
