import { expect, test } from 'vitest';
import { interleave, isRun, runsOn } from '../../../web/ui/pages/activity/host-history.js';

const time = (minute: number) => new Date(minute * 60_000).toISOString();
const event = (minute: number): any => ({ id: `event ${minute}`, time: time(minute) });

/** Run N begins in minute N, and takes half of it. */
function run(id: number, status: string, result = status): any {
  const hosts = [{ hostname: 'Web01', status: result, reason: 'it is new', error: 'said' }];
  return { id, automation: 'base', status, started_at: time(id), ended_at: time(id + 0.5), error: null, hosts };
}

async function history(all: any[], events: any[], at?: string) {
  const { runs, cut } = await runsOn('web01', at, async (before = Infinity) => {
    const older = all.filter(({ id }) => id < before).sort((a, b) => b.id - a.id);
    return { runs: older.slice(0, 50), next: older.length > 50 ? older[49].id : null };
  });
  return interleave(events, runs, cut).map((line) =>
    isRun(line) ? `${line.id} ${line.status}${line.repeats ? ` +${line.repeats}` : ''}` : line.id,
  );
}

test('runs come in time order among changes, and tries that went alike are one line', async () => {
  const tries = [2, 3, 5, 6, 7].map((id) => run(id, 'unreachable'));
  const runs = [...tries, run(8, 'failed', 'configured'), run(9, 'refused', 'due')];
  expect(await history(runs, [event(4), event(1)])).toEqual([
    '9 refused',
    '8 configured',
    '7 unreachable +2',
    'event 4',
    '3 unreachable +1',
    'event 1',
  ]);
});

test('a past time has no later run and no later result, however many pages back it is', async () => {
  const runs = Array.from({ length: 120 }, (_, at) => run(at + 1, 'failed'));
  expect(await history(runs, [], time(2.25))).toEqual(['2 running', '1 failed']);
});

test('where the runs are cut, so are the changes', async () => {
  const runs = Array.from({ length: 60 }, (_, at) => run(at + 1, 'unreachable'));
  expect(await history(runs, [event(70), event(0)])).toEqual(['event 70', '60 unreachable +49']);
});
