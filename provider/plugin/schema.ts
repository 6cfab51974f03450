// The model's fields as the schema that Terraform asks for.
import { RESOURCE_TYPES } from '../../core/model/carriers.js';
import type { Kind } from '../../core/model/declaration.js';
import { schemaOf, type Field } from '../../core/model/fields.js';
import { ID_FORMS } from './lifecycle.js';
import { encodeMessage } from './protobuf.js';

const TYPES = {
  string: 'string',
  'list(string)': ['list', 'string'],
  'map(string)': ['map', 'string'],
  'map(number)': ['map', 'number'],
  // Terraform converts to an object type by silently dropping what it does not know, so a misspelt `path` would
  // vanish. As a map, an entry takes any of its members and a wrong one reaches validation.
  'map(object)': ['map', ['map', 'string']],
  // The values of a map must all have one type.
  'map(any)': 'dynamic',
} satisfies Record<Field['type'], unknown>;

const DESCRIPTIONS = {
  application: 'An application: what runs on its hosts, and the ports on which it is scraped.',
  host: 'A machine that runs an application.',
  group: 'An Ansible group, with its children, variables and order.',
} satisfies Record<Kind, string>;

const MARKDOWN = 1;

/** The numbers of the fields of Schema.Attribute that say who sets an attribute. */
const USE = { required: 4, optional: 5, computed: 6 };

function attribute(name: string, { type, description }: Field, use: keyof typeof USE): Uint8Array {
  return encodeMessage({ 1: name, 2: JSON.stringify(TYPES[type]), 3: description, [USE[use]]: true, 8: MARKDOWN });
}

/** A Schema at version 0. Optional attributes can be added without raising it. */
function schema(description: string, attributes: Uint8Array[]): Uint8Array {
  return encodeMessage({ 2: encodeMessage({ 2: attributes, 4: description, 5: MARKDOWN }) });
}

function resourceSchema(kind: Kind): Uint8Array {
  const id = attribute('id', { type: 'string', description: `\`${ID_FORMS[kind]}\`. Import takes it.` }, 'computed');
  const fields = Object.entries(schemaOf(kind)).map(([name, field]) =>
    attribute(name, field, field.required ? 'required' : 'optional'),
  );
  return schema(DESCRIPTIONS[kind], [id, ...fields]);
}

/** GetProviderSchema.Response. */
export function providerSchema(): Uint8Array {
  const provider = schema(
    'Declares applications, hosts and groups in the state. It has no settings and calls no API.',
    [],
  );
  const resources = Object.entries(RESOURCE_TYPES).map(([kind, type]) =>
    encodeMessage({ 1: type, 2: resourceSchema(kind as Kind) }),
  );
  const [schemaCallIsOptional, movesAcrossTypes] = [true, true];
  return encodeMessage({
    1: provider,
    2: resources,
    6: encodeMessage({ 2: schemaCallIsOptional, 3: movesAcrossTypes }),
  });
}
