// OpenTofu's state encryption: AES-GCM under a key that PBKDF2 derives from a passphrase.
import { createDecipheriv, createHash, pbkdf2Sync, type CipherGCMTypes } from 'node:crypto';
import { LRUCache } from 'lru-cache';
import { z } from 'zod';
import { countSetting, listSetting } from '../../core/model/settings.js';
import type { JsonObject } from './json.js';
import { objectAt, textAt } from './shape.js';
import { Unreadable } from './unreadable.js';

const NONCE_BYTES = 12;
const TAG_BYTES = 16;

/** OpenTofu writes at most one entry for each key provider; more would only multiply the work. */
const MAX_DERIVATIONS = 4;

export const encryptionSettings = z.strictObject({
  passphrases: listSetting
    .pipe(z.array(z.string()).min(1, 'must hold at least one passphrase'))
    .describe('Tried in order, so that states open during a rotation.'),
  aad: z
    .union([z.string(), z.array(countSetting.pipe(z.number().max(255)))], 'must be text, or a list of bytes (0 to 255)')
    .optional()
    .describe("The method's `aad`, as text or a list of bytes. The state does not record it."),
  'max-iterations': countSetting
    .pipe(z.int32().positive())
    .default(5_000_000)
    .describe(
      "A state that asks for more is unreadable, so that it cannot keep a thread busy. OpenTofu's default is 600,000.",
    ),
});

export type EncryptionSettings = z.output<typeof encryptionSettings>;

const derivationSchema = z.object({
  salt: z.base64(),
  iterations: z.int().positive(),
  hash_function: z.enum(['sha256', 'sha512']),
  key_length: z.literal([16, 24, 32]),
});

type Derivation = z.output<typeof derivationSchema>;

const OTHER_PROVIDERS = ['aws_kms', 'gcp_kms', 'azure_vault', 'openbao', 'external', 'static'];

/** A derivation takes about half a second, and one run of OpenTofu writes several versions under one salt. */
const keys = new LRUCache<string, Buffer>({ max: 256 });

function deriveKey(passphrase: string, derivation: Derivation): Buffer {
  const { salt, iterations, key_length: length, hash_function: hash } = derivation;
  const id = createHash('sha256')
    .update(JSON.stringify([passphrase, derivation]))
    .digest('base64');
  const key = keys.get(id) ?? pbkdf2Sync(passphrase, Buffer.from(salt, 'base64'), iterations, length, hash);
  keys.set(id, key);
  return key;
}

/** An entry may have any name (`encrypted_metadata_alias`), so its content tells whether it is PBKDF2's. */
function readDerivation(entry: unknown): Derivation | undefined {
  try {
    return derivationSchema.parse(JSON.parse(Buffer.from(entry as string, 'base64').toString()));
  } catch {
    return undefined;
  }
}

function open(sealed: Buffer, key: Buffer, aad: Buffer): Buffer | undefined {
  const decipher = createDecipheriv(
    `aes-${key.length * 8}-gcm` as CipherGCMTypes,
    key,
    sealed.subarray(0, NONCE_BYTES),
  );
  decipher.setAAD(aad).setAuthTag(sealed.subarray(-TAG_BYTES));
  try {
    return Buffer.concat([decipher.update(sealed.subarray(NONCE_BYTES, -TAG_BYTES)), decipher.final()]);
  } catch {
    return undefined;
  }
}

function derivationsOf(meta: JsonObject): Derivation[] {
  const derivations = Object.values(meta).flatMap((entry) => readDerivation(entry) ?? []);
  if (derivations.length > 0) return derivations.slice(0, MAX_DERIVATIONS);
  const named = OTHER_PROVIDERS.filter((name) =>
    Object.keys(meta).some((key) => key.startsWith(`key_provider.${name}.`)),
  );
  const provider = named.length > 0 ? `the ${named.join(' and ')} key provider` : 'a key provider that is not known';
  throw new Unreadable(`it is encrypted by OpenTofu with ${provider}; only pbkdf2 (a passphrase) can be opened`);
}

/** The bytes of the state inside an envelope. */
export function decrypt(envelope: JsonObject, settings: EncryptionSettings | undefined): Buffer {
  if (envelope.encryption_version !== 'v0') {
    throw new Unreadable('it is encrypted by OpenTofu in a form newer than v0; upgrade Kabang');
  }
  const derivations = derivationsOf(objectAt(envelope.meta, 'meta'));
  if (!settings) {
    throw new Unreadable('it is encrypted by OpenTofu; give its passphrase in encryption.passphrases of the source');
  }
  const limit = settings['max-iterations'];
  if (derivations.some(({ iterations }) => iterations > limit)) {
    throw new Unreadable(`its encryption asks for more than ${limit} iterations; raise encryption.max-iterations`);
  }
  const sealed = Buffer.from(textAt(envelope.encrypted_data, 'encrypted_data'), 'base64');
  if (sealed.length < NONCE_BYTES + TAG_BYTES) throw new Unreadable('its encrypted_data is cut off');
  const aad = Buffer.from(settings.aad ?? '');
  for (const passphrase of settings.passphrases) {
    for (const derivation of derivations) {
      const plain = open(sealed, deriveKey(passphrase, derivation), aad);
      if (plain) return plain;
    }
  }
  throw new Unreadable(
    'it is encrypted by OpenTofu and no passphrase opens it; check encryption.passphrases and encryption.aad of the source',
  );
}
