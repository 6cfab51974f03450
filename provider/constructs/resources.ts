// Makes the one resource that carries a declaration.
import type { Construct } from 'constructs';
import { MARKER, RESOURCE_TYPES } from '../../core/model/carriers.js';
import type { Kind, TextMap } from '../../core/model/declaration.js';
import { schemaOf } from '../../core/model/fields.js';
import { PROVIDER_NAME } from '../address.js';
import { argument, jsonArgument } from './hcl.js';
import type { Library, Resource, Toolkit } from './library.js';
import type { Carrier } from './props.js';
import { requireProvider } from './providers.js';
import { resolveValue } from './values.js';

export interface ResourceRequest {
  readonly kind: Kind;
  readonly carrier: Carrier;
  readonly fields: TextMap<unknown>;
  readonly metaArguments: object;
}

/** The libraries leave this id out of logical ids, so the address is the declaration's own. Users' states hold it. */
const RESOURCE_ID = 'Default';

function fieldArguments(library: Library, { kind, carrier, fields }: ResourceRequest): TextMap<string> {
  const given = Object.entries(schemaOf(kind)).filter(([name]) => fields[name] !== undefined && fields[name] !== null);
  return Object.fromEntries(
    given.map(([name, field]) => {
      const write = carrier === 'null_resource' && field.type !== 'string' ? jsonArgument : argument;
      return [
        name,
        library.Lazy.stringValue({ produce: (context) => write(resolveValue(library, fields[name], context)) }),
      ];
    }),
  );
}

/** A resource class for which no generated binding is needed. */
function defineResource(library: Library, attributes: TextMap<string | TextMap<string>>): Library['TerraformResource'] {
  return class extends library.TerraformResource {
    protected synthesizeAttributes(): TextMap<unknown> {
      return attributes;
    }

    protected synthesizeHclAttributes(): TextMap<unknown> {
      return Object.fromEntries(
        Object.entries(attributes).map(([name, value]) => [
          name,
          typeof value === 'string' ? { value, type: 'simple', storageClassType: 'string' } : { value, type: 'map' },
        ]),
      );
    }
  };
}

export function createResource(toolkit: Toolkit, scope: Construct, request: ResourceRequest): Resource {
  const { library } = toolkit;
  const { kind, carrier, metaArguments } = request;
  const fields = fieldArguments(library, request);
  const marked = { [MARKER]: kind, ...fields };

  function create(type: string, providerName: string, attributes: TextMap<string | TextMap<string>>): Resource {
    const config = { ...metaArguments, terraformResourceType: type, terraformGeneratorMetadata: { providerName } };
    return new (defineResource(library, attributes))(scope, RESOURCE_ID, config);
  }

  switch (carrier) {
    case 'provider':
      requireProvider(toolkit, scope, PROVIDER_NAME);
      return create(RESOURCE_TYPES[kind], PROVIDER_NAME, fields);
    case 'terraform_data':
      // The libraries' DataResource runs `terraform version` at every synth, and loses types in HCL output.
      return create(carrier, 'terraform', { input: marked });
    case 'null_resource': {
      const binding = toolkit.loadNullBinding?.();
      requireProvider(toolkit, scope, 'null');
      if (!binding) return create(carrier, 'null', { triggers: marked });
      return new binding.resource.Resource(scope, RESOURCE_ID, { ...metaArguments, triggers: marked });
    }
  }
}
