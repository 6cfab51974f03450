import { setTimeout as sleep } from 'node:timers/promises';
import { httpFeed, type HttpFeed } from '../core/client/feed.js';
import type { Api } from '../core/client/request.js';
import { UsageError } from '../core/model/errors.js';
import { connectAs, type FleetAccess } from '../inspect/access.js';

/** With no server to tell of a change, the states are read again this often. */
const REREAD_MS = 1000;

export interface FleetFlags {
  terraboardUrl?: string;
  config?: string;
  adoptMachines?: boolean;
}

async function openStates({ config: file, adoptMachines }: FleetFlags, paths: readonly string[]): Promise<FleetAccess> {
  const { loadServeConfig } = await import('./config/serve.js');
  const { syncSettings } = await import('./service-settings.js');
  const { syncOnce } = await import('../terraboard-api/sync/once.js');
  // Nothing listens, so a file that is written for a public address needs no tokens here.
  const config = loadServeConfig({ config: file, adoptMachines, listen: '127.0.0.1:0' }, paths);
  const settings = syncSettings(config);
  const next: HttpFeed['next'] = async (since, signal) => {
    if (since !== undefined) await sleep(REREAD_MS, undefined, { signal });
    return { ...(await syncOnce(settings)), policy: config.policy };
  };
  return { rules: settings, automations: config.automations, feed: { next } };
}

export function openApi(url = process.env.TERRABOARD_URL || undefined): Api {
  if (url === undefined)
    throw new UsageError('say where "kabang serve" is: give --terraboard-url, or set TERRABOARD_URL');
  return connectAs('the server', { url, token: process.env.TERRABOARD_TOKEN, caFile: process.env.TERRABOARD_CA_FILE });
}

/** What the command line names beats the environment, where a server beats a configuration file. */
export async function openFleet(flags: FleetFlags, paths: readonly string[]): Promise<FleetAccess> {
  const { TERRABOARD_URL, KABANG_CONFIG } = process.env;
  const namesStates = paths.length > 0 || flags.config !== undefined;
  if (namesStates && flags.terraboardUrl !== undefined) {
    throw new UsageError('give either --terraboard-url, or states to read (a path or --config), not both');
  }
  const url = namesStates ? undefined : (flags.terraboardUrl ?? (TERRABOARD_URL || undefined));
  if (url === undefined) {
    if (namesStates || KABANG_CONFIG) return openStates(flags, paths);
    throw new UsageError('say which fleet: give a folder of states, --config, or --terraboard-url (or TERRABOARD_URL)');
  }
  if (flags.adoptMachines)
    throw new UsageError('a server adopts machines or not by its own settings; leave out --adopt-machines');
  const api = openApi(url);
  return { api, feed: httpFeed(api) };
}
