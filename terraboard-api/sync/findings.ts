// What the sync has to report. No message holds a time that moves, since any change makes a new revision.
import { finding, type Finding } from '../../core/model/findings.js';
import { timeOf } from '../../core/model/typed-time.js';
import { someOf } from '../../fleet/phrases.js';
import type { SourceRecord, StateRecord } from '../store/records.js';

export function sourceFindings({ name, place, configured, ready, empty, lastError }: SourceRecord): Finding[] {
  if (lastError !== null) {
    const message = `The source ${name} cannot be listed: ${lastError}. Its declarations stay as they were last read.`;
    const fix = configured
      ? 'Run kabang doctor to see which step fails.'
      : `Give every replica the same sources. If its hosts are to go, run: kabang forget --source ${name}`;
    return [finding('source-unreachable', { message, fix })];
  }
  if (!ready || !empty) return [];
  const message = `The source ${name} has shown no state in ${place ?? 'its place'}, so hosts may be missing.`;
  const fix =
    'Check its path or prefix and its include, and that its volume is mounted. If it may be empty, set allow-empty.';
  return [finding('source-empty', { message, fix })];
}

function unreadable({ id, reason, current }: StateRecord): Finding {
  const effect = current ? 'Its declarations stay as they were last read' : 'Whatever it declares is missing';
  return finding('state-unreadable', {
    state: id,
    message: `${id} cannot be read: ${reason}. ${effect}.`,
    fix: "Repair or restore it. If it is not a state, add it to the source's exclude.",
  });
}

function missing({ id, reason, held }: StateRecord, since: number): Finding {
  return finding('state-missing', {
    state: id,
    message: `${id} has been missing since ${timeOf(since)}: ${reason}. What it declared is held (${held} in all).`,
    fix: 'Bring the state back. If its hosts are to go, run kabang forget with its id.',
  });
}

function staleLock(id: string, { info, since }: NonNullable<StateRecord['lock']>): Finding {
  return finding('lock-stale', {
    state: id,
    message: `${id} has been locked${info.who ? ` by ${info.who}` : ''} since ${info.created ?? timeOf(since)}. Nothing is removed meanwhile.`,
    fix: `If no run is under way, remove the lock ${info.id ? 'with terraform force-unlock, or ' : ''}in the backend itself, and apply again.`,
  });
}

function heldRemoval({ id, held, killed }: StateRecord): Finding {
  const cause = killed ? 'was killed' : 'failed, which a tainted or deposed object or a failed condition still shows';
  return finding('removal-held', {
    state: id,
    message: `An apply of ${id} ${cause}. What it removed stays published (${held} in all).`,
    fix: 'Apply again until it succeeds. If those hosts are to go, run kabang forget with the id of the state.',
  });
}

function unknownMachines(id: string, types: readonly string[]): Finding {
  return finding('unknown-machine-type', {
    state: id,
    message: `${id} has resources that look like machines, but were not adopted: ${someOf(types)}.`,
    fix: 'Describe each type under machines.types in the configuration, or list it in machines.ignore.',
  });
}

export function stateFindings(record: StateRecord): Finding[] {
  const { status, missingSince, held, lock, killed, failures } = record;
  const findings: Finding[] = [];
  if (status === 'failed') findings.push(unreadable(record));
  if (status === 'missing' && missingSince !== null && held > 0) findings.push(missing(record, missingSince));
  if (lock?.stale) findings.push(staleLock(record.id, lock));
  if (status === 'loaded' && held > 0 && (failures.length > 0 || (killed && !lock))) findings.push(heldRemoval(record));
  if (status === 'loaded' && record.passedOver) findings.push(unknownMachines(record.id, record.passedOver));
  return findings;
}
