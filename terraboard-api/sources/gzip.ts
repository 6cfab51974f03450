import { promisify } from 'node:util';
import { gunzip } from 'node:zlib';
import { needRoom } from './room.js';
import { SourceError, tooLarge } from './source.js';

/** What is not gzipped stays as it is. Damage may pass: it is also how parts of two writes look. */
export async function decompress(value: Buffer, maxBytes: number, signal: AbortSignal): Promise<Buffer> {
  if (value[0] !== 0x1f || value[1] !== 0x8b) return value;
  const whole = await promisify(gunzip)(value, { maxOutputLength: maxBytes }).catch((error: unknown) => {
    throw error instanceof RangeError ? tooLarge(maxBytes) : new SourceError('its gzip data is cut off or damaged', {});
  });
  // Its download asked only for the packed size. The size in gzip's trailer cannot be trusted before this.
  needRoom(signal, whole.length);
  return whole;
}
