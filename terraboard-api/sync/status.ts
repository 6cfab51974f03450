import type { SourceStatus, StateStatus } from '../../core/model/status.js';
import { timeOf } from '../../core/model/typed-time.js';
import { compareText } from '../../core/model/values.js';
import type { StateRecord } from '../store/records.js';
import type { Published } from './published.js';

function stateStatus({ id, path, workspace, status, reason, lock, held, current }: StateRecord): StateStatus[] {
  if (status === 'gone') return [];
  return [
    {
      id,
      path,
      workspace,
      status,
      reason,
      lock: lock?.info ?? null,
      held,
      published_at: current && timeOf(current.publishedAt),
    },
  ];
}

export function sourceStatuses(published: Published): SourceStatus[] {
  const records = [...published.states.values()].map(({ record }) => record).sort((a, b) => compareText(a.id, b.id));
  return [...published.sources.values()].map(
    ({ record: { name, type, ready, intervalMs, lastSuccess, lastError } }) => ({
      name,
      type,
      ready,
      interval_seconds: intervalMs / 1000,
      last_success: lastSuccess === null ? null : timeOf(lastSuccess),
      last_error: lastError,
      states: records.filter(({ source }) => source === name).flatMap(stateStatus),
    }),
  );
}

/** Why the last cycle did not see what a state holds, so that what is published of it may be old. */
export function whyUnseen({ sources }: Published, { source, status, reason, token }: StateRecord): string | null {
  const { lastError = null, partlyListed } = sources.get(source)?.record ?? {};
  if (lastError !== null && !(partlyListed && token !== null)) return lastError;
  return status === 'missing' || status === 'failed' ? reason : null;
}
