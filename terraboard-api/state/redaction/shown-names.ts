// The values that a state shows as what something is called, or as a tag.
import { isContainer } from '../json.js';
import { jsonIn } from './json-text.js';
import { fieldHolders, type Subject } from './marks.js';
import type { Names } from './names.js';

/** What makes a name unique, as in `web-4f9a7c`. */
const SUFFIX = /(?<=-)[a-z\d]{6,16}\b/g;

export interface ShownNames {
  /** Names, ids, addresses, the fields of declarations, and the suffixes of all these. */
  names: Set<string>;
  tags: Set<string>;
}

export function shownNames(subjects: readonly Subject[], rules: Names): ShownNames {
  const shown: ShownNames = { names: new Set(), tags: new Set() };
  function visit(value: unknown, into: Set<string> | undefined): void {
    const inner = into && typeof value === 'string' ? (jsonIn(value) ?? value) : value;
    if (typeof inner === 'string') into?.add(inner);
    else if (isContainer(inner)) {
      for (const key in inner) {
        const { kind } = rules.verdict(key);
        visit(inner[key], kind === 'name' ? shown.names : kind === 'tags' ? shown.tags : into);
      }
    }
  }
  for (const subject of subjects) {
    // The id of a random string is the string.
    if (!subject.type.startsWith('random_')) visit(subject.attributes, undefined);
    for (const fields of fieldHolders(subject)) visit({ ...fields, description: null }, shown.names);
  }
  for (const name of shown.names) for (const suffix of name.match(SUFFIX) ?? []) shown.names.add(suffix);
  return shown;
}
