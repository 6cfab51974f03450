// A server that the configuration names, AWX or a webhook's receiver: its address, its token and its authority.
import { messageOf } from '../core/model/errors.js';
import { proxyFor } from '../core/net/proxy.js';
import { createTransport, type Exchange, type Reply } from '../core/net/transport.js';
import { withTimeout } from '../core/net/wait.js';
import type { RemoteSettings } from './remote-settings.js';

export interface Remote {
  /** Safe to print, which the path and the query may not be. */
  readonly origin: string;
  /** `read` gets the reply within the time limit. */
  send<Result>(request: Omit<Exchange, 'origin'>, read: (reply: Reply) => Promise<Result>): Promise<Result>;
}

export function openRemote(
  { url, 'token-file': token, 'ca-file': ca }: RemoteSettings,
  { timeoutMs, maxBytes }: { timeoutMs: number; maxBytes: number },
): Remote {
  const { origin } = new URL(url);
  const transport = createTransport({ tls: { ca }, proxyTls: { ca }, maxBytes });
  const proxy = proxyFor(new URL(url), process.env);

  return {
    origin,
    async send(request, read) {
      const headers = { ...request.headers, ...(token && { authorization: `Bearer ${token()}` }) };
      const exchange = async (signal: AbortSignal): ReturnType<typeof read> =>
        read(await transport.send({ ...request, origin, headers, signal }, proxy));
      try {
        return await withTimeout(exchange, timeoutMs, request.signal);
      } catch (error) {
        request.signal?.throwIfAborted();
        throw new Error(`Cannot reach ${origin}: ${messageOf(error)}`);
      }
    },
  };
}
