// Where one host stands with one automation, and every way in which that changes, as pure functions.
// Entries are stored as JSON, so a change to them is a change of the store's format.
import type { AutomationStatus } from '../core/model/automation.js';
import { formatDuration } from '../core/model/duration.js';
import { backOffMs } from '../core/net/retry.js';
import type { HostResult } from './runner.js';
import { changeBetween, type Values } from './values.js';

/** The tries in a row that ended alike, with no result. */
interface Retry {
  readonly after: string;
  readonly count: number;
  readonly first: number;
  /** When the next may begin. */
  readonly at: number;
}

export interface Entry {
  readonly status: AutomationStatus;
  readonly reason: string;
  readonly since: number;
  /** What it declared when it was last seen. */
  readonly values: Values;
  /** The keys of the states that declared it then, and after them those of its applications and groups. */
  readonly states: readonly string[];
  /** The run that it is in, or else its last. */
  readonly run?: number;
  /** What it goes back to if the change that made it due is undone before any run. */
  readonly before?: Entry;
  /** Why it is due once more when its run has ended. */
  readonly again?: string;
  /** Somebody has asked for this run, or has resumed the automation, so it does not count towards `max-due`. */
  readonly approved?: true;
  readonly retry?: Retry;
  /** It has left the automation's filters, or with `removedAt` the fleet. */
  readonly away?: { readonly removedAt?: number };
}

/** A host's entries, by automation. */
export type Row = ReadonlyMap<string, Entry>;

/** A host that an automation selects. */
export interface Sighting {
  readonly values: Values;
  readonly states: readonly string[];
  /** No apply is behind what differs: the same states were read again, by another release or under other settings. */
  readonly reread: boolean;
  /** Why the host is not new although the automation does not know it, if so. */
  readonly existed: string | undefined;
}

const RETRIES = { firstMs: 2000, longestMs: 120_000, jitter: false };
/** A play that takes its own server down must not be repeated for ever. */
const MOST_INTERRUPTIONS = 5;

/** Nothing more is run until the host changes or someone asks. */
export function isFinal({ status, retry }: Entry): boolean {
  return status !== 'due' && status !== 'running' && !retry;
}

/** Whether later automations may go ahead. */
export function isDone({ status }: { readonly status: AutomationStatus }): boolean {
  return status === 'configured' || status === 'assumed';
}

function due(entry: Entry, reason: string, now: number): Entry {
  if (entry.status === 'running') return { ...entry, again: reason };
  const { values, states, run, status, since } = entry;
  return { status: 'due', reason, since: status === 'due' ? since : now, values, states, run };
}

export function afterAbsence(entry: Entry, isRemoved: boolean, now: number): Entry {
  return { ...entry, away: { removedAt: entry.away?.removedAt ?? (isRemoved ? now : undefined) } };
}

/** Without an `instance_id` to tell, a host that returns to its own state was made anew, and any other was moved. */
function wasMadeAnew({ away, values, states }: Entry, sighting: Sighting): boolean {
  if (away?.removedAt === undefined) return false;
  return !(values.instance && sighting.values.instance) && states[0] === sighting.states[0];
}

export function afterSighting(
  entry: Entry | undefined,
  sighting: Sighting,
  watched: readonly string[],
  now: number,
): Entry {
  const { states, reread, existed } = sighting;
  if (!entry) {
    const status = existed ? 'assumed' : 'due';
    return { status, reason: existed ?? 'it is new', since: now, values: sighting.values, states };
  }
  // While a machine is being replaced its id may be unknown. The next one must still be seen as another.
  const values = { ...sighting.values, instance: sighting.values.instance ?? entry.values.instance };
  const { away, ...present } = entry;
  const seen = { ...present, values, states };
  if (reread || (away && existed)) return seen;
  if (wasMadeAnew(entry, sighting)) return due(seen, 'it was removed, and is declared again', now);
  if (!changeBetween(entry.values, values, watched)) return seen;

  const before = isFinal(entry) ? present : entry.before;
  const reason = changeBetween((before ?? entry).values, values, watched);
  if (before && !reason) return { ...before, values, states };
  const isStillNew = entry.status === 'due' && !before;
  return { ...due(seen, isStillNew ? entry.reason : (reason as string), now), before };
}

export function afterRequest(entry: Entry, reason: string, now: number): Entry {
  return { ...due(entry, reason, now), approved: true };
}

export function afterLaunch(entry: Entry, run: number): Entry {
  return { ...entry, status: 'running', run, before: undefined };
}

function nextTry({ retry }: Entry, after: string, now: number): Retry {
  const { count = 0, first = now } = retry?.after === after ? retry : {};
  return { after, count: count + 1, first, at: now + backOffMs(RETRIES, count + 1) };
}

const REASONS = {
  configured: 'the play succeeded on it',
  failed: 'the play failed on it',
  skipped: 'no task of the play ran on it',
};

/** `result` is undefined if nothing was launched. */
export function afterRun(
  entry: Entry,
  result: HostResult['status'] | undefined,
  reachTimeoutMs: number,
  now: number,
): Entry {
  const { values, states, run, away, again, approved } = entry;
  const kept = { values, states, run, away, since: now };
  if (again) return { ...kept, status: 'due', reason: again, approved };
  if (result === undefined) return { ...entry, status: entry.retry?.after === 'unreachable' ? 'unreachable' : 'due' };
  const retry = nextTry(entry, result, now);
  switch (result) {
    case 'unreachable':
      return now - retry.first < reachTimeoutMs
        ? { ...entry, status: 'unreachable', since: retry.first, retry }
        : { ...kept, status: 'unreachable', reason: `it could not be reached for ${formatDuration(reachTimeoutMs)}` };
    case 'interrupted':
      return retry.count < MOST_INTERRUPTIONS
        ? { ...entry, status: 'due', retry }
        : { ...kept, status: 'failed', reason: `${retry.count} runs in a row were interrupted` };
    default:
      return { ...kept, status: result, reason: REASONS[result] };
  }
}
