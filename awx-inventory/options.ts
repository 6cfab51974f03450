import { EVERYTHING, type Address, type Filter } from '../fleet/filter.js';
import { DEFAULT_FIELDS, type GroupField } from '../fleet/group-fields.js';

/** The parameters beside the filters, with what the API document and the script's help say of them. */
export const OPTIONS = {
  address: 'what ansible_host holds: ip (the default), hostname or labels.<key>',
  group_by: `the fields whose values become groups, or empty for none; by default ${namesOf(DEFAULT_FIELDS)}`,
  group_names: 'the style of names: "prefixed" (the default) gives account_nginx; "both" also gives nginx',
  layout: '"flat" (the default) has everything on each host; "compact" is quicker for Ansible to read',
  allow_empty: 'accept an inventory with no hosts',
  allow_incomplete: 'accept an inventory while some states have never been read',
} as const;

export interface InventoryOptions {
  readonly filter: Filter;
  readonly address: Address;
  readonly groupBy: readonly GroupField[];
  /** Whether each value, as written, is a group too. */
  readonly bareNames: boolean;
  readonly layout: 'flat' | 'compact';
  readonly allowEmpty: boolean;
  readonly allowIncomplete: boolean;
}

export const DEFAULT_OPTIONS: InventoryOptions = {
  filter: EVERYTHING,
  address: 'ip',
  groupBy: DEFAULT_FIELDS,
  bareNames: false,
  layout: 'flat',
  allowEmpty: false,
  allowIncomplete: false,
};

export function namesOf(fields: readonly GroupField[]): string {
  return fields.map(({ name }) => name).join(', ');
}
