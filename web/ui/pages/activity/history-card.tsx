import type { JSX } from 'preact';
import type { RequestOptions } from '../../../../core/client/client.js';
import { pageUrl } from '../../data/address.js';
import { client } from '../../data/api.js';
import { useAsOf } from '../../data/as-of.js';
import { useLive } from '../../data/live.js';
import { useData } from '../../data/use-data.js';
import { Card } from '../../parts/card.js';
import { Loaded } from '../../parts/loaded.js';
import { EventTable, NoEvents } from './events.js';
import { interleave, runsOn, type Happening } from './host-history.js';

const MOST_LINES = 10;

type Filters = Readonly<Record<string, string | undefined>>;

async function historyOf(
  filters: Filters,
  host: string | undefined,
  to: string | undefined,
  call: RequestOptions,
): Promise<{ lines: Happening[]; cut: boolean }> {
  const [{ events }, { runs, cut }] = await Promise.all([
    client.events({ ...filters, to, order: 'desc', limit: MOST_LINES + 1 }, call),
    host ? runsOn(host, to, (before) => client.runs({ host, before }, call)) : { runs: [], cut: false },
  ]);
  const lines = interleave(events, runs, cut);
  return { lines: lines.slice(0, MOST_LINES), cut: cut || lines.length > MOST_LINES };
}

/** The newest events that some filters select, and a host's runs. Filters are spelled as on the Activity page. */
export function HistoryCard({ of: filters }: { of: Filters }): JSX.Element {
  const at = useAsOf();
  const withRunsOn = useLive().pulse.automations.length > 0 ? filters.host : undefined;
  const data = useData((call) => historyOf(filters, withRunsOn, at, call), [filters, withRunsOn, at]);
  const all = (
    <a class="link" href={pageUrl('/activity', filters)}>
      All activity
    </a>
  );
  return (
    <Card title="History" note={data.value?.cut && `the newest ${data.value.lines.length}`} action={all}>
      <Loaded data={data}>
        {({ lines }) => (lines.length > 0 ? <EventTable events={lines} /> : <NoEvents brief />)}
      </Loaded>
    </Card>
  );
}
