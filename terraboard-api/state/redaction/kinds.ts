// Resources whose type says that they are a key, a secret, a vault or a credential.
import type { JsonObject } from '../json.js';
import { BUILT_IN } from './built-in.js';
import { isPublicKey, looksLikeKey } from './looks.js';
import type { Names } from './names.js';

const SECRET_KIND = new RegExp(`(?:^|_)(?:${BUILT_IN.kindWords.join('|')})(?:_|$)`);
const PAYLOADS = new Set(BUILT_IN.payloads);
/** What a key pair or a certificate publishes. */
const PUBLISHED = /public|cert|digest|kms|policy|^[nexy]$/;

export function isSecretKind(type: string): boolean {
  return SECRET_KIND.test(type);
}

/** For such a resource: an attribute with a payload's name, or any other that looks generated and names nothing. */
export function isPayload(attributes: JsonObject, key: string, names: Names): boolean {
  const value = attributes[key];
  // Flat attributes spell their path.
  const [name = ''] = key.split('.', 1);
  if (typeof value === 'string' && isPublicKey(value)) return false;
  // Beside a `value`, a `key` is its name.
  if (PAYLOADS.has(name)) return name !== 'key' || !('value' in attributes);
  return (
    typeof value === 'string' && names.verdict(key).kind === 'plain' && !PUBLISHED.test(key) && looksLikeKey(value)
  );
}
