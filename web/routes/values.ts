// What a filter can be set to: the values that hosts have.
import { findGroupField } from '../../fleet/group-fields.js';
import { alikeHostsOf } from '../../awx-inventory/groups.js';
import type { Application, Catalog, Member } from '../../fleet/catalog.js';
import { memoise } from '../../fleet/collections.js';
import { FILTER_NAMES } from '../../fleet/filter.js';
import { flatMapping, gathering, sorting, type Steps } from '../../fleet/steps.js';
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

export function* listingValues(catalog: Catalog, field: string, search: string): Steps<ValueList> {
  let all = valuesByField(catalog).get(field);
  if (!all) {
    const samples = yield* flatMapping(catalog.applications, samplesOf);
    all = yield* sorting([...(yield* gathering(samples, (member) => valuesOf(member, field)))], compareText);
    valuesByField(catalog).set(field, all);
  }
  const matching = closestFirst(all, search, String);
  return { total: matching.length, values: matching.slice(0, MOST_VALUES) };
}
