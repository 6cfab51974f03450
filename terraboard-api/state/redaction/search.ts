// Finds any of many known secrets inside a text, in time that grows with the text alone.
import { AhoCorasick } from '@monyone/aho-corasick';
import { PastLimit } from '../unreadable.js';
import { wholeOf, type Span } from './spans.js';

/** Shorter values, such as `true` or `admin`, recur by chance. */
export const MIN_LENGTH = 6;

/** The automaton takes 200 bytes for each character, so it gets only a piece of each secret. */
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
  passes(text: string): boolean;
}

/**
 * Rules out nearly every text in a twentieth of the automaton's time, which would otherwise add a third to the reading
 * of any state with a secret.
 */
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
  function passes(text: string): boolean {
    for (let at = 0, hash = 0; at < text.length; at++) {
      hash = roll(hash, text.charCodeAt(at) & 31);
      const slot = slotOf(hash);
      if ((slots[slot >> 3] as number) & (1 << (slot & 7)) && hashes.has(hash)) return true;
    }
    return false;
  }
  return { shortest, passes };
}

/** `counts` may refuse an occurrence. */
export type Search = (text: string, counts: (secret: string, start: number) => boolean) => Span[];

export function searchFor(secrets: readonly string[]): Search {
  if (secrets.length > MAX_SECRETS) throw new PastLimit(`it holds more than ${MAX_SECRETS} different secrets`);
  const byPiece = new Map<string, string[]>();
  for (const secret of secrets) {
    const piece = secret.slice(pieceAt(secret), pieceAt(secret) + PIECE_LENGTH);
    if (!byPiece.get(piece)?.push(secret)) byPiece.set(piece, [secret]);
  }
  const automaton = new AhoCorasick([...byPiece.keys()]);
  return (text, counts) => {
    const spans: Span[] = [];
    let effort = text.length * MAX_EFFORT;
    for (const { begin, keyword } of automaton.matchInText(text)) {
      for (const secret of byPiece.get(keyword) ?? []) {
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
