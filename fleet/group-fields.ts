// The fields whose values can become groups.
import type { Member } from './catalog.js';
import { distinct } from './collections.js';
import { labelKeyOf } from './filter.js';

/**
 * Each group's `ansible_group_priority`: the narrower wins. All are below Ansible's default of 1, so that the groups
 * that users write beat them at any depth, and rank among themselves as they would in a file.
 */
export const PRIORITIES = {
  all: -1_000_000_000,
  project: -70,
  service: -60,
  environment: -50,
  zone: -40,
  other: -30,
  application: -20,
  app: -10,
} as const;

/** A bare name ranks just below its prefixed group. */
export const BARE_HANDICAP = 5;

export interface GroupField {
  /** As `group_by` spells it. */
  readonly name: string;
  /** What its groups' names start with. */
  readonly prefix: string;
  readonly priority: number;
  /** Only a member's fields, groups, status and state may count: members that share those are grouped as one. */
  readonly read: (member: Member) => string | readonly string[] | undefined;
  /** The texts that follow the prefix. */
  readonly parts: (value: string) => string[];
}

function field(name: string, prefix: string, read: GroupField['read']): GroupField {
  const priority = PRIORITIES[name as keyof typeof PRIORITIES] ?? PRIORITIES.other;
  return { name, prefix, priority, read, parts: (value) => [value] };
}

/** Always there, whatever `group_by` says. */
export const WHOLE_APPLICATION: GroupField = {
  name: 'app',
  prefix: 'app',
  priority: PRIORITIES.app,
  read: ({ declaration }) => declaration.applicationId,
  parts: (id) => id.split('/'),
};

/** The groups that a member's application names, then those that it names itself. */
export function groupsOf({ fields, declaration }: Member): readonly string[] {
  const [inherited, own] = [fields.groups, declaration.fields.groups];
  return inherited && own ? distinct([...inherited, ...own]) : (inherited ?? own ?? []);
}

/** Always there too, and served as written. */
export const WRITTEN = field('groups', '', groupsOf);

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
