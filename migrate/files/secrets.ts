// The server's own rules for what is secret, so that nothing is imported which it would redact.
import { REDACTED } from '../../core/model/formats.js';
import { Names } from '../../terraboard-api/state/redaction/names.js';
import { scrubText } from '../../terraboard-api/state/redaction/text.js';

const NAMES = new Names([], []);

/** Text from a file, fit to be printed. */
export function scrubbed(text: string): string {
  return scrubText(text, NAMES, true);
}

export function isSecret(name: string, value: string): boolean {
  return NAMES.isSecret(name) || value.startsWith('$ANSIBLE_VAULT') || scrubbed(value) !== value;
}

export function shownValue(name: string, value: string): string {
  return isSecret(name, value) ? REDACTED : value;
}
