import type { SyncSettings } from '../terraboard-api/settings.js';
import type { StoreLocation } from '../terraboard-api/store/database.js';
import type { ServeConfig } from './config/serve.js';
import { VERSION } from './version.js';

export function storeLocation({ databaseUrl, dataDir }: ServeConfig): StoreLocation {
  return databaseUrl ? { type: 'postgresql', url: databaseUrl } : { type: 'sqlite', folder: dataDir };
}

export function syncSettings(config: ServeConfig): SyncSettings {
  const { sources, folder, intervalMs, settleTimeoutMs, adoptMachines, redaction, machines, history, limits } = config;
  const reading = { redaction, machines, maxStateBytes: limits.maxStateBytes, release: VERSION };
  return { sources, forget: config.forget, folder, intervalMs, settleTimeoutMs, adoptMachines, ...history, ...reading };
}
