// Turns values into group names, so that two values never share one.
import { createHash } from 'node:crypto';
import { compareText } from '../core/model/values.js';
import { isMarker, isTemplate, LONGEST_GROUP_NAME } from '../core/model/variables.js';
import { grouping, type Steps } from './steps.js';
import { NOT_WORD } from './word-characters.js';

export const CONFLICT_GROUP = 'kabang_conflict';
/** Holds the hosts that name `ungrouped` among their groups. */
export const UNGROUPED_GROUP = 'kabang_ungrouped';

/** What plays call the machine that Ansible runs on. */
export const CONTROL_NODE: ReadonlySet<string> = new Set(['localhost', '127.0.0.1', '::1']);

const SHORT_HASH_LENGTH = 8;

/** What a group stands for. */
export interface Subject {
  /** Such as `account`; `app` for a whole application. */
  readonly prefix: string;
  /** The value; a label's key and value; an application's three names. */
  readonly parts: readonly string[];
}

export interface Naming<S> {
  readonly names: Map<S, string>;
  /** The names that several subjects would have had. */
  readonly collisions: Map<string, S[]>;
}

function isTooLong(name: string): boolean {
  return name.length > LONGEST_GROUP_NAME && Array.from(name).length > LONGEST_GROUP_NAME;
}

/** The name that a subject has unless it collides or is too long. */
function plainName({ prefix, parts }: Subject): string {
  return `${prefix}_${parts.join(prefix === 'app' ? '__' : '_')}`.normalize('NFC').replace(NOT_WORD, '_');
}

function identity({ prefix, parts }: Subject): string {
  return JSON.stringify([prefix, ...parts]);
}

/** The hash is of the subject alone, so the name is the same whatever it collides with. */
function suffixedName(subject: Subject, taken: ReadonlySet<string>): string {
  const stem = Array.from(plainName(subject));
  const hash = createHash('sha256').update(identity(subject)).digest('hex');
  for (let length = SHORT_HASH_LENGTH; ; length++) {
    const suffix = `_${hash.slice(0, length).padEnd(length, '0')}`;
    const name = stem.slice(0, LONGEST_GROUP_NAME - suffix.length).join('') + suffix;
    if (!taken.has(name)) return name;
  }
}

/** The name that a subject has alone, and the one that it has in a collision. */
export function possibleNames(subject: Subject): string[] {
  return [plainName(subject), suffixedName(subject, new Set())];
}

/**
 * Names distinct subjects. In a collision every one gets a suffix, even one that needed no change: a play written for
 * the plain name then matches nothing, where it could otherwise pass to a newcomer's hosts.
 */
export function* namingGroups<S extends Subject>(subjects: Iterable<S>): Steps<Naming<S>> {
  const claims = yield* grouping(subjects, plainName);

  const names = new Map<S, string>();
  const collisions = new Map<string, S[]>();
  const suffixed: S[] = [];
  for (const [name, claimants] of claims) {
    if (claimants.length > 1) collisions.set(name, claimants);
    for (const subject of claimants) {
      if (claimants.length > 1 || isTooLong(name)) suffixed.push(subject);
      else names.set(subject, name);
    }
    yield;
  }

  const taken = new Set(suffixed.length > 0 ? claims.keys() : []);
  for (const subject of suffixed.sort((a, b) => compareText(identity(a), identity(b)))) {
    const name = suffixedName(subject, taken);
    taken.add(name);
    names.set(subject, name);
    yield;
  }
  return { names, collisions };
}

/** Gives names to the children that hold some of a group's variables. They are numbered where they would be alike. */
export function variantNamer(isTaken: (name: string) => boolean): (parent: string, environments: string[]) => string {
  const counts = new Map<string, number>();
  const given = new Set<string>();
  return (parent, environments) => {
    const whole = plainName({ prefix: 'kabang_vars', parts: [parent, ...environments] });
    const stem = Array.from(whole)
      .slice(0, LONGEST_GROUP_NAME - SHORT_HASH_LENGTH)
      .join('');
    for (let count = (counts.get(stem) ?? 0) + 1; ; count++) {
      const name = count > 1 ? `${stem}_${count}` : stem;
      if (isTaken(name) || given.has(name)) continue;
      counts.set(stem, count);
      given.add(name);
      return name;
    }
  };
}

/** Why a value cannot be a group's name as it is written, whatever else the inventory holds. */
export function bareNameProblem(name: string): string | undefined {
  if (['all', 'ungrouped', '_meta'].includes(name) || isMarker(name)) return 'Ansible reserves that name';
  if (CONTROL_NODE.has(name)) return 'plays use that name for the control node';
  if (name === CONFLICT_GROUP) return 'that is the group of contested hosts';
  if (name === UNGROUPED_GROUP) return 'Kabang reserves that name';
  // A group's name cannot be marked, and reaches plays through group_names.
  if (isTemplate(name)) return 'Ansible would run it as a template';
  if (name === '' || /[\p{Cc}\p{Cs}]/u.test(name)) return 'it is not printable';
  return isTooLong(name) ? `AWX takes at most ${LONGEST_GROUP_NAME} characters` : undefined;
}
