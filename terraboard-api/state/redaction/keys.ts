// Secrets used as keys: those of `for_each`, which would show in every address, and those of maps.
import { REDACTED } from '../../../core/model/formats.js';

export type KeyTest = (key: string) => boolean;

/**
 * Gives a key as it may be shown. Stand-ins are numbered, so that keys stay distinct; a hash could be guessed. They pass
 * over the numbers that stored `addresses` already have.
 */
export function keyMask(isSecret: KeyTest, addresses: readonly string[] = []): (key: string) => string {
  const shown = new Map<string, string>();
  let standIns = 0;
  for (const address of addresses) {
    for (const after of address.split(`"${REDACTED} `).slice(1)) standIns = Math.max(standIns, parseInt(after) || 0);
  }
  return (key) => {
    const known = shown.get(key) ?? (isSecret(key) ? `${REDACTED} ${++standIns}` : key);
    shown.set(key, known);
    return known;
  };
}
