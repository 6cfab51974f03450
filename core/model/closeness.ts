// The order of search results: whoever types a whole name must find it first, and not a longer one that holds it.

export const CLOSENESS = { whole: 0, short: 1, start: 2, part: 3 } as const;

/** Undefined if the name lacks the text. Both are in lower case. `short` is all but a domain, a path or an extension. */
export function closeness(text: string, name: string): number | undefined {
  if (!name.includes(text)) return undefined;
  if (name === text) return CLOSENESS.whole;
  if (`/${name}.`.includes(`/${text}.`)) return CLOSENESS.short;
  return name.startsWith(text) ? CLOSENESS.start : CLOSENESS.part;
}

/** The items whose name has the text, in any case: the closest first, and otherwise in their order. */
export function closestFirst<Item>(items: readonly Item[], search: string, nameOf: (item: Item) => string): Item[] {
  const text = search.toLowerCase();
  return byCloseness(items, (item) => closeness(text, nameOf(item).toLowerCase()));
}

export function byCloseness<Item>(items: readonly Item[], rankOf: (item: Item) => number | undefined): Item[] {
  const ranks = Object.values(CLOSENESS).map((): Item[] => []);
  for (const item of items) ranks[rankOf(item) ?? ranks.length]?.push(item);
  return ([] as Item[]).concat(...ranks);
}
