// Wires the SD service into a process.
import { connect } from '../core/client/connect.js';
import type { Api } from '../core/client/request.js';
import { messageOf, UsageError } from '../core/model/errors.js';
import { readGiven } from '../core/model/usage.js';
import { formatAddress } from '../core/server/addresses.js';
import { listen, stopRequested } from '../core/server/listen.js';
import { createLog } from '../core/server/log.js';
import { PreparedAnswers } from '../core/server/prepared.js';
import { credential, type Credential } from '../core/server/credential.js';
import { createServer } from '../core/server/server.js';
import { DEFAULT_LISTEN } from '../core/server/settings.js';
import { fleetInfoRoute } from '../http-sd/fleet-info-route.js';
import { registerFleetMetrics } from '../http-sd/metrics.js';
import { readSdPath, VIEW_PATHS } from '../http-sd/query.js';
import { httpSdRoutes } from '../http-sd/routes.js';
import { startService, type ServiceParts } from '../http-sd/service/service.js';
import { loadHttpSdConfig, type HttpSdConfig, type HttpSdFlags } from './config/http-sd.js';
import { VERSION } from './version.js';

function outputOf({ output, outputView }: HttpSdConfig): ServiceParts['output'] {
  if (output === undefined && outputView !== undefined) throw new UsageError('--output-view needs --output FILE');
  if (output === undefined) return undefined;
  return { file: output, query: readGiven('--output-view', () => readSdPath(outputView ?? VIEW_PATHS.default)) };
}

/** With what renews its token, if that came from a file. */
function apiOf({ terraboard, tokenFile }: HttpSdConfig): [Api, Credential[]] {
  try {
    let api = connect(terraboard);
    const use = (token: string): void => void (api = connect({ ...terraboard, token }));
    const renewed = tokenFile ? [credential('the token for the API', tokenFile.value, tokenFile, use)] : [];
    return [{ url: api.url, request: (path, call) => api.request(path, call) }, renewed];
  } catch (error) {
    throw new UsageError(messageOf(error));
  }
}

/** Both commands listen on 8080 by default. Started first, this one would take the API's port and follow itself. */
function refuseOwnAddress(api: Api, { host, port } = DEFAULT_LISTEN): void {
  const url = new URL(api.url);
  const isHere = formatAddress({ host, port }) === url.host.replace(/^localhost:/, '127.0.0.1:');
  if (isHere) throw new UsageError(`the API is at ${url.host}, so this service needs another address: give --listen`);
}

export async function runHttpSd(flags: HttpSdFlags): Promise<void> {
  const config = loadHttpSdConfig(flags);
  const [api, credentials] = apiOf(config);
  const output = outputOf(config);
  refuseOwnAddress(api, config.server.listen);
  const log = createLog(config.log);
  const stop = stopRequested();
  const app = await createServer(config.server, { log, credentials, version: VERSION, ready: () => service.current() });
  log.info(`following ${api.url}`);
  const service = await startService({ api, dataDir: config.dataDir, output, log, metrics: app.metrics });
  try {
    const views = { catalog: service.current, prepared: new PreparedAnswers(config.viewCacheBytes) };
    httpSdRoutes(app, views);
    fleetInfoRoute(app, views);
    registerFleetMetrics(app.metrics, service.current);
    await listen(app, config.server);
    await stop;
  } finally {
    await Promise.all([app.close(), service.stop()]);
  }
}
