// The values that a state shows as what something is called, or as a tag.
import { isDynamic } from '../../../core/model/dynamic.js';
import { isContainer } from '../json.js';
import { jsonIn } from './json-text.js';
import { fieldHolders, type Subject } from './marks.js';
import type { Names } from './names.js';
import { MIN_LENGTH } from './search.js';

/** A name is often put together from others, as `web-4f9a7c` and `krs1p2w03.example.com` are. */
const PART = /\b[a-z\d]{6,16}\b/g;

export interface ShownNames {
  /** Names, ids, addresses, the fields of declarations, and the parts of all these. */
  names: Set<string>;
  tags: Set<string>;
}

export function shownNames(subjects: Iterable<Subject>, rules: Names): ShownNames {
  const shown: ShownNames = { names: new Set(), tags: new Set() };
  function visit(value: unknown, into: Set<string> | undefined): void {
    const inner = into && typeof value === 'string' ? (jsonIn(value) ?? value) : value;
    if (typeof inner === 'string') into?.add(inner);
    else if (isContainer(inner)) {
      // A block called `database` or `host` holds more than names.
      const inherited = into === shown.tags || Array.isArray(inner) || isDynamic(inner) ? into : undefined;
      for (const key in inner) {
        const member = inner[key];
        if (typeof member === 'string' ? member.length < MIN_LENGTH : !isContainer(member)) continue;
        const { kind } = rules.verdict(key);
        visit(member, kind === 'name' ? shown.names : kind === 'tags' ? shown.tags : inherited);
      }
    }
  }
  for (const subject of subjects) {
    // The id of a random string is the string.
    if (!subject.type.startsWith('random_')) visit(subject.attributes, undefined);
    for (const fields of fieldHolders(subject)) {
      for (const key in fields)
        if (key !== 'description') visit(fields[key], key === 'labels' ? shown.tags : shown.names);
    }
  }
  for (const name of shown.names) {
    if (/^[\w.-]+$/.test(name)) for (const part of name.match(PART) ?? []) shown.names.add(part);
  }
  return shown;
}
