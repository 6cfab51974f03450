// What each step of a resource's life does to its attributes. Nothing exists outside the state, so all of it is pure.
import { MARKER, readDeclaration, RESOURCE_TYPES, withPlainVars } from '../../core/model/carriers.js';
import { applicationId, groupId, hostId, type FieldsOf, type Kind } from '../../core/model/declaration.js';
import { schemaOf } from '../../core/model/fields.js';
import { readFields, UNKNOWN } from '../../core/model/read-fields.js';
import { describeProblem, diagnosticOf, Refusal } from './diagnostics.js';
import { withType } from './dynamic.js';

export type Attributes = Record<string, unknown>;

export const ID_FORMS = {
  application: 'project/service/application',
  host: 'project/service/application/hostname',
  group: 'project/name',
} satisfies Record<Kind, string>;

function idOf(fields: FieldsOf[Kind]): string {
  if ('name' in fields) return groupId(fields);
  return 'hostname' in fields ? hostId(fields) : applicationId(fields);
}

/** Refuses bad values. Gives the id, unless a part of it is not known yet. */
export function validate(kind: Kind, { id: _computed, ...config }: Attributes): string | undefined {
  const { fields, problems } = readFields(kind, withPlainVars(config));
  if (problems.length > 0) throw new Refusal(problems.map(diagnosticOf));
  return fields && idOf(fields);
}

/** Terraform wants exactly the schema's attributes, whichever of them the stored ones are. */
export function upgrade(kind: Kind, stored: Attributes): Attributes {
  return Object.fromEntries(['id', ...Object.keys(schemaOf(kind))].map((name) => [name, stored[name] ?? null]));
}

/**
 * Every change is made in place, a new name included. A new id is left unknown: Terraform hides a sensitive name in a
 * plan, but would print an id made from it.
 */
export function plan(kind: Kind, prior: Attributes | undefined, proposed: Attributes): Attributes {
  const id = validate(kind, proposed);
  return { ...proposed, id: id !== undefined && id === prior?.id ? id : UNKNOWN };
}

export function apply(kind: Kind, planned: Attributes): Attributes {
  return { ...planned, id: validate(kind, planned) };
}

function stateOf(kind: Kind, fields: FieldsOf[Kind]): Attributes {
  return upgrade(kind, { ...fields, vars: withType(fields.vars), id: idOf(fields) });
}

/** An id holds only the names. The next apply fills in the rest. */
export function importById(kind: Kind, id: string): Attributes {
  const names = ID_FORMS[kind].split('/');
  const parts = id.split('/');
  const { fields, problems } = readFields(kind, Object.fromEntries(names.map((name, index) => [name, parts[index]])));
  if (fields && parts.length === names.length) return stateOf(kind, fields);
  const causes = parts.length === names.length ? problems.map(describeProblem) : [];
  const detail = [`The id of a ${RESOURCE_TYPES[kind]} is ${ID_FORMS[kind]}.`, ...causes].join(' ');
  throw new Refusal([{ summary: 'Invalid import id', detail }]);
}

/** Takes over a declaration from another carrier, with the values that the server reads in it. */
export function move(kind: Kind, type: string, attributes: Attributes): Attributes {
  const refusal = (detail: string): Refusal =>
    new Refusal([{ summary: `Cannot move this ${type} to ${RESOURCE_TYPES[kind]}`, detail }]);
  const declaration = readDeclaration({ mode: 'managed', type, attributes });
  if (declaration?.kind !== kind) {
    throw refusal(
      `It does not declare a Kabang ${kind}. A null_resource or a terraform_data does so with ${MARKER} = "${kind}" ` +
        'in its triggers or input. Correct the moved block, or remove it to have the resource replaced.',
    );
  }
  if (declaration.fields) return stateOf(kind, declaration.fields);
  const causes = declaration.problems.map(describeProblem).join(' ');
  throw refusal(`${causes} Correct and apply it first, or remove the moved block to have the resource replaced.`);
}
