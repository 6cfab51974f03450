// Which groups list a host themselves: those that it names, and those that Kabang makes of its fields.
import type { Member } from './catalog.js';
import { remembered } from './collections.js';
import { groupsOf, labelField, NAMED_FIELDS, WHOLE_APPLICATION, type GroupField } from './group-fields.js';
import { possibleNames } from './group-names.js';

/** Tells which of `names` list a member. A request's `group_by` is not known here, so every field counts. */
export function listingAmong(names: ReadonlySet<string>): (member: Member) => string[] {
  // Most fleets declare no group of Kabang's, and then no name need be made.
  const prefixes = new Set([...names].map((name) => /^[a-z]+(?=_)/.exec(name)?.[0]));
  const named = [WHOLE_APPLICATION, ...NAMED_FIELDS].filter(({ prefix }) => prefixes.has(prefix));
  const known = new Map<string, string[]>();

  function madeOf({ name, prefix, read, parts }: GroupField, member: Member): string[] {
    return [read(member) ?? []]
      .flat()
      .flatMap((value) => remembered(known, `${name}\0${value}`, () => possibleNames({ prefix, parts: parts(value) })));
  }

  return (member) => {
    const labels = prefixes.has('label') ? Object.keys(member.fields.labels ?? {}).map(labelField) : [];
    const made = [...named, ...labels].flatMap((field) => madeOf(field, member));
    return [...groupsOf(member), ...made].filter((name) => names.has(name));
  };
}
