// Tells the doctor what its flags and variables name.
import { UsageError } from '../core/model/errors.js';
import { tryLayers } from '../inspect/doctor/doctor.js';
import type { Setup } from '../inspect/doctor/local.js';
import type { Report } from '../inspect/doctor/report.js';
import { loadServeConfig, type ServeFlags } from './config/serve.js';
import { storeLocation, syncSettings } from './service-settings.js';

export interface DoctorFlags extends ServeFlags {
  terraboardUrl?: string;
}

export function examine(flags: DoctorFlags, paths: readonly string[], environment: NodeJS.ProcessEnv): Promise<Report> {
  const url = flags.terraboardUrl ?? (environment.TERRABOARD_URL || undefined);
  const hasFile = Boolean(flags.config ?? environment.KABANG_CONFIG);
  const isLocal = hasFile || paths.length > 0;
  if (!isLocal && url === undefined) {
    throw new UsageError('say what to examine: --config FILE, a PATH of states, or --terraboard-url URL');
  }
  function load(): Setup {
    const config = loadServeConfig(flags, paths, environment);
    const { server, automations, webhooks } = config;
    return { sync: syncSettings(config), store: storeLocation(config), server, automations, webhooks };
  }
  return tryLayers({
    load: isLocal ? load : undefined,
    // A PATH alone describes no server: whatever listens on the default port may be somebody else's.
    describesServer: hasFile || Boolean(flags.listen),
    url,
    token: environment.TERRABOARD_TOKEN || undefined,
    caFile: environment.TERRABOARD_CA_FILE,
  });
}
