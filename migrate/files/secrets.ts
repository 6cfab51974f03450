// The server's own rules for what is secret, so that nothing is imported which it would redact.
import { REDACTED } from '../../core/model/formats.js';
import { Names } from '../../terraboard-api/state/redaction/names.js';
import { hideSpans } from '../../terraboard-api/state/redaction/spans.js';
import { secretsIn } from '../../terraboard-api/state/redaction/text.js';

const NAMES = new Names([], []);

/** Text from a file, fit to be printed. */
export function scrubbed(text: string): string {
  return hideSpans(text, secretsIn(text, { names: NAMES, byName: true }));
}

export function isSecret(name: string, value: string): boolean {
  return NAMES.hides(name, value) || value.startsWith('$ANSIBLE_VAULT') || scrubbed(value) !== value;
}

export function shownValue(name: string, value: string): string {
  return isSecret(name, value) ? REDACTED : value;
}
