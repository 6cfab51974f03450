// Secrets used as `for_each` keys, which would otherwise show in every address.
import { REDACTED } from '../../../core/model/formats.js';
import { fieldHolders, type Secrets, type Subject } from './marks.js';
import type { Names } from './names.js';
import { scrubText, SUSPECT } from './text.js';

/** Gives a key as it may be shown. Stand-ins are numbered, so that addresses stay distinct; a hash could be guessed. */
export function keyMask(subjects: readonly Subject[], secrets: Secrets, names: Names): (key: string) => string {
  const standIns = new Map<string, string>();
  let shown: Set<unknown> | undefined;
  /** The copy rule spares a declaration's fields, so hiding a key that repeats one would hide nothing. */
  function isShown(key: string): boolean {
    shown ??= new Set(subjects.flatMap(fieldHolders).flatMap(Object.values));
    return shown.has(key);
  }
  return (key) => {
    const isCopy = secrets.single.has(key) && !isShown(key);
    if (!isCopy && (!SUSPECT.test(key) || scrubText(key, names, false) === key)) return key;
    const standIn = standIns.get(key) ?? `${REDACTED} ${standIns.size + 1}`;
    standIns.set(key, standIn);
    return standIn;
  };
}
