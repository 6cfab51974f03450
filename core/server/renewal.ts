// Takes up tokens and certificates from their files when those change, and on SIGHUP. A bad one leaves the old in use.
import { unwatchFile, watchFile } from 'node:fs';
import type { Server } from 'node:tls';
import { messageOf } from '../model/errors.js';
import type { App } from './app.js';
import { credential, expiryOf, refuseExpired, type Credential } from './credential.js';
import { addGauge } from './gauges.js';
import { TLS_OPTIONS, type Certificate, type ServerSettings } from './settings.js';

/** Polled, since a watch misses a file that is replaced through a link, as Kubernetes and certbot do. */
const POLL = { interval: 1000, persistent: false };

function certificateOf(app: App, { renewal, ...first }: NonNullable<ServerSettings['tls']>): Credential[] {
  let expiry = expiryOf(first.cert);
  const help = 'When the certificate in use expires.';
  addGauge(app.metrics, 'kabang_certificate_expiry_timestamp_seconds', help, [], () => [[{}, expiry / 1000]]);
  function use(fresh: Certificate): void {
    refuseExpired(fresh.cert);
    (app.server as unknown as Server).setSecureContext({ ...fresh, ...TLS_OPTIONS });
    expiry = expiryOf(fresh.cert);
  }
  return renewal ? [credential('the certificate', first, renewal, use)] : [];
}

export function keepRenewed(app: App, { tls, tokens = [] }: ServerSettings, others: readonly Credential[]): void {
  const credentials = [
    ...(tls ? certificateOf(app, tls) : []),
    ...tokens.flatMap(({ name, token, renewal }) =>
      renewal ? credential(`the token ${name}`, token, renewal, (fresh) => app.keyring.replace(name, fresh)) : [],
    ),
    ...others,
  ];
  const problems = new Map<Credential, string>();

  function renewAll(): void {
    for (const each of credentials) {
      try {
        if (each.renew()) app.log.info(`reloaded ${each.name}`);
        problems.delete(each);
      } catch (error) {
        const problem = `cannot reload ${each.name}, so the old one stays in use: ${messageOf(error)} (${each.files.join(', ')})`;
        if (problems.get(each) !== problem) app.log.error(problem);
        problems.set(each, problem);
      }
    }
  }

  addGauge(
    app.metrics,
    'kabang_reload_up',
    'Whether the files of a token or certificate are usable.',
    ['credential'],
    () => credentials.map((each) => [{ credential: each.name.replace(/^the /, '') }, Number(!problems.has(each))]),
  );
  const files = new Set(credentials.flatMap((each) => each.files));
  app.addHook('onListen', (done) => {
    process.on('SIGHUP', renewAll);
    for (const file of files) watchFile(file, POLL, renewAll);
    // A start can be long, and a file may have changed during it.
    renewAll();
    done();
  });
  app.addHook('onClose', (_, done) => {
    process.off('SIGHUP', renewAll);
    for (const file of files) unwatchFile(file, renewAll);
    done();
  });
}
