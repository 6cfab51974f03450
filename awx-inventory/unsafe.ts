// Keeps users' text from being run as a template, and from being taken for one of Ansible's own markers.
import { isObject } from '../core/model/values.js';

/** `#jinja2:` needs no braces, since it can redefine the delimiters. */
const TEMPLATE = /\{[{%#]|^#jinja2:/;

export function isTemplate(text: string): boolean {
  return TEMPLATE.test(text);
}

/** Ansible replaces an object that has such a key, or refuses the whole inventory. */
export function isMarker(key: string): boolean {
  return key.startsWith('__ansible_');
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
  const entries = Object.entries(value).filter(([key]) => !isMarker(key));
  return Object.fromEntries(entries.map(([key, item]) => [key.toWellFormed(), marked(item)]));
}

/** In the JSON of every value that `marked` would change. JSON's own punctuation never forms one of these. */
const SUSPECT = /\{[{%#]|#jinja2:|__ansible_|\\ud/;

export function markedJson(value: unknown): string {
  const json = JSON.stringify(value);
  return SUSPECT.test(json) ? JSON.stringify(marked(value)) : json;
}
