// The filters of a policy's rule or of an automation, as a server passes them on.
import { makeFilter, type Filter } from './filter.js';
import { hiddenId } from './hidden.js';

interface Selection {
  readonly hosts: Readonly<Record<string, readonly string[]>>;
  readonly hidden?: true;
}

/**
 * For a confined token. The values may name other teams' applications, or one that the token's next plan adds, so they
 * are hidden and not left out.
 */
export function hiddenSelection(hosts: Selection['hosts']): { hosts: Record<string, string[]>; hidden: true } {
  const entries = Object.entries(hosts).map(([name, values]) => [name, values.map(hiddenId)] as const);
  return { hosts: Object.fromEntries(entries), hidden: true };
}

export function filterOfSelection({ hosts, hidden }: Selection): Filter {
  return makeFilter(new Map(Object.entries(hosts)), hidden && hiddenId);
}
