// The configuration and the store, as `kabang serve` would find them on this machine.
import { X509Certificate } from 'node:crypto';
import type { Automation } from '../../automation/settings.js';
import type { WebhookSettings } from '../../automation/webhooks/settings.js';
import { counted } from '../../fleet/phrases.js';
import { messageOf } from '../../core/model/errors.js';
import { inspectStore } from '../../terraboard-api/store/inspect.js';
import { failed, ok, warning, type Outcome, type Result } from './report.js';
import type { ServerSettings } from '../../core/server/settings.js';
import type { SyncSettings } from '../../terraboard-api/settings.js';
import type { StoreLocation } from '../../terraboard-api/store/database.js';

export interface Setup {
  readonly sync: SyncSettings;
  readonly store: StoreLocation;
  readonly server: ServerSettings;
  readonly automations: readonly Automation[];
  readonly webhooks: readonly WebhookSettings[];
}

const RENEW_WITHIN_MS = 14 * 86_400_000;

function judgeCertificate(pem: string): Outcome {
  const expiry = new Date(new X509Certificate(pem).validTo);
  const leftMs = expiry.getTime() - Date.now();
  const fix = 'Renew the certificate in tls.cert-file. The server takes it up by itself.';
  if (leftMs < 0) return failed(`expired at ${expiry.toISOString()}`, fix);
  const message = `valid until ${expiry.toISOString()}`;
  return leftMs < RENEW_WITHIN_MS ? warning(message, fix) : ok(message);
}

export function describeConfiguration({ sync, server }: Setup): Result[] {
  const summary = ok(`${counted(sync.sources.length, 'source')}, ${counted(server.tokens?.length ?? 0, 'token')}`);
  return server.tls ? [summary, { name: 'certificate', ...judgeCertificate(server.tls.cert) }] : [summary];
}

export async function checkStore(store: StoreLocation): Promise<Result[]> {
  try {
    const { description, format, states } = await inspectStore(store);
    return [
      ok(`${description}: ${format === 0 ? 'will be created at the first start' : counted(states.length, 'state')}`),
    ];
  } catch (error) {
    const fix =
      store.type === 'postgresql'
        ? 'Check database-url, that the database is up, and that its user may create a schema.'
        : 'Run as the user of the server, or give --data-dir a folder that it may write.';
    return [failed(messageOf(error), fix)];
  }
}
