import type { Lock } from '../../core/model/status.js';
import type { Answer } from '../../core/model/terraboard.js';
import { compareText } from '../../core/model/values.js';
import type { Published } from '../sync/published.js';
import { goTime } from './go-text.js';
import { pathsIn, type Backends } from './paths.js';

/** Terraform writes nanoseconds, which a date would lose. */
function inUtc(time = ''): string | null {
  const [fraction = ''] = /\.\d*[1-9]/.exec(time) ?? [];
  const seconds = Date.parse(time.replace(/\.\d+/, ''));
  return Number.isNaN(seconds) ? null : goTime(seconds).replace('Z', `${fraction}Z`);
}

function lockOf(lock: Lock, path: string, unknown: string): Answer<'locks'>[string] {
  return {
    ID: lock.id ?? unknown,
    Operation: lock.operation ?? unknown,
    Info: lock.info ?? unknown,
    Who: lock.who ?? unknown,
    Version: lock.version ?? unknown,
    Created: inUtc(lock.created),
    Path: lock.path ?? path,
  };
}

/** As of each source's last cycle: a backend that is away costs nothing, and hides no other's locks. */
export function listLocks(published: Published, backends: Backends): Answer<'locks'> {
  const pathOf = pathsIn(backends);
  const locks = [...published.states.values()].flatMap(({ record }) => {
    if (!record.lock || record.status === 'gone') return [];
    const unknown = backends.get(record.source)?.unknownLockField ?? '';
    return { id: record.id, path: pathOf(record), info: record.lock.info, unknown };
  });
  locks.sort((a, b) => compareText(a.id, b.id));
  return Object.fromEntries(locks.map(({ path, info, unknown }) => [path, lockOf(info, path, unknown)]));
}
