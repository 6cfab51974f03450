// Reads paths such as `network_interface.access_config.nat_ip` from nested and flat attributes alike.
import { REDACTED } from '../../core/model/formats.js';
import type { Resource } from '../../core/model/resources.js';
import { remembered } from '../../fleet/collections.js';
import { isDynamic } from '../../core/model/dynamic.js';
import { ExactNumber, isJsonObject, type JsonObject } from './json.js';

/** A scalar as text. Null, containers and a plan's unknown values have none. */
export function textOf(value: unknown): string | undefined {
  if (typeof value === 'string') return value;
  const isScalar = typeof value === 'number' || typeof value === 'boolean' || value instanceof ExactNumber;
  return isScalar ? String(value) : undefined;
}

/** What flat attributes hold under a name: `a.0.b` gives a list of objects, and `a.b` an object. */
function flatMember(flat: JsonObject, name: string): unknown {
  const prefix = `${name}.`;
  if (!(`${prefix}#` in flat || `${prefix}%` in flat)) return undefined;
  const items = new Map<string, unknown>();
  const members: JsonObject = Object.create(null);
  for (const key of Object.keys(flat).filter((found) => found.startsWith(prefix))) {
    const rest = key.slice(prefix.length);
    if (rest === '#' || rest === '%') continue;
    const [, position, inner] = (`${prefix}#` in flat && /^(\d+)(?:\.(.+))?$/s.exec(rest)) || [];
    if (position === undefined) members[rest] = flat[key];
    else if (inner === undefined) items.set(position, flat[key]);
    else items.set(position, Object.assign(items.get(position) ?? Object.create(null), { [inner]: flat[key] }));
  }
  return items.size > 0 ? [...items].sort(([a], [b]) => Number(a) - Number(b)).map(([, item]) => item) : members;
}

/** `link` says which resources the values so far lead to: `TYPE:attribute`, with any type if that is empty. */
interface Hop {
  link: string;
  steps: string[];
}

function parsePath(path: string): Hop[] {
  const hops: Hop[] = [];
  let link = ':id';
  for (const part of path.split('>')) {
    if (hops.length > 0 && part.includes(':')) link = part;
    else {
      hops.push({ link, steps: part === '' ? [] : part.split('.') });
      link = ':id';
    }
  }
  return hops;
}

/** Paths come from the table and the settings, so they are few. */
const parsedPaths = new Map<string, Hop[]>();

function hopsOf(path: string): Hop[] {
  const hops = parsedPaths.get(path) ?? parsePath(path);
  parsedPaths.set(path, hops);
  return hops;
}

/** Flat attributes hold only text, so one that does not tells them apart at once. */
function isFlat(attributes: JsonObject): boolean {
  for (const key in attributes) if (typeof attributes[key] !== 'string') return false;
  return true;
}

function collect(value: unknown, steps: readonly string[], depth: number, found: unknown[]): void {
  const step = steps[depth];
  if (Array.isArray(value)) for (const item of value) collect(item, steps, depth, found);
  else if (isDynamic(value) && step !== 'value') collect(value.value, steps, depth, found);
  else if (step === undefined) found.push(value);
  else if (!isJsonObject(value)) return;
  else if (Object.hasOwn(value, step)) collect(value[step], steps, depth + 1, found);
  else if (isFlat(value)) collect(flatMember(value, step), steps, depth + 1, found);
}

/** Follows paths within one state, whose resources it indexes only when a path leads to another. */
export class PathReader {
  private readonly indexes = new Map<string, Map<string, JsonObject[]>>();

  constructor(private readonly resources: readonly Resource[]) {}

  /** `a>b` reads `b` where `id` equals `a`; `a>TYPE:c>b` reads `b` in resources of that type where `c` equals `a`. */
  read(attributes: JsonObject, paths: readonly string[] = []): unknown[] {
    const found: unknown[] = [];
    for (const path of paths) this.follow(attributes, hopsOf(path), 0, found);
    return found;
  }

  private follow(attributes: JsonObject, hops: readonly Hop[], at: number, found: unknown[]): void {
    const next = hops[at + 1];
    if (next && this.index(next.link).size === 0) return;
    const values = next ? [] : found;
    collect(attributes, hops[at]?.steps ?? [], 0, values);
    if (!next) return;
    for (const value of values) {
      const linked = this.index(next.link).get(textOf(value)?.toLowerCase() ?? '') ?? [];
      for (const other of linked) this.follow(other, hops, at + 1, found);
    }
  }

  /** Ignores case, because Azure spells one id in several ways. */
  private index(link: string): Map<string, JsonObject[]> {
    const known = this.indexes.get(link);
    if (known) return known;
    const [type, attribute = ''] = link.split(':');
    const index = new Map<string, JsonObject[]>();
    for (const resource of this.resources) {
      if (type && resource.type !== type) continue;
      for (const value of this.read(resource.attributes, [attribute])) {
        const key = textOf(value)?.toLowerCase();
        if (key && key !== REDACTED) remembered(index, key, () => []).push(resource.attributes);
      }
    }
    this.indexes.set(link, index);
    return index;
  }
}
