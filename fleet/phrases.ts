// Pieces of messages. A list is cut short, so that a mistake made on every host does not grow each message.
import type { Place } from './catalog.js';

const MOST_NAMED = 3;

export function placeText({ state, address }: Pick<Place, 'state' | 'address'>): string {
  return `${address} in ${state.id}`;
}

/** Such as `a, b, c and 4 more`. */
export function someOf<Item>(items: readonly Item[], textOf: (item: Item) => string = String): string {
  const named = items.slice(0, MOST_NAMED).map((item) => textOf(item));
  const last = items.length > MOST_NAMED ? `${items.length - MOST_NAMED} more` : named.pop();
  return named.length > 0 ? `${named.join(', ')} and ${last}` : (last ?? '');
}

export function counted(count: number, noun: string): string {
  return `${count} ${noun}${count === 1 ? '' : 's'}`;
}

/** Why a fleet is incomplete, where `NAME/*` stands for a source that has shown no state. */
export function incompleteText(incomplete: readonly string[]): string {
  const sources = incomplete.filter((id) => id.endsWith('/*')).map((id) => id.slice(0, -2));
  const states = incomplete.filter((id) => !id.endsWith('/*'));
  return [
    ...(sources.length > 0 ? [`no state has been found in the source ${someOf(sources)}`] : []),
    ...(states.length > 0 ? [`${someOf(states)} could not yet be read unlocked`] : []),
  ].join(', and ');
}

export function environmentText(environment: string | undefined): string {
  return environment === undefined ? 'no environment' : `environment ${JSON.stringify(environment)}`;
}

/** Where a finding points. */
export function at({ state, address }: Pick<Place, 'state' | 'address'>): { state: string; address: string } {
  return { state: state.id, address };
}
