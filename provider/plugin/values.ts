// Terraform's values in MessagePack, with the model's UNKNOWN for those known only after apply.
import { Decoder, Encoder, ExtData } from '@msgpack/msgpack';
import { UNKNOWN } from '../../core/model/read-fields.js';
import { isObject } from '../../core/model/values.js';

function utf8(bytes: Uint8Array, offset = 0, length = bytes.length): string {
  return Buffer.from(bytes.buffer, bytes.byteOffset + offset, length).toString();
}

// A value must go back exactly as it came. Left alone, the library refuses the key `__proto__` and drops the byte order
// mark of a long string, so keys pass through it behind a prefix and strings as bytes.
const KEY_PREFIX = '.';
const decoder = new Decoder({
  rawStrings: true,
  keyDecoder: { canBeCached: () => true, decode: (bytes, offset, length) => KEY_PREFIX + utf8(bytes, offset, length) },
});

/** Extension 0 is an unknown about which nothing is promised. */
const encoder = new Encoder({
  extensionCodec: {
    tryToEncode: (value) => (value === UNKNOWN ? new ExtData(0, Uint8Array.of(0)) : null),
    decode: () => UNKNOWN,
  },
});

function restore(value: unknown): unknown {
  // Terraform has several kinds of unknown, and no other extension.
  if (value instanceof ExtData) return UNKNOWN;
  if (value instanceof Uint8Array) return utf8(value);
  if (Array.isArray(value)) return value.map(restore);
  if (!isObject(value)) return value;
  return Object.fromEntries(Object.entries(value).map(([key, item]) => [key.slice(KEY_PREFIX.length), restore(item)]));
}

export function decodeValue(bytes: Uint8Array): unknown {
  return restore(decoder.decode(bytes));
}

export function encodeValue(value: unknown): Uint8Array {
  return encoder.encode(value);
}
