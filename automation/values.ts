// What a host declares, as far as it decides whether an automation must run on it again.
import { hash } from 'node:crypto';
import { canonicalIp } from '../core/model/formats.js';
import { shallowEqual } from '../core/model/values.js';
import { exactKey } from '../fleet/agreement.js';
import type { Catalog, Member } from '../fleet/catalog.js';
import { COMPARED_FIELDS, factsOf, valueOf } from '../fleet/changes.js';
import { distinct } from '../fleet/collections.js';
import { addressOf, type Address, type Filter } from '../fleet/filter.js';
import { groupsAround } from '../fleet/groups.js';
import { ansibleHostOf } from '../fleet/host-vars.js';
import type { Host } from '../fleet/hosts.js';

/** Digests, so that nothing of a state is kept where new redaction rules would not reach it. */
export interface Values {
  readonly ip?: string;
  readonly instance?: string;
  /** Its own `ansible_host`, or else the label that it is reached by. */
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

function digestFields(members: readonly Member[], catalog: Catalog, filter: Filter): Values['fields'] {
  const facts = members.map((member) => factsOf(member, catalog, filter));
  const values = WATCHABLE_FIELDS.map((field) => [field, valueOf(facts, field)] as const);
  return Object.fromEntries(
    values.flatMap(([field, value]) => (value === null ? [] : [[field, digestOf(exactKey(value))]])),
  );
}

/** The hosts of an application mostly share their fields, so the last one's digests are kept. */
let last: { inputs: unknown[]; fields: Values['fields'] } | undefined;

function fieldsOf(members: readonly Member[], catalog: Catalog, filter: Filter): Values['fields'] {
  const [member, other] = members;
  if (!member || other) return digestFields(members, catalog, filter);
  const { vars, groups } = member.declaration.fields;
  const inputs = [member.fields, member.status, vars, groups, ...groupsAround(catalog, member, filter)];
  if (!last || !shallowEqual(last.inputs, inputs)) last = { inputs, fields: digestFields(members, catalog, filter) };
  return last.fields;
}

/** The catalog and the filter are those that the host was found with. */
export function valuesOf(host: Host, address: Address, catalog: Catalog, filter: Filter): Values {
  const members = standing(host);
  const declared = members.map(({ declaration }) => declaration.fields);
  return {
    ip: digestOfAll(declared.map(({ ip }) => ip && canonicalIp(ip))),
    instance: digestOfAll(declared.map(({ instance_id }) => instance_id)),
    label: digestOfAll(
      members.map(
        (each) => ansibleHostOf(each) ?? (address.startsWith('labels.') ? addressOf(each, address) : undefined),
      ),
    ),
    fields: fieldsOf(members, catalog, filter),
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
