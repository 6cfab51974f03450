function encodingOf([first, second]: Uint8Array): string {
  if (first === 0xff && second === 0xfe) return 'utf-16le';
  if (first === 0xfe && second === 0xff) return 'utf-16be';
  // Without a byte order mark, UTF-16 shows in the zero half of its first character.
  if (first && second === 0) return 'utf-16le';
  return first === 0 && second ? 'utf-16be' : 'utf-8';
}

/** The line of the first bad byte. A prefix decodes as a stream until it holds that byte, so halving finds it. */
function badLine(bytes: Uint8Array, encoding: string): number {
  let line = 1;
  let [good, bad] = [0, bytes.length];
  while (bad - good > 1) {
    const middle = (good + bad) >>> 1;
    try {
      new TextDecoder(encoding, { fatal: true }).decode(bytes.subarray(0, middle), { stream: true });
      good = middle;
    } catch {
      bad = middle;
    }
  }
  const text = new TextDecoder(encoding).decode(bytes.subarray(0, good));
  for (let at = text.indexOf('\n'); at >= 0; at = text.indexOf('\n', at + 1)) line++;
  return line;
}

/**
 * Decodes a file as editors and shells save it: UTF-8 or UTF-16, with or without a byte order mark. Anything else
 * throws, naming the line: a guessed character could rename a host.
 */
export function decodeText(bytes: Uint8Array): string {
  const encoding = encodingOf(bytes);
  try {
    return new TextDecoder(encoding, { fatal: true }).decode(bytes);
  } catch (error) {
    if (!(error instanceof TypeError)) throw error;
    throw new Error(`line ${badLine(bytes, encoding)} is not valid ${encoding.toUpperCase()}; save the file as UTF-8`);
  }
}
