// The three forms in which a declaration reaches a state.
import { applicationId, groupId, hostId, hostKey, type FieldsOf, type Kind, type TextMap } from './declaration.js';
import { isDynamic } from './dynamic.js';
import { schemaOf } from './fields.js';
import { REDACTED } from './formats.js';
import { readFields, type Accepted, type Problem, type Reading } from './read-fields.js';
import type { Resource } from './resources.js';
import { isObject } from './values.js';

export type Carrier = 'provider' | 'null_resource' | 'terraform_data';

export const RESOURCE_TYPES = {
  application: 'kabang-resource_application',
  host: 'kabang-resource_host',
  group: 'kabang-resource_group',
} as const satisfies Record<Kind, string>;

const KINDS = Object.keys(RESOURCE_TYPES) as Kind[];

/** The key that makes a `null_resource` or a `terraform_data` a declaration, and says of which kind. */
export const MARKER = 'kabang_resource';

type Carrying = Pick<Resource, 'mode' | 'type' | 'attributes'>;

export interface Carried {
  readonly carrier: Carrier;
  /** The very object inside the resource's attributes that holds the fields. */
  readonly values: Record<string, unknown>;
}

function marked(carrier: Carrier, values: unknown): Carried | undefined {
  return isObject(values) && Object.hasOwn(values, MARKER) ? { carrier, values } : undefined;
}

/** Where a resource keeps its declaration, if it is one. */
export function carriedBy({ mode, type, attributes }: Carrying): Carried | undefined {
  if (mode !== 'managed') return undefined;
  switch (type) {
    case RESOURCE_TYPES.application:
    case RESOURCE_TYPES.host:
    case RESOURCE_TYPES.group:
      return { carrier: 'provider', values: attributes };
    case 'null_resource':
      return marked(type, attributes.triggers);
    case 'terraform_data': {
      // A state wraps a dynamic attribute in {value, type}; `show -json` does not.
      const { input } = attributes;
      return marked(type, input) ?? (isObject(input) ? marked(type, input.value) : undefined);
    }
    default:
      return undefined;
  }
}

export type Declaration = { readonly carrier: Carrier } & (
  | ({ readonly kind: 'application' } & Reading<FieldsOf['application']>)
  | ({ readonly kind: 'host' } & Reading<FieldsOf['host']>)
  | ({ readonly kind: 'group' } & Reading<FieldsOf['group']>)
  | { readonly kind: undefined; readonly fields: undefined; readonly problems: readonly Problem[] }
);

/** Reads a resource of any carrier; undefined if it is no declaration. */
export function readDeclaration(resource: Carrying, accepted?: Accepted): Declaration | undefined {
  const carried = carriedBy(resource);
  if (!carried) return undefined;
  const { carrier, values } = carried;
  const kind = kindOfType(resource.type) ?? kindOfMarker(values[MARKER]);
  if (!kind) {
    const problem = {
      code: 'invalid-field',
      path: [MARKER],
      message: 'must be "application", "host" or "group"',
    } as const;
    return { carrier, kind: undefined, fields: undefined, problems: [problem] };
  }
  const input =
    carrier === 'null_resource'
      ? decodeTriggers(kind, values)
      : carrier === 'provider'
        ? withPlainVars(values)
        : values;
  const { fields, problems } = readFields(kind, input, carrier === 'provider' ? 'id' : MARKER, accepted);
  return { carrier, kind, fields, problems } as Declaration;
}

export function kindOfType(type: string): Kind | undefined {
  return KINDS.find((kind) => RESOURCE_TYPES[kind] === type);
}

export function kindOfMarker(marker: unknown): Kind | undefined {
  return KINDS.find((kind) => typeof marker === 'string' && kind === marker.trim());
}

/** A state wraps the provider's `vars` in {value, type}; `show -json` does not. */
export function withPlainVars(values: TextMap<unknown>): TextMap<unknown> {
  return isDynamic(values.vars) ? { ...values, vars: values.vars.value } : values;
}

/** Triggers are strings, so lists and maps come as JSON text. Text that is not JSON is left for the reader to refuse. */
export function decodeTriggers(kind: Kind, triggers: TextMap<unknown>): TextMap<unknown> {
  const decoded = { ...triggers };
  for (const [name, field] of Object.entries(schemaOf(kind))) {
    const text = triggers[name];
    if (field.type === 'string' || typeof text !== 'string' || text === REDACTED) continue;
    try {
      decoded[name] = JSON.parse(text);
    } catch {
      decoded[name] = text;
    }
  }
  return decoded;
}

/** What a declaration declares, to compare by; undefined if a required field is bad. */
export function declaredId(declaration: Declaration): string | undefined {
  if (!declaration.fields) return undefined;
  if (declaration.kind === 'application') return applicationId(declaration.fields);
  if (declaration.kind === 'group') return groupId(declaration.fields);
  return hostId({ ...declaration.fields, hostname: hostKey(declaration.fields.hostname) });
}
