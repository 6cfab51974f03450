// Removes secrets, in place, before anything is stored. docs/redaction.md gives the rules.
import { createHash } from 'node:crypto';
import { z } from 'zod';
import type { Resource } from '../../core/model/resources.js';
import { namesSetting } from '../../core/model/settings.js';
import { formatAddress, mapKeys } from './address.js';
import type { Output } from '../../core/model/history.js';
import type { State } from './document.js';
import { isJsonObject } from './json.js';
import { BUILT_IN } from './redaction/built-in.js';
import { keyMask } from './redaction/keys.js';
import { applyMarks, Secrets, type Subject } from './redaction/marks.js';
import { Names } from './redaction/names.js';
import { PLACE, Places } from './redaction/places.js';
import { PlanValues } from './redaction/plan.js';
import { Sweep, type Rules } from './redaction/sweep.js';
import type { Draft, Mark } from './shape.js';

const name = z.string().regex(/^(?=.*[\p{L}\p{N}])[^*]+$/u, 'must be a name such as license_code, without wildcards');
const place = z.string().regex(PLACE, 'must be TYPE.ATTRIBUTE without list positions, such as aws_ssm_parameter.value');
const lists = {
  names: namesSetting.pipe(z.array(name)).default([]),
  places: namesSetting.pipe(z.array(place)).default([]),
};

export const redactionSettings = z.strictObject({ ...lists, exempt: z.strictObject(lists).prefault({}) });

export type RedactionSettings = z.output<typeof redactionSettings>;

/** `resource`, `output` and `plan` can be applied again, as they are to stored data when the rules change. */
export interface Redactor {
  /** Changes with the settings and with the built-in rules. */
  readonly fingerprint: string;
  state(draft: Draft): State;
  resource(resource: Subject): void;
  output(output: Output): void;
  /** Takes what `terraform show -json` prints for a plan. */
  plan(json: unknown): void;
}

type Marks = ReadonlyMap<Subject, readonly Mark[]>;

/** Marks come first, so that the sweep knows every secret whose copies it must find. */
function redact(rules: Rules, subjects: readonly Subject[], marks: Marks): Secrets {
  const secrets = new Secrets(subjects);
  for (const subject of new Set([...subjects, ...marks.keys()])) applyMarks(subject, marks.get(subject) ?? [], secrets);
  const sweep = new Sweep(rules, secrets);
  for (const subject of subjects) sweep.subject(subject);
  return secrets;
}

function redactWithOutputs(rules: Rules, resources: Subject[], outputs: Output[], given: Marks): Secrets {
  const marks = new Map(given);
  const dressed = outputs.map((output) => {
    const subject: Subject = { mode: 'managed', type: 'output', attributes: { [output.name]: output.value } };
    if (output.sensitive) marks.set(subject, [[output.name]]);
    return { output, subject };
  });
  const secrets = redact(rules, [...resources, ...dressed.map(({ subject }) => subject)], marks);
  for (const { output, subject } of dressed) output.value = subject.attributes[output.name];
  return secrets;
}

function maskKeys(resource: Resource, mask: (key: string) => string): void {
  const module = mapKeys(resource.module, mask);
  const index = typeof resource.index === 'string' ? mask(resource.index) : resource.index;
  if (module === resource.module && index === resource.index) return;
  Object.assign(resource, { module, index, address: formatAddress({ ...resource, module, index }) });
}

function redactState(rules: Rules, { marks, ...state }: Draft): State {
  const secrets = redactWithOutputs(rules, state.resources, state.outputs, marks);
  const mask = keyMask(state.resources, secrets, rules.names);
  for (const resource of state.resources) maskKeys(resource, mask);
  return state;
}

function redactPlan(rules: Rules, json: unknown): void {
  if (!isJsonObject(json)) return;
  const values = new PlanValues(json);
  const subjects = [...values.marks.keys()];
  values.finish(keyMask(subjects, redact(rules, subjects, values.marks), rules.names));
}

export function createRedactor(settings: RedactionSettings = redactionSettings.parse({})): Redactor {
  const { names, places, exempt } = settings;
  const rules = { names: new Names(names, exempt.names), places: new Places(places, exempt.places) };
  const described = JSON.stringify([BUILT_IN, names.toSorted(), places, exempt.names.toSorted(), exempt.places]);
  return {
    fingerprint: createHash('sha256').update(described).digest('hex'),
    state: (draft) => redactState(rules, draft),
    resource: (resource) => void redact(rules, [resource], new Map()),
    output: (output) => void redactWithOutputs(rules, [], [output], new Map()),
    plan: (json) => redactPlan(rules, json),
  };
}
