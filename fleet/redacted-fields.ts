// Why a declaration's value was redacted. The reader of fields cannot tell: it sees only the stand-in.
import { labelSafe } from '../core/model/formats.js';
import type { Problem } from '../core/model/read-fields.js';
import { saysSecret, wordsOf } from '../core/model/secret-names.js';

const REDACTED_MESSAGE = 'is sensitive, so it was redacted';

/** Undefined for any other problem. */
export function redactionCause({ path, message }: Problem): { message: string; remedy: string } | undefined {
  const [field, name] = path;
  if (message !== REDACTED_MESSAGE) return undefined;
  if (field === 'labels' && typeof name === 'string' && saysSecret(wordsOf(name))) {
    return {
      message: 'was redacted because its name means a secret',
      remedy: `If the value is no secret, name the label ${labelSafe(name)}_ref. If it is one, remove the label`,
    };
  }
  if (field === 'vars') {
    return {
      message: 'is or holds a secret, by its name, its shape or the mark of Terraform, so it was redacted',
      remedy:
        'Keep the secret in a vault, declare only its path, and look it up in group_vars/. ' +
        'If it is no secret, wrap it in nonsensitive() or add its name to redaction.exempt.names',
    };
  }
  return {
    message,
    remedy:
      'Terraform marks the value as sensitive, or it holds a credential, or it matches the redaction settings. ' +
      'Take the secret out, or wrap a value that is none in nonsensitive()',
  };
}
