// Addresses, spelled as Terraform spells them.
import { hclEscaper, hclUnescape } from '../../core/model/hcl.js';
import type { Resource } from '../../core/model/resources.js';

const escapeKey = hclEscaper(/[^\p{L}\p{M}\p{N}\p{P}\p{S} ]/u);
const QUOTED_KEY = /\["((?:[^"\\]|\\.)*)"\]/g;

function formatKey(index: Resource['index']): string {
  if (index === null) return '';
  return typeof index === 'number' ? `[${index}]` : `["${escapeKey(index)}"]`;
}

export function formatAddress(parts: Pick<Resource, 'module' | 'mode' | 'type' | 'name' | 'index'>): string {
  const { module, mode, type, name, index } = parts;
  return `${module && `${module}.`}${mode === 'data' ? 'data.' : ''}${type}.${name}${formatKey(index)}`;
}

/** Rewrites each string key of an address. Keys may hold dots and brackets, so only their quotes delimit them. */
export function mapKeys(address: string, change: (key: string) => string): string {
  if (!address.includes('["')) return address;
  return address.replace(QUOTED_KEY, (_, quoted: string) => formatKey(change(hclUnescape(quoted))));
}

/** Terraform has written some keys in two ways (`%{` bare in a state, doubled in `show -json`); this gives one. */
export function canonicalModule(module: string): string {
  return mapKeys(module, (key) => key);
}
