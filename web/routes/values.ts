// What a filter can be set to: the values that hosts have.
import { findGroupField } from '../../fleet/group-fields.js';
import { alikeHostsOf } from '../../awx-inventory/groups.js';
import type { Application, Catalog, Member } from '../../fleet/catalog.js';
import { memoise, remembered } from '../../fleet/collections.js';
import { FILTER_NAMES } from '../../fleet/filter.js';
import { closestFirst } from '../../core/model/closeness.js';
import { labelPair, type ValueList } from '../../core/model/pages.js';
import { compareText } from '../../core/model/values.js';

export const VALUE_FIELDS = [...FILTER_NAMES, 'labels', 'metric'];

const MOST_VALUES = 50;

function valuesOf(member: Member, field: string): readonly string[] {
  const { labels = {}, metrics = {} } = member.fields;
  if (field === 'labels') return Object.entries(labels).map(([key, value]) => labelPair(key, value));
  if (field === 'metric') return Object.keys(metrics);
  return [findGroupField(field === 'account' ? 'accounts' : field)?.read(member) ?? []].flat();
}

const samplesOf = memoise(({ members }: Application) => alikeHostsOf(members).map(([first]) => first));
const valuesByField = memoise<Catalog, Map<string, string[]>>(() => new Map());

export function listValues(catalog: Catalog, field: string, search: string): ValueList {
  const all = remembered(valuesByField(catalog), field, () => {
    const values = catalog.applications.flatMap(samplesOf).flatMap((member) => valuesOf(member, field));
    return [...new Set(values)].sort(compareText);
  });
  const matching = closestFirst(all, search, String);
  return { total: matching.length, values: matching.slice(0, MOST_VALUES) };
}
