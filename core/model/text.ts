import { getBOMEncoding } from '@exodus/bytes/encoding-lite.js';

const NOT_TEXT = 'it is neither UTF-8 nor UTF-16 with a byte order mark; save it as UTF-8';

/** Throws on a byte that the encoding does not allow, since a guessed character could rename a host. */
export function decodeText(bytes: Uint8Array): string {
  try {
    const text = new TextDecoder(getBOMEncoding(bytes) ?? 'utf-8', { fatal: true }).decode(bytes);
    // Wider encodings would otherwise pass, with a zero between their letters.
    if (!text.includes('\0')) return text;
  } catch (error) {
    if (!(error instanceof TypeError)) throw error;
  }
  throw new Error(NOT_TEXT);
}
