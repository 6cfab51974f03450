import { EVERYTHING, type Address, type Filter } from '../fleet/filter.js';
import { badParameter, Query, type Parameters } from '../fleet/query.js';
import { DEFAULT_FIELDS, findGroupField, NAMED_FIELDS, type GroupField } from './group-fields.js';

/** The parameters beside the filters, with what the API document and the script's help say of them. */
export const OPTIONS = {
  address: 'what ansible_host holds: ip (the default), hostname or labels.<key>',
  group_by: `the fields whose values become groups; by default ${namesOf(DEFAULT_FIELDS)}`,
  group_names: 'prefixed (the default) gives account_nginx; both also gives nginx',
  allow_empty: 'accept an inventory with no hosts',
  allow_incomplete: 'accept an inventory while some states have never been read',
} as const;

/** Each field is one more pass over the fleet. */
const MAX_GROUP_FIELDS = 100;

export interface InventoryOptions {
  readonly filter: Filter;
  readonly address: Address;
  readonly groupBy: readonly GroupField[];
  /** Whether each value, as written, is a group too. */
  readonly bareNames: boolean;
  readonly allowEmpty: boolean;
  readonly allowIncomplete: boolean;
}

export const DEFAULT_OPTIONS: InventoryOptions = {
  filter: EVERYTHING,
  address: 'ip',
  groupBy: DEFAULT_FIELDS,
  bareNames: false,
  allowEmpty: false,
  allowIncomplete: false,
};

function namesOf(fields: readonly GroupField[]): string {
  return fields.map(({ name }) => name).join(', ');
}

function readGroupBy(values: readonly string[]): readonly GroupField[] {
  if (values.length === 0) return DEFAULT_FIELDS;
  const names = new Set(values.flatMap((value) => value.split(',')).map((name) => name.trim()));
  names.delete('');
  if (names.size > MAX_GROUP_FIELDS) throw badParameter('group_by', `takes at most ${MAX_GROUP_FIELDS} fields`);
  return [...names].map((name) => {
    const field = findGroupField(name);
    if (field) return field;
    throw badParameter('group_by', `takes ${namesOf(NAMED_FIELDS)} and labels.<key>, not ${JSON.stringify(name)}`);
  });
}

/** Whatever is wrong is a 400 that names it. */
export function readOptions(parameters: Parameters): InventoryOptions {
  const query = new Query(parameters, Object.keys(OPTIONS));
  return {
    filter: query.filter,
    address: query.address(DEFAULT_OPTIONS.address),
    groupBy: readGroupBy(query.all('group_by')),
    bareNames: query.choice('group_names', ['prefixed', 'both']) === 'both',
    allowEmpty: query.flag('allow_empty'),
    allowIncomplete: query.flag('allow_incomplete'),
  };
}
