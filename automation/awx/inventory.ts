// Brings AWX's copy of the inventory up to date, and compares it with what is declared.
import { parse as parseYaml } from 'yaml';
import { z } from 'zod';
import { isObject } from '../../core/model/values.js';
import type { HostResult, RunHost } from '../runner.js';
import { hasStatus, Refusal, type Awx } from './api.js';
import { hasEnded, jobShape } from './jobs.js';
import type { AwxSettings } from './settings.js';
import { namedPath } from './template.js';

/** Their names go into a URL, which web servers limit to a few kilobytes. */
const NAMES_AT_ONCE = 10;

const sourceShape = z.object({
  name: z.string(),
  url: z.string(),
  summary_fields: z.object({ user_capabilities: z.object({ start: z.boolean() }) }),
});

const hostShape = z.object({ name: z.string(), enabled: z.boolean(), variables: z.string() });

type Source = z.output<typeof sourceShape>;

/** A constructed inventory is made from AWX's copies of others, so theirs come first. */
async function sourcesBehind(awx: Awx, id: number): Promise<Source[]> {
  const { name, kind } = await awx.get(`inventories/${id}/`, z.object({ name: z.string(), kind: z.string() }));
  const inputs =
    kind === 'constructed' ? await awx.list(`inventories/${id}/input_inventories/`, z.object({ id: z.int() })) : [];
  if (kind === 'constructed' && inputs.length === 0) {
    throw new Refusal(`The token's user sees no input inventory of "${name}"`, 'Give it the Update role on each');
  }
  const sources: Source[] = [];
  for (const each of [...inputs, { id }]) {
    sources.push(...(await awx.list(`inventories/${each.id}/inventory_sources/`, sourceShape)));
  }
  return sources;
}

/** Those that are named, or else all that the inventories have. */
export async function sourcesOf(awx: Awx, inventories: number[], settings: AwxSettings): Promise<Source[]> {
  const named = settings['inventory-sources'];
  const sources: Source[] = [];
  for (const name of named ?? []) {
    const source = await awx.get(`inventory_sources/${namedPath(name)}/`, sourceShape).catch((error: unknown) => {
      if (!hasStatus(error, 404)) throw error;
      throw new Refusal(`AWX has no inventory source "${name}"`, 'Give its id, or SOURCE++INVENTORY++ORGANIZATION');
    });
    sources.push(source);
  }
  for (const id of named ? [] : inventories) sources.push(...(await sourcesBehind(awx, id)));
  if (sources.length === 0) {
    throw new Refusal("The template's inventory has no source", 'Add one for Kabang, or name it in inventory-sources');
  }
  const forbidden = sources.find(({ summary_fields: summary }) => !summary.user_capabilities.start);
  if (!forbidden) return sources;
  throw new Refusal(
    `The token's user may not sync the source "${forbidden.name}"`,
    "Give it the inventory's Update role",
  );
}

/** Always a new sync: one that is already running may have asked Kabang before the hosts changed. */
export async function sync(awx: Awx, source: Source, deadline: number): Promise<void> {
  let update = await awx.post(`${source.url}update/`, jobShape);
  while (!hasEnded(update) && Date.now() < deadline) {
    await awx.pause();
    update = await awx.get(update.url, jobShape);
  }
  if (update.status === 'successful') return;
  const end = hasEnded(update) ? `ended as ${update.status}` : 'did not end in time';
  throw new Error(`The sync of the source "${source.name}" ${end}. See ${awx.pageOf(update)}`);
}

/** A sync stores variables as JSON, and a person may write YAML. Ansible prefers the older of the two names. */
function addressIn(text: string): unknown {
  const variables: unknown = parseYaml(text, { logLevel: 'silent' });
  const address = isObject(variables) ? (variables.ansible_ssh_host ?? variables.ansible_host) : undefined;
  return isObject(address) ? address.__ansible_unsafe : address;
}

function mismatch({ name, address }: RunHost, stored: z.output<typeof hostShape> | undefined): string | undefined {
  if (!stored)
    return "AWX's inventory lacks it after a sync. Check the filters and the token of the inventory source, and that it is enabled in an input inventory";
  if (!stored.enabled) return "It is disabled in AWX's inventory";
  const found = addressIn(stored.variables) ?? name;
  if (found === address) return undefined;
  const fix = 'Turn on "Overwrite variables" in the inventory source, and give it the same address option';
  return `AWX has it at ${JSON.stringify(found)}, but it is declared at "${address}". ${fix}`;
}

/** The hosts that a launch must not name, each with its result. */
export async function compareHosts(
  awx: Awx,
  inventories: number[],
  hosts: readonly RunHost[],
): Promise<Map<string, HostResult>> {
  const leftOut = new Map<string, HostResult>();
  for (let from = 0; from < hosts.length; from += NAMES_AT_ONCE) {
    const some = hosts.slice(from, from + NAMES_AT_ONCE);
    const query = { name__in: some.map(({ name }) => name).join(',') };
    for (const id of inventories) {
      const stored = await awx.list(`inventories/${id}/hosts/`, hostShape, query);
      for (const host of some) {
        // A smart inventory can hold several hosts of one name, and any of them may be the one that is used.
        const [first, ...namesakes] = stored.filter(({ name }) => name === host.name);
        const error = [first, ...namesakes].map((one) => mismatch(host, one)).find(Boolean);
        if (error) leftOut.set(host.name, { status: 'unreachable', error });
      }
      for (const { name } of await awx.list(`inventories/${id}/groups/`, z.object({ name: z.string() }), query)) {
        const error =
          "AWX's inventory has a group of this name, and the job would run on all of it. Rename one of them";
        leftOut.set(name, { status: 'failed', error });
      }
    }
  }
  return leftOut;
}
