import { SourceError } from './source.js';

export interface Page<Item> {
  readonly items: readonly Item[];
  /** Absent on the last page. */
  readonly next?: string | null;
}

/** The items of every page, or of as many pages as it takes to have `enough`. */
export async function allPages<Item>(
  fetchPage: (cursor: string | undefined) => Promise<Page<Item>>,
  enough = Infinity,
): Promise<Item[]> {
  const items: Item[] = [];
  const cursors = new Set<string>();
  let page = await fetchPage(undefined);
  for (;;) {
    for (const item of page.items) items.push(item);
    if (!page.next || items.length >= enough) return items.slice(0, enough);
    if (cursors.has(page.next)) throw new SourceError('the server gives the same page again; is a cache before it?');
    cursors.add(page.next);
    page = await fetchPage(page.next);
  }
}
