// Where each of a host's variables is declared.
import type { Vars } from '../core/model/declaration.js';
import type { HostVariable } from '../core/model/fleet-answers.js';
import { compareText } from '../core/model/values.js';
import type { Catalog } from '../fleet/catalog.js';
import { groupsAround, varsFor } from '../fleet/groups.js';
import { hostVars } from '../fleet/host-vars.js';
import type { Host } from '../fleet/hosts.js';

function listed(vars: Vars | undefined, from: string): HostVariable[] {
  return Object.entries(vars ?? {}).map(([name, value]) => ({ name, value, from }));
}

export function traceVariables(catalog: Catalog, host: Host): HostVariable[] {
  const all = [
    ...listed(hostVars(host), 'host'),
    ...host.members.flatMap(({ fields, declaration }) =>
      listed(fields.vars, `application ${declaration.applicationId}`),
    ),
    ...host.members.flatMap((member) =>
      groupsAround(catalog, member).flatMap((group) =>
        listed(varsFor(group, member.fields.environment), `group ${group.name}`),
      ),
    ),
  ];
  return [...new Map(all.map((each) => [JSON.stringify(each), each])).values()].sort((a, b) =>
    compareText(a.name, b.name),
  );
}
