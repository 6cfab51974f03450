// Tries the layers in order, and stops after the first in which something fails: the rest would only echo it.
import { connect } from '../../core/client/connect.js';
import type { Api } from '../../core/client/request.js';
import { messageOf } from '../../core/model/errors.js';
import { formatAddress } from '../../core/server/addresses.js';
import { DEFAULT_LISTEN, type ServerSettings, type Token } from '../../core/server/settings.js';
import { checkAutomation } from './automation.js';
import { checkStore, describeConfiguration, type Setup } from './local.js';
import { failed, LAYERS, skipped, type Check, type Layer, type Report, type Result } from './report.js';
import { checkApi, checkHttpSd, checkInventory } from './server.js';
import { checkSources } from './sources.js';
import { connectAs } from '../access.js';

export interface Subject {
  /** Reads the configuration, if one was given. */
  readonly load?: () => Setup;
  /** Whether to look for a server where the configuration listens. */
  readonly describesServer: boolean;
  /** A running server, and how to ask it. */
  readonly url?: string;
  readonly token?: string;
  readonly caFile?: string;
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

export function tryLayers({ load, describesServer, url, token, caFile }: Subject): Promise<Report> {
  let api = url === undefined ? undefined : connectAs('the server', { url, token, caFile });
  let setup: Setup | undefined;

  return run({
    configuration() {
      if (!load) return NO_CONFIGURATION;
      try {
        setup = load();
        return describeConfiguration(setup);
      } catch (error) {
        return [failed(messageOf(error), 'Correct that; docs/reference/configuration.md lists every key.')];
      }
    },
    sources: () => (setup ? checkSources(setup.sync) : NO_CONFIGURATION),
    store: () => (setup ? checkStore(setup.store) : NO_CONFIGURATION),
    async api() {
      if (!api && setup && describesServer) {
        const found = await ownServer(setup.server, token);
        if (typeof found === 'string') return [skipped(found)];
        api = found;
      }
      return api ? checkApi(api) : [skipped('give --terraboard-url to try a running server')];
    },
    'http-sd': async () => (api ? [await checkHttpSd(api)] : NO_SERVER),
    inventory: async () => (api ? [await checkInventory(api)] : NO_SERVER),
    automation: () => (setup ? checkAutomation(setup) : []),
  });
}
