// The inventory script: it reads the resource API and builds the inventory itself.
import { buildCatalog } from '../fleet/snapshot.js';
import { connect } from '../core/client/connect.js';
import { httpFeed } from '../core/client/feed.js';
import { backOffMs, mayPass, retry } from '../core/net/retry.js';
import { renderHost, renderInventory } from './render.js';
import type { ScriptSettings } from './script-settings.js';

const BACK_OFF = { firstMs: 1000, longestMs: 30_000 };

/** The whole of what `--list` prints, or `--host` if one is named. */
export function scriptAnswer(
  { connection, retries, options }: ScriptSettings,
  host?: string,
): Promise<Buffer | string> {
  const feed = httpFeed(connect(connection));
  async function answer(): Promise<Buffer | string> {
    const catalog = buildCatalog(await feed.next(undefined));
    return host === undefined ? renderInventory(catalog, options) : renderHost(catalog, options, host);
  }
  // Silently: Ansible shows whatever is on stderr as an error, even after a success.
  return retry(answer, (failures, error) =>
    failures <= retries && mayPass(error) ? backOffMs(BACK_OFF, failures) : undefined,
  );
}
