// How a confined answer speaks of a state that its reader may not see.
import { createHash } from 'node:crypto';

/** No state has an id without a `/`. */
const PREFIX = 'hidden-';

/** Stands for a state's id. Only a reader that already has the state can tell which it is. */
export function hiddenId(id: string): string {
  return PREFIX + createHash('sha256').update(id).digest('hex').slice(0, 16);
}

export function isHiddenId(id: string): boolean {
  return id.startsWith(PREFIX) && !id.includes('/');
}
