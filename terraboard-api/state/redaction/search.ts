// Finds any of many known secrets inside a text, in time that grows with the text alone.
import { PastLimit } from '../unreadable.js';
import { wholeOf, type Span } from './spans.js';

/** Shorter values, such as `true` or `admin`, recur by chance. */
export const MIN_LENGTH = 6;

/** A secret is looked up by a piece from its middle, and then compared whole. */
const PIECE_LENGTH = 8;
const MAX_SECRETS = 250_000;
/** Secrets that share a piece are compared one by one, up to this many times the length of the text. */
const MAX_EFFORT = 64;

/** Where the piece starts. Secrets often share their first characters, and their last. */
function pieceAt(secret: string): number {
  return Math.max(0, (secret.length - PIECE_LENGTH) >> 1);
}

/** Keeps five bits for each of the last six characters. */
function roll(hash: number, code: number): number {
  return ((hash << 5) ^ code) & 0x3fffffff;
}

function slotOf(hash: number): number {
  return Math.imul(hash, 0x9e3779b1) >>> 16;
}

export interface Sieve {
  shortest: number;
  /** The first place from there on at which the piece of a secret may start; -1 if there is none. */
  next(text: string, from?: number): number;
}

/** Rules out nearly every place in a text, at the cost of a few instructions each. */
export function sieveFor(secrets: Iterable<string>): Sieve {
  const slots = new Uint8Array(2 ** 13);
  const hashes = new Set<number>();
  let shortest = Infinity;
  for (const secret of secrets) {
    const start = pieceAt(secret);
    let hash = 0;
    for (let at = start; at < start + MIN_LENGTH; at++) hash = roll(hash, secret.charCodeAt(at) & 31);
    hashes.add(hash);
    (slots[slotOf(hash) >> 3] as number) |= 1 << (slotOf(hash) & 7);
    shortest = Math.min(shortest, secret.length);
  }
  function next(text: string, from = 0): number {
    for (let at = from, hash = 0; at < text.length; at++) {
      hash = roll(hash, text.charCodeAt(at) & 31);
      const slot = slotOf(hash);
      const isHit = (slots[slot >> 3] as number) & (1 << (slot & 7)) && hashes.has(hash);
      if (isHit && at + 1 - MIN_LENGTH >= from) return at + 1 - MIN_LENGTH;
    }
    return -1;
  }
  return { shortest, next };
}

/** `counts` may refuse an occurrence. */
export type Search = (text: string, counts: (secret: string, start: number) => boolean) => Span[];

export function searchFor(secrets: readonly string[], sieve: Sieve): Search {
  if (secrets.length > MAX_SECRETS) throw new PastLimit(`it holds more than ${MAX_SECRETS} different secrets`);
  const byPiece = new Map<string, string[]>();
  for (const secret of secrets) {
    const piece = secret.slice(pieceAt(secret), pieceAt(secret) + PIECE_LENGTH);
    if (!byPiece.get(piece)?.push(secret)) byPiece.set(piece, [secret]);
  }
  function* candidatesAt(text: string, begin: number): Generator<string> {
    for (let end = begin + MIN_LENGTH; end <= Math.min(begin + PIECE_LENGTH, text.length); end++) {
      yield* byPiece.get(text.slice(begin, end)) ?? [];
    }
  }
  return (text, counts) => {
    const spans: Span[] = [];
    let effort = text.length * MAX_EFFORT;
    for (let begin = sieve.next(text); begin >= 0; begin = sieve.next(text, begin + 1)) {
      for (const secret of candidatesAt(text, begin)) {
        const start = begin - pieceAt(secret);
        const fits = start >= 0 && start + secret.length <= text.length;
        effort -= fits ? secret.length : 1;
        if (effort < 0) return [wholeOf(text)];
        if (fits && text.startsWith(secret, start) && counts(secret, start)) {
          spans.push({ start, end: start + secret.length, credentials: [] });
        }
      }
    }
    return spans;
  };
}
