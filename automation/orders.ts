// What people ask for. An order goes through the store, so that any replica can take it.
import { afterRequest, type Entry } from './entry.js';
import { withEntry, type Change, type Ledger } from './ledger.js';
import { paused, resumed, type Progress } from './plan.js';
import type { Order } from './records.js';

const RESTORED = 'the store was restored or copied, so it may not know of runs that were made since';

function approved(entry: Entry): Entry {
  return entry.status === 'due' ? { ...entry, approved: true } : entry;
}

export function changeFor(order: Order, { open }: Pick<Ledger, 'open'>, now: number): Change {
  if (order.kind === 'restored') {
    const hasWork = ({ counts }: Progress): boolean => counts.due + counts.running + counts.unreachable > 0;
    return { progress: (progress) => (hasWork(progress) ? paused(progress, RESTORED, now) : progress) };
  }
  const { automation, who } = order;
  const only =
    (change: (progress: Progress) => Progress): Change['progress'] =>
    (progress, name) =>
      name === automation ? change(progress) : progress;
  switch (order.kind) {
    case 'pause':
      return { progress: only((progress) => paused(progress, `${who} paused it`, now)) };
    case 'resume':
      return { hosts: [...open.keys()], row: (row) => withEntry(row, automation, approved), progress: only(resumed) };
    case 'run':
      return {
        hosts: order.hosts,
        row: (row) =>
          withEntry(row, automation, (entry) => (entry.away ? entry : afterRequest(entry, `${who} asked for it`, now))),
        progress: only((progress) => ({ ...progress, stalled: undefined })),
      };
  }
}
