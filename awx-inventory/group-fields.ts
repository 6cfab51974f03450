// The fields whose values can become groups.
import type { Member } from '../fleet/catalog.js';
import { labelKeyOf } from '../fleet/filter.js';

export interface GroupField {
  /** As `group_by` spells it. */
  readonly name: string;
  /** What its groups' names start with. */
  readonly prefix: string;
  /** Only a member's fields, status and state may count: members that share those are grouped as one. */
  readonly read: (member: Member) => string | readonly string[] | undefined;
  /** The texts that follow the prefix. */
  readonly parts: (value: string) => string[];
}

function field(name: string, prefix: string, read: GroupField['read']): GroupField {
  return { name, prefix, read, parts: (value) => [value] };
}

/** Always there, whatever `group_by` says. */
export const WHOLE_APPLICATION: GroupField = {
  name: 'app',
  prefix: 'app',
  read: ({ declaration }) => declaration.applicationId,
  parts: (id) => id.split('/'),
};

export const DEFAULT_FIELDS: readonly GroupField[] = [
  field('project', 'project', ({ fields }) => fields.project),
  field('service', 'service', ({ fields }) => fields.service),
  field('application', 'application', ({ fields }) => fields.application),
  field('accounts', 'account', ({ fields }) => fields.accounts),
  field('environment', 'environment', ({ fields }) => fields.environment),
  field('zone', 'zone', ({ fields }) => fields.zone),
  field('deployment', 'deployment', ({ fields }) => fields.deployment),
];

/** Beside these there is `labels.<key>`. */
export const NAMED_FIELDS: readonly GroupField[] = [
  ...DEFAULT_FIELDS,
  field('domains', 'domain', ({ fields }) => fields.domains),
  field('vservers', 'vserver', ({ fields }) => fields.vservers),
  field('outbounds', 'outbound', ({ fields }) => fields.outbounds),
  field('keys', 'key', ({ fields }) => fields.keys),
  field('ports', 'port', ({ fields }) => fields.ports),
  field('status', 'status', ({ status }) => status),
  field('workspace', 'workspace', ({ declaration }) => declaration.state.workspace),
  field('source', 'source', ({ declaration }) => declaration.state.source),
];

export function labelField(key: string): GroupField {
  return { ...field(`labels.${key}`, 'label', ({ fields }) => fields.labels?.[key]), parts: (value) => [key, value] };
}

export function findGroupField(name: string): GroupField | undefined {
  const key = labelKeyOf(name);
  return key ? labelField(key) : NAMED_FIELDS.find((each) => each.name === name);
}
