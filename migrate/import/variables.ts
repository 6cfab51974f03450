// Which of Ansible's variables become labels.
import { isTemplate } from '../../awx-inventory/unsafe.js';
import { FIELDS } from '../../core/model/fields.js';
import { ADDRESS_VARIABLES, type StaticHost } from '../ansible/inventory.js';
import type { Value } from '../ansible/values.js';
import { isSecret } from '../files/secrets.js';
import type { Notes } from './notes.js';

function objection(name: string, { kind, text }: Value): string | undefined {
  if (kind === 'vault' || isSecret(name, text ?? '')) return 'it is secret. Keep it in a vault or an AWX credential';
  const keep = 'Keep it in group_vars/ or host_vars/';
  if (name.startsWith('ansible_')) return `as a label it would not steer Ansible. ${keep}`;
  if (kind === 'structure') return `a label holds no list or map. ${keep}`;
  if (!text?.trim()) return `it is empty. ${keep}`;
  if (kind === 'text' && isTemplate(text)) return `a label is never run as a template. ${keep}`;
  return name.trim() === '' || FIELDS.host.labels.rule(name) ? `a label cannot have its name. ${keep}` : undefined;
}

/** Notes name a variable, and never show its value. */
export function variableLabels(host: StaticHost, notes: Notes): Map<string, string> {
  const labels = new Map<string, string>();
  for (const [name, value] of host.variables) {
    if (ADDRESS_VARIABLES.includes(name)) continue;
    const reason = objection(name, value);
    if (reason) {
      notes.add(`The variable ${name} is left out: ${reason}`, host.name);
      continue;
    }
    labels.set(name, value.text ?? '');
    notes.add('Other variables become labels, which plays read as text in kabang_labels.NAME', name);
  }
  return labels;
}
