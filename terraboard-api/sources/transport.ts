// The transport as a source's settings set it up, for the SDKs and the plain REST sources alike.
import { proxyFor } from '../../core/net/proxy.js';
import {
  AnswerTooLarge,
  createTransport,
  type Exchange,
  type Reply,
  type Tls,
  type Transport,
} from '../../core/net/transport.js';
import { connectionFailure } from './failures.js';
import { needRoom } from './room.js';
import type { WebSettings } from './settings.js';
import { SourceError, tooLarge, type SourceContext } from './source.js';

export interface Answer {
  readonly status: number;
  readonly headers: Record<string, string>;
  readonly body: Buffer;
}

export interface SourceTransport {
  /** It follows no redirect, and any status is an answer. */
  exchange(request: Exchange): Promise<Answer>;
  /** For a watch: it resolves when the headers have come, and the caller reads or destroys the body. */
  open(request: Exchange): Promise<Reply>;
  close(this: void): Promise<void>;
}

/** A low `max-state-mib` must not refuse listings. */
const LEAST_LIMIT = 32 * 2 ** 20;

/** `serverTls` replaces what the settings say, where the backend has a file of its own for that. */
export function transportFor(
  settings: WebSettings,
  { secureContext, maxBytes }: SourceContext,
  serverTls?: Tls,
): SourceTransport {
  function connect(): Transport & Tls {
    const tls = { secureContext: secureContext() };
    const limit = Math.max(maxBytes, LEAST_LIMIT);
    return { ...tls, ...createTransport({ tls: serverTls ?? tls, proxyTls: tls, maxBytes: limit }) };
  }

  let transport = connect();
  /** After a renewal, the old transport finishes its requests, and its idle connections time out. */
  function send(request: Exchange, proxy: string | undefined): Promise<Reply> {
    if (transport.secureContext !== secureContext()) transport = connect();
    return transport.send(request, proxy);
  }

  const proxyOf = ({ origin }: Exchange): string | undefined =>
    settings.proxy ?? proxyFor(new URL(origin), process.env);

  async function exchange(request: Exchange): Promise<Answer> {
    const proxy = proxyOf(request);
    try {
      const { status, headers, readBody } = await send(request, proxy);
      return { status, headers, body: await readBody((bytes) => needRoom(request.signal, bytes)) };
    } catch (error) {
      if (error instanceof SourceError) throw error;
      if (error instanceof AnswerTooLarge) throw tooLarge(maxBytes);
      throw connectionFailure(request.origin + (proxy ? ` through ${new URL(proxy).host}` : ''), error);
    }
  }

  return { exchange, open: (request) => send(request, proxyOf(request)), close: () => transport.close() };
}
