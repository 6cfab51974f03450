// Variables that lie over others.
import { memoise } from '../../fleet/collections.js';
import type { Variables } from './values.js';

export const SCOPES = ['group_vars', 'host_vars'] as const;
export type Scope = (typeof SCOPES)[number];

/** What one folder's `group_vars/` or `host_vars/` gives a group or a host. */
export type Layer = (scope: Scope, name: string) => Variables;

export const NONE: Variables = new Map();

/** The hosts of a range share their variables, so they share the result too. */
const layered = memoise((under: Variables) => memoise((over: Variables): Variables => new Map([...under, ...over])));

export function overlaid(under: Variables, over: Variables): Variables {
  if (over.size === 0) return under;
  return under.size === 0 ? over : layered(under)(over);
}

/** As if the files of all were in one folder. */
export function joined(layers: readonly Layer[]): Layer {
  return (scope, name) => layers.map((layer) => layer(scope, name)).reduce(overlaid, NONE);
}
