// The inventory script: it reads the resource API and builds the inventory itself.
import type { Host } from '../fleet/hosts.js';
import { buildCatalog } from '../fleet/snapshot.js';
import { connect } from '../core/client/connect.js';
import { httpFeed } from '../core/client/feed.js';
import { backOffMs, mayPass, retry } from '../core/net/retry.js';
import { listedHosts } from './inventory.js';
import { renderHost, renderInventory } from './render.js';
import type { ScriptSettings } from './script-settings.js';

const BACK_OFF = { firstMs: 1000, longestMs: 30_000 };
const MOST_NAMED = 20;

export interface ScriptAnswer {
  /** The whole of what `--list` prints, or `--host` if one is named. */
  readonly output: Buffer | string;
  /** For stderr. */
  readonly warning: string | undefined;
}

function warningOf(leftOut: readonly Host[]): string | undefined {
  if (leftOut.length === 0) return undefined;
  const named = leftOut.slice(0, MOST_NAMED).map(({ hostname, disabled }) => `${hostname} (${disabled})`);
  const more = leftOut.length > MOST_NAMED ? ` and ${leftOut.length - MOST_NAMED} more` : '';
  return `Kabang left out disabled hosts: ${named.join(', ')}${more}. "kabang explain HOST" says why.`;
}

export function scriptAnswer(
  { connection, retries, options, keeps }: ScriptSettings,
  host?: string,
): Promise<ScriptAnswer> {
  const feed = httpFeed(connect(connection));
  async function answer(): Promise<ScriptAnswer> {
    const catalog = buildCatalog(await feed.next(undefined));
    const leftOut: Host[] = [];
    for (const each of listedHosts(catalog, options))
      if (each.disabled && !keeps.includes(each.disabled)) leftOut.push(each);
    const names = new Set(leftOut.map(({ hostname }) => hostname));
    const output =
      host === undefined ? renderInventory(catalog, options, names) : renderHost(catalog, options, host, names);
    return { output, warning: warningOf(leftOut) };
  }
  // Silently: Ansible shows whatever is on stderr as an error, even after a success.
  return retry(answer, (failures, error) =>
    failures <= retries && mayPass(error) ? backOffMs(BACK_OFF, failures) : undefined,
  );
}
