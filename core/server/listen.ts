import type { AddressInfo } from 'node:net';
import { messageOf } from '../model/errors.js';
import { exposureProblem, formatAddress, isLoopback } from './addresses.js';
import type { App } from './app.js';
import { DEFAULT_LISTEN, type ServerSettings } from './settings.js';

const SHORT_TOKEN = 16;

const LISTEN_FAILURES: Record<string, string> = {
  EADDRINUSE: 'another process uses that port. Stop it, or choose another with --listen',
  EACCES: 'this user may not open that port. Choose one above 1023 with --listen',
  EADDRNOTAVAIL: 'this machine has no such address. Choose one of its own with --listen',
};

function warnOfWeakSettings(app: App, { listen = DEFAULT_LISTEN, tokens = [], tls }: ServerSettings): void {
  for (const { name, token } of tokens) {
    if (token.length >= SHORT_TOKEN) continue;
    app.log.warn(`the token "${name}" is short enough to guess; make one with: openssl rand -hex 32`);
  }
  if (isLoopback(listen.host)) return;
  if (tokens.length === 0) app.log.warn('authentication is off: whoever reaches this port can read everything');
  else if (!tls) app.log.warn('TLS is off: tokens travel in clear text unless a proxy in front encrypts them');
}

/** Opens the port, logs "listening on URL" and gives that URL, base path included. */
export async function listen(app: App, settings: ServerSettings = {}): Promise<string> {
  const problem = exposureProblem(settings);
  if (problem) throw new Error(problem);
  const { host, port } = settings.listen ?? DEFAULT_LISTEN;
  await app.ready();
  for (const { method, url, config } of app.routeTable) {
    app.log.debug({ method, url, scope: typeof config?.scope === 'string' ? config.scope : 'per request' }, 'route');
  }
  warnOfWeakSettings(app, settings);

  function url(): string {
    const bound = formatAddress({ host, port: (app.server.address() as AddressInfo).port });
    return `${settings.tls ? 'https' : 'http'}://${bound}${app.basePath}`;
  }

  // Fastify would log a line for each address of the machine, none with the base path.
  const { level } = app.log;
  app.log.level = level === 'info' || level === 'debug' ? 'warn' : level;
  try {
    await app.listen({ host, port });
  } catch (error) {
    const cause = LISTEN_FAILURES[(error as NodeJS.ErrnoException).code ?? ''] ?? messageOf(error);
    throw new Error(`cannot listen on ${formatAddress({ host, port })}: ${cause}`, { cause: error });
  } finally {
    app.log.level = level;
  }
  app.log.info(`listening on ${url()}`);
  return url();
}

/**
 * Resolves at the first SIGTERM or SIGINT; then `await app.close()` drains requests, long polls included.
 * Call it before `listen`, so that no signal falls between the two. A second signal ends the process at once.
 */
export function stopRequested(): Promise<NodeJS.Signals> {
  return new Promise((resolve) => {
    function stop(signal: NodeJS.Signals): void {
      process.off('SIGTERM', stop).off('SIGINT', stop);
      resolve(signal);
    }
    process.on('SIGTERM', stop).on('SIGINT', stop);
  });
}
