// Removes secrets, in place, before anything is stored. docs/security.md gives the rules.
import { createHash } from 'node:crypto';
import { z } from 'zod';
import { REDACTED } from '../../core/model/formats.js';
import type { Resource } from '../../core/model/resources.js';
import { namesSetting } from '../../core/model/settings.js';
import { formatAddress, mapKeys } from './address.js';
import type { Output } from '../../core/model/history.js';
import type { State } from './document.js';
import { isJsonObject } from './json.js';
import { BUILT_IN } from './redaction/built-in.js';
import { keyMask } from './redaction/keys.js';
import type { Subject } from './redaction/marks.js';
import { Names } from './redaction/names.js';
import { Passes, type Marked } from './redaction/passes.js';
import { PLACE, Places } from './redaction/places.js';
import { PlanValues } from './redaction/plan.js';
import type { Rules } from './redaction/sweep.js';
import type { Instance } from './shape.js';

const name = z.string().regex(/^(?=.*[\p{L}\p{N}])[^*]+$/u, 'must be a name such as license_code, without wildcards');
const place = z.string().regex(PLACE, 'must be TYPE.ATTRIBUTE without list positions, such as aws_ssm_parameter.value');
const lists = {
  names: namesSetting.pipe(z.array(name)).default([]).describe('Names of attributes and keys, such as `license_code`.'),
  places: namesSetting
    .pipe(z.array(place))
    .default([])
    .describe(
      'Each is a resource type and a path without list positions, such as `acme_*.disk.serial`. `TYPE.*` is every attribute. Outputs have the type `output`, and the variables of a plan `variable`.',
    ),
};

export const redactionSettings = z.strictObject({
  ...lists,
  exempt: z
    .strictObject(lists)
    .prefault({})
    .describe(
      'What is not to be hidden. A name counts only whole. A place beats a secret one, but what lies inside it is still judged by its own names.',
    ),
});

export type RedactionSettings = z.output<typeof redactionSettings>;

/** The rules can be applied again, as they are to stored data when they change. */
export interface Redactor {
  /** Changes with the settings and with the built-in rules. */
  readonly fingerprint: string;
  /** Hands over each object, in order. `known` are secrets whose originals it has lost. */
  state(state: Unredacted, visit: Visit, known?: readonly string[]): void;
  resource(resource: Subject): void;
  /** For what was redacted before, in place. */
  again(stored: Contents, known?: readonly string[]): void;
  /** Takes what `terraform show -json` prints for a plan. */
  plan(json: unknown): void;
}

type Contents = Pick<State, 'resources' | 'outputs'>;
type Visit = (resource: Resource) => void;

export interface Unredacted {
  /** A function reads them anew at each call, so that no more than one need be in memory. */
  instances: readonly Instance[] | (() => Iterable<Instance>);
  /** They are redacted in place. */
  outputs: Output[];
}

/** Gives the test for a key that holds a secret. */
function redact(rules: Rules, subjects: readonly Marked[]): (key: string) => boolean {
  const passes = new Passes(rules, [subjects]);
  passes.finish(subjects);
  return passes.holdsSecret;
}

function maskKeys(resource: Resource, mask: (key: string) => string): void {
  const module = mapKeys(resource.module, mask);
  const index = typeof resource.index === 'string' ? mask(resource.index) : resource.index;
  if (module === resource.module && index === resource.index) return;
  Object.assign(resource, { module, index, address: formatAddress({ ...resource, module, index }) });
}

function dress({ name, value, sensitive }: Output): Marked {
  return {
    resource: { mode: 'managed', type: 'output', attributes: { [name]: value } },
    marks: sensitive ? [[name]] : [],
  };
}

function dressSecret(secret: string): Marked {
  return { resource: { mode: 'managed', type: '', attributes: { secret } }, marks: [['secret']], unseen: true };
}

function redactState(
  rules: Rules,
  { instances, outputs }: Unredacted,
  visit: Visit,
  known: readonly string[] = [],
): void {
  const dressed = outputs.map(dress);
  const masked: string[] = [];
  const passes = new Passes(rules, [instances, dressed, known.map(dressSecret)], ({ address }: Partial<Resource>) => {
    if (address?.includes(REDACTED)) masked.push(address);
  });
  const mask = keyMask(passes.holdsSecret, masked);
  passes.finish(instances, (resource) => {
    maskKeys(resource, mask);
    visit(resource);
  });
  passes.finish(dressed);
  for (const [at, output] of outputs.entries()) output.value = dressed[at]?.resource.attributes[output.name];
}

function redactPlan(rules: Rules, json: unknown): void {
  if (!isJsonObject(json)) return;
  const values = new PlanValues(json);
  const subjects = [...values.marks].map(([resource, marks]) => ({ resource, marks }));
  values.finish(keyMask(redact(rules, subjects)));
}

export function createRedactor(settings: RedactionSettings = redactionSettings.parse({})): Redactor {
  const { names, places, exempt } = settings;
  const rules = { names: new Names(names, exempt.names), places: new Places(places, exempt.places) };
  const described = JSON.stringify([BUILT_IN, names.toSorted(), places, exempt.names.toSorted(), exempt.places]);
  return {
    fingerprint: createHash('sha256').update(described).digest('hex'),
    state: (state, visit, known) => redactState(rules, state, visit, known),
    resource: (resource) => void redact(rules, [{ resource, marks: [] }]),
    again: ({ resources, outputs }, known) =>
      redactState(
        rules,
        { instances: resources.map((resource) => ({ resource, marks: [] })), outputs },
        () => {},
        known,
      ),
    plan: (json) => redactPlan(rules, json),
  };
}
