import { distance } from 'fastest-levenshtein';
import { compareText } from '../core/model/values.js';

const MOST_OFFERED = 5;
/** Longer than any hostname or state id. */
const LONGEST_TEXT = 2000;

/** The names that somebody who typed `text` may have meant, nearest first: a slip, or a name short of its domain. */
export function nearNames(text: string, names: Iterable<string>): string[] {
  const wanted = text.slice(0, LONGEST_TEXT).toLowerCase();
  const tolerance = Math.min(3, Math.ceil(wanted.length / 4));
  const near: { name: string; score: number }[] = [];
  for (const name of names) {
    const known = name.toLowerCase();
    const slips = Math.abs(known.length - wanted.length) <= tolerance ? distance(wanted, known) : Infinity;
    if (known.startsWith(`${wanted}.`) || wanted.startsWith(`${known}.`)) near.push({ name, score: 0 });
    else if (slips <= tolerance) near.push({ name, score: slips });
    else if (wanted.length >= 3 && known.includes(wanted)) near.push({ name, score: tolerance + 1 });
  }
  near.sort((a, b) => a.score - b.score || compareText(a.name, b.name));
  return near.slice(0, MOST_OFFERED).map(({ name }) => name);
}
