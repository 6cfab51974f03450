// How Terraform lays a state out: gzipped, cut into Secrets `NAME`, `NAME-part-1` and so on, beside a Lease `lock-NAME`.
import type { Lock } from '../../../core/model/status.js';
import { groupBy } from '../../../fleet/collections.js';
import { decompress } from '../gzip.js';
import { parseLock } from '../lock.js';
import { NO_CONTENT, type ListedState } from '../source.js';
import type { Item, Selection } from './api.js';

export const STATE_LABELS = { tfstate: 'true' };
const PART_BYTES = 2 ** 20;

interface Place {
  /** That of the state's first Secret. */
  readonly name: string;
  readonly part: number;
}

/** A suffix can itself end like a part, so the name that the labels give is never one. */
export function placeOf({ metadata: { name, labels } }: Item, resource: Selection['resource']): Place {
  if (resource === 'leases') return { name: name.replace(/^lock-/, ''), part: 0 };
  const isFirst = name === `tfstate-${labels.tfstateWorkspace}-${labels.tfstateSecretSuffix}`;
  const [, first = name, part = 0] = (!isFirst && /^(.+)-part-(\d+)$/.exec(name)) || [];
  return { name: first, part: Number(part) };
}

/** The labels that all the parts of this Secret's state have. */
export function labelsOf({ metadata: { labels } }: Item): Record<string, string> {
  return Object.fromEntries(Object.entries(labels).filter(([key]) => /^tfstate(?:Workspace|SecretSuffix)?$/.test(key)));
}

/** A Lease stays after an unlock, without its holder. */
function lockOf({ spec, metadata }: Item): Lock | undefined {
  const id = spec?.holderIdentity;
  return id ? { ...parseLock(metadata.annotations['app.terraform.io/lock-info']), id } : undefined;
}

export function statesAmong(namespace: string, secrets: readonly Item[], leases: readonly Item[]): ListedState[] {
  const parts = groupBy(secrets, (secret) => placeOf(secret, 'secrets').name);
  const held = new Map(leases.filter(lockOf).map((lease) => [placeOf(lease, 'leases').name, lease]));
  return [...new Set([...parts.keys(), ...held.keys()])].map((name) => {
    const [own, lease] = [parts.get(name), held.get(name)];
    const versions = own?.map(({ metadata }) => `${metadata.uid}:${metadata.resourceVersion}`);
    return {
      path: `${namespace}/${name}`,
      workspace: (own?.[0] ?? lease)?.metadata.labels.tfstateWorkspace ?? 'default',
      token: versions?.sort().join() ?? NO_CONTENT,
      lock: lease && lockOf(lease),
    };
  });
}

/** It is empty until the first Secret has been filled. Parts are written one by one, so a failure may pass. */
export function contentOf(
  name: string,
  secrets: readonly Item[],
  maxBytes: number,
  signal: AbortSignal,
): Promise<Buffer> {
  const parts: Buffer[] = [];
  const byNumber = new Map(
    secrets.flatMap((secret) => {
      const place = placeOf(secret, 'secrets');
      return place.name === name ? [[place.part, secret.data.tfstate]] : [];
    }),
  );
  for (let text; (text = byNumber.get(parts.length));) parts.push(Buffer.from(text, 'base64'));
  const unpack = (count: number): Promise<Buffer> => decompress(Buffer.concat(parts.slice(0, count)), maxBytes, signal);
  // The parts of a longer state are deleted last, and stay if the run is killed. They follow one that is not full.
  const count = parts.findIndex(({ length }) => length < PART_BYTES) + 1;
  const whole = unpack(parts.length);
  return count > 0 && count < parts.length ? whole.catch(() => unpack(count)) : whole;
}
