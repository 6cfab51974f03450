// Old attributes are one flat map of strings. In general the tree cannot be rebuilt, because keys may hold dots; a
// declaration's can, because its shape is known.
import { kindOfType, MARKER } from '../../../core/model/carriers.js';
import { schemaOf } from '../../../core/model/fields.js';
import type { JsonObject } from '../json.js';

function nest(flat: JsonObject, name: string, form: 'list' | 'map'): JsonObject {
  const prefix = `${name}.`;
  const entries = Object.entries(flat);
  const members = entries
    .filter(([key]) => key.startsWith(prefix) && key !== `${prefix}#` && key !== `${prefix}%`)
    .map(([key, value]) => [key.slice(prefix.length), value] as const);
  const rest = Object.fromEntries(entries.filter(([key]) => !key.startsWith(prefix)));
  if (members.length === 0) return rest;
  // An object orders keys such as 2 and 10 by number.
  const nested = Object.fromEntries(members);
  return { ...rest, [name]: form === 'list' ? Object.values(nested) : nested };
}

/** Gives a flat declaration the form that every other has. Any other resource stays flat. */
export function nestDeclaration(type: string, flat: JsonObject): JsonObject {
  if (type === 'null_resource' && `triggers.${MARKER}` in flat) return nest(flat, 'triggers', 'map');
  if (type === 'ansible_host' || type === 'ansible_group')
    return nest(nest(flat, 'vars', 'map'), type === 'ansible_host' ? 'groups' : 'children', 'list');
  const kind = kindOfType(type);
  let attributes = flat;
  for (const [name, field] of Object.entries(kind ? schemaOf(kind) : {})) {
    if (field.type !== 'string') attributes = nest(attributes, name, field.type === 'list(string)' ? 'list' : 'map');
  }
  return attributes;
}
