// A value is a state, a gzipped state, or a manifest of the chunks that one of those was cut into.
import { hash } from 'node:crypto';
import { z } from 'zod';
import { decompress } from '../gzip.js';
import { SourceError, tooLarge } from '../source.js';
import type { KeyValueStore } from './kv.js';

const manifestSchema = z.object({ 'current-hash': z.string(), chunks: z.array(z.string()) });

export function isChunk(key: string): boolean {
  return /\/tfstate\.[\da-f]{32}\/\d+$/.test(key);
}

function manifestOf(value: Buffer): z.output<typeof manifestSchema> | undefined {
  // Go sorts the keys. Looking first spares the request thread the parsing of every state.
  if (!/^\s*\{\s*"(?:chunks|current-hash)"/.test(value.toString('latin1', 0, 64))) return undefined;
  try {
    return manifestSchema.parse(JSON.parse(value.toString()));
  } catch {
    throw new SourceError('its list of chunks is malformed');
  }
}

export async function readContent(
  store: KeyValueStore,
  key: string,
  maxBytes: number,
  signal: AbortSignal,
): Promise<Buffer | undefined> {
  const entry = await store.entry(key, signal);
  const manifest = entry && manifestOf(entry.value);
  if (!manifest) return entry && decompress(entry.value, maxBytes, signal);

  const pieces: Buffer[] = [];
  let size = 0;
  for (const chunk of manifest.chunks) {
    const piece = isChunk(chunk) ? await store.entry(chunk, signal) : undefined;
    // The next write deletes these chunks, and another try finds its manifest.
    if (!piece) throw new SourceError('one of its chunks is missing', {});
    size += piece.value.length;
    if (size > maxBytes) throw tooLarge(maxBytes);
    pieces.push(piece.value);
  }
  const state = await decompress(Buffer.concat(pieces), maxBytes, signal);
  if (hash('md5', state) === manifest['current-hash']) return state;
  throw new SourceError('its chunks do not match their checksum', {});
}
