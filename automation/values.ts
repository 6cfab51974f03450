// What a host declares, as far as it decides whether an automation must run on it again.
import { hash } from 'node:crypto';
import { canonicalIp } from '../core/model/formats.js';
import { valueKey } from '../fleet/agreement.js';
import type { Member } from '../fleet/catalog.js';
import { COMPARED_FIELDS, factsOf, valueOf } from '../fleet/changes.js';
import { distinct } from '../fleet/collections.js';
import { addressOf, type Address } from '../fleet/filter.js';
import type { Host } from '../fleet/hosts.js';

/** Digests, so that nothing of a state is kept where new redaction rules would not reach it. */
export interface Values {
  readonly ip?: string;
  readonly instance?: string;
  /** Only if it is reached by a label. */
  readonly label?: string;
  /** A field without a value is absent, so one that a later release adds makes no difference. */
  readonly fields: Readonly<Record<string, string>>;
}

/** Another `ip` or `instance_id` is a rebuild, whatever an automation's `fields` say. */
export const WATCHABLE_FIELDS = COMPARED_FIELDS.filter((field) => field !== 'ip' && field !== 'instance_id');

export function digestOf(text: string): string {
  return hash('sha256', text, 'base64url').slice(0, 11);
}

function digestOfAll(texts: (string | undefined)[]): string | undefined {
  const given = distinct(texts);
  return given.length > 0 ? digestOf(given.sort().join('\n')) : undefined;
}

/** A declaration that is only held has been taken back, unless the host has no other. */
export function standing({ members }: Host): readonly Member[] {
  const live = members.filter(({ declaration }) => !declaration.held);
  return live.length > 0 ? live : members;
}

function digestFields(members: readonly Member[]): Values['fields'] {
  const facts = members.map(factsOf);
  const values = WATCHABLE_FIELDS.map((field) => [field, valueOf(facts, field)] as const);
  return Object.fromEntries(
    values.flatMap(([field, value]) => (value === null ? [] : [[field, digestOf(valueKey(value))]])),
  );
}

/** The hosts of an application mostly share their fields, so the last one's digests are kept. */
let last: { member: Member; fields: Values['fields'] } | undefined;

function fieldsOf(members: readonly Member[]): Values['fields'] {
  const [member, other] = members;
  if (!member || other) return digestFields(members);
  if (last?.member.fields !== member.fields || last.member.status !== member.status) {
    last = { member, fields: digestFields(members) };
  }
  return last.fields;
}

export function valuesOf(host: Host, address: Address): Values {
  const members = standing(host);
  const declared = members.map(({ declaration }) => declaration.fields);
  return {
    ip: digestOfAll(declared.map(({ ip }) => ip && canonicalIp(ip))),
    instance: digestOfAll(declared.map(({ instance_id }) => instance_id)),
    label: address.startsWith('labels.') ? digestOfAll(members.map((each) => addressOf(each, address))) : undefined,
    fields: fieldsOf(members),
  };
}

function isAnother(before: string | undefined, after: string | undefined): boolean {
  return before !== undefined && after !== undefined && before !== after;
}

/** Why the host is due; undefined if it is not. Starting to declare an `instance_id` is no rebuild. */
export function changeBetween(before: Values, after: Values, watched: readonly string[]): string | undefined {
  if (isAnother(before.instance, after.instance)) return 'it was rebuilt: it has another instance_id';
  if (before.ip !== after.ip || isAnother(before.label, after.label)) return 'its address changed';
  const changed = watched.filter((field) => before.fields[field] !== after.fields[field]);
  return changed.length > 0 ? `its ${changed.join(', ')} changed` : undefined;
}
