// What a request, or the script's settings, ask of the inventory.
import { z } from 'zod';
import { address, choice, flag, many, one, readQuery, withFilters } from '../fleet/query.js';
import type { Filtered, Parameters } from '../fleet/query.js';
import { findGroupField, NAMED_FIELDS, type GroupField } from '../fleet/group-fields.js';
import { DEFAULT_OPTIONS, namesOf, OPTIONS, type InventoryOptions } from './options.js';

/** Each field is one more pass over the fleet. */
const MAX_GROUP_FIELDS = 100;

function groupFields(lists: string[] | undefined, context: z.RefinementCtx): readonly GroupField[] {
  if (!lists) return DEFAULT_OPTIONS.groupBy;
  const names = new Set(lists.flatMap((list) => list.split(',')).map((name) => name.trim()));
  names.delete('');
  if (names.size > MAX_GROUP_FIELDS) context.addIssue(`takes at most ${MAX_GROUP_FIELDS} fields`);
  return [...names].flatMap((name) => {
    const field = findGroupField(name);
    if (!field) context.addIssue(`takes ${namesOf(NAMED_FIELDS)} and labels.<key>, not ${JSON.stringify(name)}`);
    return field ?? [];
  });
}

export const INVENTORY_PARAMETERS = {
  address: one(address).default(DEFAULT_OPTIONS.address).describe(OPTIONS.address),
  group_by: many(z.string()).transform(groupFields).describe(OPTIONS.group_by),
  group_names: one(choice(['prefixed', 'both'])).describe(OPTIONS.group_names),
  layout: one(choice(['flat', 'compact']))
    .default(DEFAULT_OPTIONS.layout)
    .describe(OPTIONS.layout),
  allow_empty: flag.describe(OPTIONS.allow_empty),
  allow_incomplete: flag.describe(OPTIONS.allow_incomplete),
};

export function optionsOf(query: Filtered<typeof INVENTORY_PARAMETERS>): InventoryOptions {
  return {
    filter: query.filter,
    address: query.address,
    groupBy: query.group_by,
    bareNames: query.group_names === 'both',
    layout: query.layout,
    allowEmpty: query.allow_empty,
    allowIncomplete: query.allow_incomplete,
  };
}

/** Whatever is wrong is a 400 that names it. */
export function readOptions(parameters: Parameters): InventoryOptions {
  return optionsOf(readQuery(withFilters(INVENTORY_PARAMETERS), parameters));
}
