// Keeps users' text from being run as a template, and from being taken for one of Ansible's own markers.
import { isObject } from '../core/model/values.js';
import { isMarker, isTemplate } from '../core/model/variables.js';

export { isTemplate };

/** A key cannot be marked, and `dict2items` makes a value of it, which Ansible then runs. */
function isUnsafeKey(key: string): boolean {
  return isMarker(key) || isTemplate(key);
}

/** Marks single strings, at any depth: newer Ansibles refuse a marked list or map. */
function marked(value: unknown): unknown {
  if (typeof value === 'string') {
    // Python cannot write half a surrogate pair, and would fail the whole sync.
    const text = value.toWellFormed();
    return isTemplate(text) ? { __ansible_unsafe: text } : text;
  }
  if (Array.isArray(value)) return value.map(marked);
  if (!isObject(value)) return value;
  const entries = Object.entries(value).filter(([key]) => !isUnsafeKey(key));
  return Object.fromEntries(entries.map(([key, item]) => [key.toWellFormed(), marked(item)]));
}

/** In the JSON of every value that `marked` would change. JSON's own punctuation never forms one of these. */
const SUSPECT = /\{[{%#]|#jinja2:|__ansible_|\\ud/;

export function markedJson(value: unknown): string {
  const json = JSON.stringify(value);
  return SUSPECT.test(json) ? JSON.stringify(marked(value)) : json;
}
