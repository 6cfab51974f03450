// Made-up secrets. They are computed, and joined to their prefixes at run time, so that no scanner finds one in this
// repository.
import { hash } from 'node:crypto';

const LETTERS = 'ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz';

/** The same text for the same seed. */
export function madeUp(seed: string, length: number, alphabet = `${LETTERS}0123456789`) {
  const pick = (at: number) => alphabet[hash('sha256', `${seed} ${at}`, 'buffer').readUInt32BE() % alphabet.length];
  return Array.from({ length }, (_, at) => pick(at)).join('');
}

export const hex = (seed: string, length: number) => madeUp(seed, length, '0123456789abcdef');
export const letters = (seed: string, length: number) => madeUp(seed, length, LETTERS);
export const uuid = (seed: string) => [8, 4, 4, 4, 12].map((length, at) => hex(seed + at, length)).join('-');
export const base64 = (text: string | Uint8Array) => Buffer.from(text).toString('base64');
export const token = (...parts: string[]) => parts.join('');
