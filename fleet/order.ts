// Every order follows from content, never from what arrived first.
import { hostKey } from '../core/model/declaration.js';
import { compareText } from '../core/model/values.js';
import type { Member, Place } from './catalog.js';

/** Live before held, then by state and address. */
export function comparePlaces(a: Place, b: Place): number {
  return Number(a.held) - Number(b.held) || compareText(a.state.id, b.state.id) || compareText(a.address, b.address);
}

/** By hostname, then by the application's name, then by place. */
export function compareMembers(a: Member, b: Member): number {
  return (
    compareText(hostKey(a.hostname), hostKey(b.hostname)) ||
    compareText(a.declaration.applicationId, b.declaration.applicationId) ||
    comparePlaces(a.declaration, b.declaration) ||
    compareText(a.ip ?? '', b.ip ?? '')
  );
}
