// Removes secrets, in place, before anything is stored. docs/redaction.md gives the rules.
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
import { keyMask, type KeyTest } from './redaction/keys.js';
import { applyMarks, type Subject } from './redaction/marks.js';
import { Names } from './redaction/names.js';
import { PLACE, Places } from './redaction/places.js';
import { PlanValues } from './redaction/plan.js';
import { Secrets, type Evidence } from './redaction/secrets.js';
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

/** The rules can be applied again, as they are to stored data when they change. */
export interface Redactor {
  /** Changes with the settings and with the built-in rules. */
  readonly fingerprint: string;
  state(draft: Draft): State;
  resource(resource: Subject): void;
  /** For what was redacted before. `known` are secrets whose originals it has lost. */
  again(stored: Contents, known?: readonly string[]): void;
  /** Takes what `terraform show -json` prints for a plan. */
  plan(json: unknown): void;
}

type Contents = Pick<State, 'resources' | 'outputs'>;
type Marks = ReadonlyMap<Subject, readonly Mark[]>;

/** CDKTF passes every value from one stack to another as a sensitive output, whatever it is. */
const CROSS_STACK = /^cross-stack-output-/;

function evidenceOf({ type }: Subject, name: string, names: Names): Evidence {
  if (type === 'output' && CROSS_STACK.test(name)) return 'member';
  if (names.isSecret(name) || Object.hasOwn(BUILT_IN.generated, type)) return 'credential';
  return type === 'output' ? 'output' : 'marked';
}

/** Gives the test for a key that holds a secret. */
function redact(rules: Rules, subjects: readonly Subject[], marks: Marks): KeyTest {
  const secrets = new Secrets(rules.names, subjects);
  for (const subject of new Set([...subjects, ...marks.keys()])) {
    applyMarks(subject, marks.get(subject) ?? [], (value, name) => {
      secrets.learn(value, name, evidenceOf(subject, name, rules.names));
    });
  }
  const sweep = new Sweep(rules, secrets);
  sweep.run(subjects);
  return (key) => sweep.holdsSecret(key);
}

function redactWithOutputs(rules: Rules, resources: Subject[], outputs: Output[], given: Marks): KeyTest {
  const marks = new Map(given);
  const dressed = outputs.map((output) => {
    const subject: Subject = { mode: 'managed', type: 'output', attributes: { [output.name]: output.value } };
    if (output.sensitive) marks.set(subject, [[output.name]]);
    return { output, subject };
  });
  const isSecretKey = redact(rules, [...resources, ...dressed.map(({ subject }) => subject)], marks);
  for (const { output, subject } of dressed) output.value = subject.attributes[output.name];
  return isSecretKey;
}

function maskKeys(resource: Resource, mask: (key: string) => string): void {
  const module = mapKeys(resource.module, mask);
  const index = typeof resource.index === 'string' ? mask(resource.index) : resource.index;
  if (module === resource.module && index === resource.index) return;
  Object.assign(resource, { module, index, address: formatAddress({ ...resource, module, index }) });
}

function redactState<Given extends Contents>(rules: Rules, state: Given, marks: Marks): Given {
  const isSecretKey = redactWithOutputs(rules, state.resources, state.outputs, marks);
  const mask = keyMask(
    isSecretKey,
    state.resources.map(({ address }) => address).filter((address) => address.includes(REDACTED)),
  );
  for (const resource of state.resources) maskKeys(resource, mask);
  return state;
}

/** As the marked attributes of a resource that is left out, like a deposed object. */
function asMarks(secrets: readonly string[]): Marks {
  return new Map(secrets.map((secret) => [{ mode: 'managed', type: '', attributes: { secret } }, [['secret']]]));
}

function redactPlan(rules: Rules, json: unknown): void {
  if (!isJsonObject(json)) return;
  const values = new PlanValues(json);
  const subjects = [...values.marks.keys()];
  values.finish(keyMask(redact(rules, subjects, values.marks)));
}

export function createRedactor(settings: RedactionSettings = redactionSettings.parse({})): Redactor {
  const { names, places, exempt } = settings;
  const rules = { names: new Names(names, exempt.names), places: new Places(places, exempt.places) };
  const described = JSON.stringify([BUILT_IN, names.toSorted(), places, exempt.names.toSorted(), exempt.places]);
  return {
    fingerprint: createHash('sha256').update(described).digest('hex'),
    state: ({ marks, ...state }) => redactState(rules, state, marks),
    resource: (resource) => void redact(rules, [resource], new Map()),
    again: (stored, known = []) => void redactState(rules, stored, asMarks(known)),
    plan: (json) => redactPlan(rules, json),
  };
}
