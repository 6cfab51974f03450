// Addresses, spelled as Terraform spells them.
import { HCL_ESCAPES, hclEscape } from '../../core/model/hcl.js';
import type { Resource } from '../../core/model/resources.js';

const UNESCAPES = new Map(Object.entries(HCL_ESCAPES).map(([plain, escaped]) => [escaped, plain]));

const TO_ESCAPE = /["\\]|[$%]\{|[^\p{L}\p{M}\p{N}\p{P}\p{S} ]/gu;
const ESCAPED = /\\u[0-9a-f]{4}|\\U00(?:0[0-9a-f]|10)[0-9a-f]{4}|\\.|\$\$\{|%%\{/g;
const QUOTED_KEY = /\["((?:[^"\\]|\\.)*)"\]/g;

function unescape(text: string): string {
  return UNESCAPES.get(text) ?? (text.length > 2 ? String.fromCodePoint(parseInt(text.slice(2), 16)) : text);
}

function formatKey(index: Resource['index']): string {
  if (index === null) return '';
  return typeof index === 'number' ? `[${index}]` : `["${index.replace(TO_ESCAPE, hclEscape)}"]`;
}

export function formatAddress(parts: Pick<Resource, 'module' | 'mode' | 'type' | 'name' | 'index'>): string {
  const { module, mode, type, name, index } = parts;
  return `${module && `${module}.`}${mode === 'data' ? 'data.' : ''}${type}.${name}${formatKey(index)}`;
}

/** Rewrites each string key of an address. Keys may hold dots and brackets, so only their quotes delimit them. */
export function mapKeys(address: string, change: (key: string) => string): string {
  if (!address.includes('["')) return address;
  return address.replace(QUOTED_KEY, (_, quoted: string) => formatKey(change(quoted.replace(ESCAPED, unescape))));
}

/** Terraform has written some keys in two ways (`%{` bare in a state, doubled in `show -json`); this gives one. */
export function canonicalModule(module: string): string {
  return mapKeys(module, (key) => key);
}
