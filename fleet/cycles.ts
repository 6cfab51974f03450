import { compareText } from '../core/model/values.js';

/** The sets of names that lead to each other. This is Tarjan's algorithm, without recursion, since chains can be long. */
export function cyclesOf(names: Iterable<string>, childrenOf: (name: string) => readonly string[]): string[][] {
  const cycles: string[][] = [];
  /** Visited, and not yet known to be in or out of a cycle. */
  const open: string[] = [];
  /** The earliest position in `open` that each name leads to; infinite once it has left `open`. */
  const earliest = new Map<string, number>();
  const path: { name: string; position: number; next: number }[] = [];

  function enter(name: string): void {
    earliest.set(name, open.length);
    path.push({ name, position: open.length, next: 0 });
    open.push(name);
  }

  for (const root of names) {
    if (!earliest.has(root)) enter(root);
    for (let step = path.at(-1); step; step = path.at(-1)) {
      const { name, position } = step;
      const child = childrenOf(name)[step.next];
      if (child !== undefined && !earliest.has(child)) enter(child);
      else if (child !== undefined) {
        earliest.set(name, Math.min(earliest.get(name) as number, earliest.get(child) as number));
        step.next++;
      } else {
        path.pop();
        if (earliest.get(name) !== position) continue;
        const closed = open.splice(position);
        for (const each of closed) earliest.set(each, Infinity);
        if (closed.length > 1 || childrenOf(name).includes(name)) cycles.push(closed.sort(compareText));
      }
    }
  }
  return cycles;
}
