import type { Page } from '../../core/model/history.js';

export function pageOf<Item>(items: readonly Item[], { limit, offset }: Required<Page>): Item[] {
  return items.slice(offset, offset + limit);
}

/** A filter that is left out accepts everything. */
export function isAnyOf(accepted: readonly string[] | undefined, value: string | null | undefined): boolean {
  return accepted === undefined || accepted.some((each) => each === value);
}

/** Tells whether a text holds `part`, in any case and any Unicode form. */
export function containing(part = ''): (text: string | null | undefined) => boolean {
  const folded = part.normalize().toLowerCase();
  return (text) => folded === '' || (text ?? '').normalize().toLowerCase().includes(folded);
}
