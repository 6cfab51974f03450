// What one form of a state shows and another hides. A stored version has lost the originals of its secrets, so this is
// the only way to know their copies in it.
import { REDACTED } from '../../core/model/formats.js';
import type { State } from './document.js';
import { isContainer, type JsonObject } from './json.js';

export interface Leak {
  secret: string;
  /** A resource's address or an output's name, then the keys down to the text. */
  path: string[];
}

export type Contents = Pick<State, 'resources' | 'outputs' | 'deposed'>;

function byName({ resources, outputs, deposed = [] }: Contents): JsonObject {
  return Object.fromEntries([
    ...resources.map(({ address, attributes }) => [address, attributes]),
    ...deposed.map((each) => [`deposed ${each.deposed} ${each.address}`, each.attributes]),
    ...outputs.map((output) => [`output ${output.module} ${output.name}`, output]),
  ]) as JsonObject;
}

/** What stood where the hidden text has its stand-ins; all of the shown text, if the rest of them differs too. */
function secretsOf(shown: string, hidden: string): string[] {
  const [first = '', ...between] = hidden.split(REDACTED);
  const last = between.pop() ?? '';
  if (!shown.startsWith(first) || !shown.endsWith(last)) return [shown];
  const secrets: string[] = [];
  let start = first.length;
  for (const kept of between) {
    const end = shown.indexOf(kept, start + 1);
    if (end < 0) return [shown];
    secrets.push(shown.slice(start, end));
    start = end + kept.length;
  }
  return [...secrets, shown.slice(start, shown.length - last.length)];
}

function compare(shown: unknown, hidden: unknown, path: string[], leaks: Leak[]): Leak[] {
  if (isContainer(shown) && isContainer(hidden)) {
    for (const key in shown) if (Object.hasOwn(hidden, key)) compare(shown[key], hidden[key], [...path, key], leaks);
  } else if (typeof shown === 'string' && typeof hidden === 'string') {
    const hidesMore = hidden === REDACTED || hidden.split(REDACTED).length > shown.split(REDACTED).length;
    if (hidesMore && shown !== hidden) for (const secret of secretsOf(shown, hidden)) leaks.push({ secret, path });
  }
  return leaks;
}

export function leaksOf(shown: Contents, hidden: Contents): Leak[] {
  return compare(byName(shown), byName(hidden), [], []);
}

/** Hides the same places in an earlier version, where the secret may have been another. Gives what stood there. */
export function hidePlaces(state: Contents, leaks: readonly Leak[]): string[] {
  const root = byName(state);
  return leaks.flatMap(({ path, secret }) => {
    const holder = path
      .slice(0, -1)
      .reduce<unknown>((outer, key) => (isContainer(outer) ? outer[key] : undefined), root);
    const key = path.at(-1) as string;
    const text = isContainer(holder) && holder[key];
    // A text with the same secret is left to the rules, which hide only that.
    if (typeof text !== 'string' || text === '' || (text !== secret && text.includes(secret))) return [];
    (holder as JsonObject)[key] = REDACTED;
    return [text];
  });
}
