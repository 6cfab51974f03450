// What a state would hold if a plan were applied.
import { carriedBy, MARKER } from '../../core/model/carriers.js';
import { UNKNOWN } from '../../core/model/read-fields.js';
import type { Resource } from '../../core/model/resources.js';
import { canonicalModule } from './address.js';
import { isPlan, readShown } from './formats/shown.js';
import { isContainer, isJsonObject, type JsonObject } from './json.js';
import { parseBytes, type ReadOptions } from './read.js';
import { blockAt, indexAt, instanceOf, listAt, objectAt, objectsAt, resourcesOf, textAt } from './shape.js';
import { Unreadable } from './unreadable.js';

export type PlanReading =
  /** Both redacted. In `after`, a value known only after apply is `UNKNOWN`, at any depth. */
  | { kind: 'plan'; before: Resource[]; after: Resource[] }
  /** The `reason` never quotes the content. */
  | { kind: 'unreadable'; reason: string };

const HOW = 'write one with: terraform plan -out=tfplan && terraform show -json tfplan > plan.json';

/** `after` leaves out unknown members, and has null for unknown items; `after_unknown` says where they are. */
function withUnknowns(value: unknown, unknown: unknown): unknown {
  if (unknown === true) return UNKNOWN;
  if (!isContainer(unknown)) return value;
  if (Array.isArray(value)) return value.map((item, position) => withUnknowns(item, unknown[position]));
  if (!isJsonObject(value)) return value;
  const members = Object.keys(unknown)
    .filter((key) => Object.hasOwn(value, key) || unknown[key] === true)
    .map((key) => [key, withUnknowns(value[key], unknown[key])]);
  return { ...value, ...Object.fromEntries(members) };
}

/** A declaration whose whole `input` or `triggers` is unknown has lost its marker, and would look destroyed. */
function keepDeclaration(resource: Resource, before: Resource | undefined): void {
  const carried = before && carriedBy(before);
  const holder = resource.type === 'null_resource' ? 'triggers' : 'input';
  if (!carried || carried.carrier === 'provider' || resource.attributes[holder] !== UNKNOWN) return;
  const fields = Object.keys(carried.values).map((key) => [key, key === MARKER ? carried.values[key] : UNKNOWN]);
  resource.attributes[holder] = Object.fromEntries(fields);
}

/** Starts from the prior state, because a plan made with `-target` lists no change for the rest. */
function applyChanges(plan: JsonObject, before: readonly Resource[]): Resource[] {
  const after = new Map(before.map((resource) => [resource.address, resource]));
  for (const [entry, place] of objectsAt(plan.resource_changes, 'resource_changes')) {
    if (entry.deposed) continue;
    const change = objectAt(entry.change, `${place}.change`);
    const actions = listAt(change.actions, `${place}.change.actions`);
    const module = canonicalModule(textAt(entry.module_address ?? '', `${place}.module_address`));
    const attributes = objectAt(withUnknowns(change.after, change.after_unknown), `${place}.change.after`);
    const resource = instanceOf(
      blockAt(entry, module, place),
      indexAt(entry.index, `${place}.index`),
      false,
      attributes,
    );
    keepDeclaration(resource, after.get(resource.address));
    const goes = !actions.includes('create') && (actions.includes('delete') || actions.includes('forget'));
    if (goes) after.delete(resource.address);
    else after.set(resource.address, resource);
  }
  return [...after.values()];
}

function parsePlan(bytes: Uint8Array): JsonObject {
  if (bytes[0] === 0x50 && bytes[1] === 0x4b) throw new Unreadable('it is a binary plan, not its JSON form');
  const plan = parseBytes(bytes);
  if (!isJsonObject(plan) || !isPlan(plan)) throw new Unreadable('it is JSON, but not a plan');
  return plan;
}

function read(bytes: Uint8Array, { redactor }: Pick<ReadOptions, 'redactor'>): PlanReading {
  const plan = parsePlan(bytes);
  if (!/^[01]\./.test(textAt(plan.format_version, 'format_version'))) {
    return { kind: 'unreadable', reason: 'its format_version is newer than 1; upgrade Kabang' };
  }
  if (plan.errored === true) {
    return { kind: 'unreadable', reason: 'planning failed, so it lacks changes; fix the errors and plan again' };
  }
  redactor.plan(plan);
  const before = resourcesOf(readShown(objectAt(plan.prior_state, 'prior_state')));
  return { kind: 'plan', before, after: applyChanges(plan, before) };
}

export function readPlan(bytes: Uint8Array, options: Pick<ReadOptions, 'redactor'>): PlanReading {
  try {
    return read(bytes, options);
  } catch (error) {
    if (error instanceof Unreadable) return { kind: 'unreadable', reason: `${error.message}; ${HOW}` };
    throw error;
  }
}
