// What the sync has to report. No message holds a time that moves, since any change makes a new revision.
import { finding, type Finding } from '../../core/model/findings.js';
import type { SourceRecord, StateRecord } from '../store/records.js';

export function timeOf(milliseconds: number): string {
  return new Date(milliseconds).toISOString();
}

export function sourceFindings({ name, lastError }: SourceRecord): Finding[] {
  if (lastError === null) return [];
  const message = `The source ${name} cannot be listed: ${lastError}. Its declarations stay as they were last read.`;
  return [finding('source-unreachable', { message, fix: 'Run kabang doctor to see which step fails.' })];
}

function unreadable({ id, reason, current }: StateRecord): Finding {
  const effect = current ? 'Its declarations stay as they were last read' : 'Whatever it declares is missing';
  return finding('state-unreadable', {
    state: id,
    message: `${id} cannot be read: ${reason}. ${effect}.`,
    fix: "Repair or restore it. If it is not a state, add it to the source's exclude.",
  });
}

function missing({ id, reason }: StateRecord, since: number): Finding {
  return finding('state-missing', {
    state: id,
    message: `${id} has been missing since ${timeOf(since)}: ${reason}. Its declarations stay for the settle timeout.`,
    fix: "Restore it if it was lost. To drop its hosts at once, add it to the source's exclude.",
  });
}

function staleLock(id: string, { info, since }: NonNullable<StateRecord['lock']>): Finding {
  return finding('lock-stale', {
    state: id,
    message: `${id} has been locked${info.who ? ` by ${info.who}` : ''} since ${info.created ?? timeOf(since)}. Nothing is removed until the lock goes.`,
    fix: 'If no run is under way, apply again, or remove the lock with terraform force-unlock.',
  });
}

function heldRemoval({ id, held }: StateRecord): Finding {
  return finding('removal-held', {
    state: id,
    message: `The last apply of ${id} failed and left tainted objects, so what it removed stays published (${held} in all).`,
    fix: 'Fix the failure and apply again.',
  });
}

export function stateFindings(record: StateRecord): Finding[] {
  const findings: Finding[] = [];
  if (record.status === 'failed') findings.push(unreadable(record));
  if (record.missingSince !== null) findings.push(missing(record, record.missingSince));
  if (record.lock?.stale) findings.push(staleLock(record.id, record.lock));
  if (record.failedApply && record.held > 0) findings.push(heldRemoval(record));
  return findings;
}
