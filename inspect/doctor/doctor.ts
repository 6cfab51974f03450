// Tries the layers in order, and stops after the first in which something fails: the rest would only echo it.
import { connect } from '../../core/client/connect.js';
import type { Api } from '../../core/client/request.js';
import { messageOf, UsageError } from '../../core/model/errors.js';
import { formatAddress } from '../../core/server/addresses.js';
import { DEFAULT_LISTEN, type ServerSettings, type Token } from '../../core/server/settings.js';
import type { ServeFlags } from '../../cli/server-options.js';
import { loadServeConfig, type ServeConfig } from '../../server/config/serve.js';
import { checkStore, describeConfiguration } from './local.js';
import { failed, LAYERS, skipped, type Check, type Layer, type Report, type Result } from './report.js';
import { checkApi, checkHttpSd, checkInventory } from './server.js';
import { checkSources } from './sources.js';

export interface DoctorFlags extends ServeFlags {
  terraboardUrl?: string;
}

const WILDCARDS = new Map([
  ['0.0.0.0', '127.0.0.1'],
  ['::', '::1'],
]);

const NO_CONFIGURATION = [skipped('give --config or a PATH to try it')];
const NO_SERVER = [skipped('there is no server to ask')];

function widestToken(tokens: readonly Token[] = []): string | undefined {
  const whole = tokens.filter(({ only }) => !only);
  const widest = whole.find(({ scopes }) => scopes.includes('read'));
  return (widest ?? whole.find(({ scopes }) => scopes.includes('discovery')))?.token;
}

/** The server that a configuration describes, if it is running. Its tokens go to no other address. */
async function ownServer(server: ServerSettings, token: string | undefined): Promise<Api | string> {
  const { listen: { host, port } = DEFAULT_LISTEN, baseUrl, tls, tokens } = server;
  if (tls || port === 0) return 'give --terraboard-url to try a running server';
  const url = `http://${formatAddress({ host: WILDCARDS.get(host) ?? host, port })}${baseUrl?.path ?? ''}`;
  const api = connect({ url, token: token ?? widestToken(tokens) });
  const problem = await api.request('/healthz').then(() => '', messageOf);
  return problem.includes('ECONNREFUSED') ? `nothing listens at ${url}; start "kabang serve" to try the rest` : api;
}

function givenServer(url: string, environment: NodeJS.ProcessEnv): Api {
  try {
    return connect({ url, token: environment.TERRABOARD_TOKEN, caFile: environment.TERRABOARD_CA_FILE });
  } catch (error) {
    throw new UsageError(messageOf(error));
  }
}

async function run(layers: Record<Layer, () => Result[] | Promise<Result[]>>): Promise<Report> {
  const checks: Check[] = [];
  let failure: Check | undefined;
  for (const layer of LAYERS) {
    const results = failure ? [skipped('not tried')] : await layers[layer]();
    checks.push(...results.map((result) => ({ layer, ...result })));
    failure = checks.find(({ status }) => status === 'failed');
  }
  return { ok: !failure, first_failure: failure ?? null, checks };
}

export function examine(flags: DoctorFlags, paths: readonly string[], environment: NodeJS.ProcessEnv): Promise<Report> {
  const url = flags.terraboardUrl ?? (environment.TERRABOARD_URL || undefined);
  const hasFile = Boolean(flags.config ?? environment.KABANG_CONFIG);
  const isLocal = hasFile || paths.length > 0;
  if (!isLocal && url === undefined) {
    throw new UsageError('say what to examine: --config FILE, a PATH of states, or --terraboard-url URL');
  }
  let api = url === undefined ? undefined : givenServer(url, environment);
  let config: ServeConfig | undefined;

  return run({
    configuration() {
      if (!isLocal) return NO_CONFIGURATION;
      try {
        config = loadServeConfig(flags, paths, environment);
        return describeConfiguration(config);
      } catch (error) {
        return [failed(messageOf(error), 'Correct that; docs/configuration.md lists every key.')];
      }
    },
    sources: () => (config ? checkSources(config) : NO_CONFIGURATION),
    store: () => (config ? checkStore(config) : NO_CONFIGURATION),
    async api() {
      // A PATH alone describes no server: whatever listens on the default port may be somebody else's.
      if (!api && config && (hasFile || flags.listen)) {
        const found = await ownServer(config.server, environment.TERRABOARD_TOKEN || undefined);
        if (typeof found === 'string') return [skipped(found)];
        api = found;
      }
      return api ? checkApi(api) : [skipped('give --terraboard-url to try a running server')];
    },
    'http-sd': async () => (api ? [await checkHttpSd(api)] : NO_SERVER),
    inventory: async () => (api ? [await checkInventory(api)] : NO_SERVER),
  });
}
