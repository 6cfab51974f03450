// How a confined answer speaks of a state or a name that its reader may not see.
import { hash } from 'node:crypto';

/** No state has an id without a `/`. */
const PREFIX = 'hidden-';

/** Stands for a state's id, or another name. Only a reader that already has it can tell which it is. */
export function hiddenId(id: string): string {
  return PREFIX + hash('sha256', id).slice(0, 16);
}

/** Applies the `removed` of an answer, hidden ids included, to a copy of the fleet that is keyed by state id. */
export function removeStates(states: Map<string, unknown>, removed: readonly string[]): void {
  for (const id of removed) states.delete(id);
  const hidden = new Set(removed.filter((id) => id.startsWith(PREFIX) && !id.includes('/')));
  if (hidden.size === 0) return;
  for (const id of states.keys()) if (hidden.has(hiddenId(id))) states.delete(id);
}
