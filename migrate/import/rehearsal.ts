// The catalog that an apply would give, so that every loss is found by the code that redacts and serves.
import type { Kind } from '../../core/model/declaration.js';
import type { Resource } from '../../core/model/resources.js';
import type { Catalog } from '../../fleet/catalog.js';
import { buildCatalog } from '../../fleet/snapshot.js';
import { instanceOf } from '../../terraboard-api/state/shape.js';
import { REDACTOR } from '../files/secrets.js';
import type { Declarations } from './hcl.js';

function resourceOf(kind: Kind, name: string, index: string | null, fields: object): Resource {
  const block = { module: '', mode: 'managed', type: `kabang-resource_${kind}`, name } as const;
  // A copy, since redaction works in place.
  return instanceOf(block, index, false, JSON.parse(JSON.stringify(fields)));
}

export function catalogOf({ applications, groups }: Declarations): Catalog {
  const resources = [
    ...applications.flatMap(({ resource, fields, hosts }) => {
      const { project, service, application } = fields;
      const declared = hosts.map((host) =>
        resourceOf('host', resource, host.hostname, { project, service, application, ...host }),
      );
      return [resourceOf('application', resource, null, fields), ...declared];
    }),
    ...groups.map(({ resource, fields }) => resourceOf('group', resource, null, fields)),
  ];
  REDACTOR.again({ resources, outputs: [] });
  const identity = { id: 'import', source: 'import', path: '', workspace: 'default', lineage: '', serial: 0 };
  const states = [{ ...identity, environment: null, resources, machines: [] }];
  return buildCatalog({
    revision: '',
    full: true,
    removed: [],
    states,
    findings: [],
    incomplete: [],
    adopt_machines: false,
  });
}
