// The inventory script: it reads the resource API and builds the inventory itself.
import { setTimeout as sleep } from 'node:timers/promises';
import { buildCatalog } from '../fleet/snapshot.js';
import { connect } from '../core/client/connect.js';
import { httpFeed } from '../core/client/feed.js';
import { ApiError } from '../core/model/errors.js';
import { renderHost, renderInventory } from './render.js';
import type { ScriptSettings } from './script-settings.js';

const LONGEST_PAUSE_SECONDS = 30;

function mayPass(error: unknown): boolean {
  return !(error instanceof ApiError) || error.status >= 500 || error.status === 408 || error.status === 429;
}

async function withRetries<T>(retries: number, attempt: () => Promise<T>): Promise<T> {
  for (let failures = 0; ; failures++) {
    try {
      return await attempt();
    } catch (error) {
      // Silently: Ansible shows whatever is on stderr as an error, even after a success.
      if (failures >= retries || !mayPass(error)) throw error;
      await sleep(Math.min(2 ** failures, LONGEST_PAUSE_SECONDS) * 1000);
    }
  }
}

/** The whole of what `--list` prints, or `--host` if one is named. */
export function scriptAnswer(
  { connection, retries, options }: ScriptSettings,
  host?: string,
): Promise<Buffer | string> {
  const feed = httpFeed(connect(connection));
  return withRetries(retries, async () => {
    const catalog = buildCatalog(await feed.next(undefined));
    return host === undefined ? renderInventory(catalog, options) : renderHost(catalog, options, host);
  });
}
