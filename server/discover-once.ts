import type { Discovery } from '../core/model/resources.js';
import { syncOnce } from '../terraboard-api/sync/once.js';
import type { ServeConfig } from './config/serve.js';
import { syncSettings } from './service-settings.js';

/** Reads the sources once, with no server and nothing written to disk. One that cannot be listed is a finding. */
export function discoverOnce(config: ServeConfig): Promise<Discovery> {
  return syncOnce(syncSettings(config));
}
