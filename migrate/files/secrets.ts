// The server's own rules for what is secret, so that nothing is imported which it would redact.
import { REDACTED } from '../../core/model/formats.js';
import { remembered } from '../../fleet/collections.js';
import { createRedactor } from '../../terraboard-api/state/redact.js';
import { instanceOf } from '../../terraboard-api/state/shape.js';
import { Names } from '../../terraboard-api/state/redaction/names.js';
import { hideSpans } from '../../terraboard-api/state/redaction/spans.js';
import { secretsIn } from '../../terraboard-api/state/redaction/text.js';
import { partsOf, toJson, type Value, type Variables } from '../ansible/values.js';

export const REDACTOR = createRedactor();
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

/** Ansible's guide has users start the names of encrypted variables with `vault_`, and some leave those in the clear. */
function isMarkedSecret(name: string, value: Value): boolean {
  const isEncrypted = ({ kind, text }: Value): boolean => kind === 'vault' || !!text?.startsWith('$ANSIBLE_VAULT');
  return (
    (name.startsWith('vault_') && !/_(?:addr|address|url|path|port|version)$/.test(name)) ||
    [...partsOf(value)].some(isEncrypted)
  );
}

export type SecretTest = (name: string, value: Value) => boolean;

/** They are judged together, so that a password is also found where it is copied into a variable of another name. */
export function secretsAmong(sets: Iterable<Variables>): SecretTest {
  const holders = new Map<string, Map<Value, Record<string, unknown>>>();
  for (const variables of new Set(sets)) {
    for (const [name, value] of variables) {
      const ofName = remembered(holders, name, () => new Map());
      remembered(ofName, value, () => ({ [name]: toJson(value) }));
    }
  }
  const block = { module: '', mode: 'managed', type: 'variables', name: 'given' } as const;
  const attributes = [...holders.values()].flatMap((ofName) => [...ofName.values()]);
  REDACTOR.again({ resources: attributes.map((each) => instanceOf(block, null, false, each)), outputs: [] });
  return (name, value) => {
    const holder = holders.get(name)?.get(value);
    return !holder || JSON.stringify(holder).includes(REDACTED) || isMarkedSecret(name, value);
  };
}
