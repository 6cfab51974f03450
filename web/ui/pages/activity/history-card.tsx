import type { JSX } from 'preact';
import { pageUrl } from '../../data/address.js';
import { client } from '../../data/api.js';
import { useAsOf } from '../../data/as-of.js';
import { useData } from '../../data/use-data.js';
import { Card } from '../../parts/card.js';
import { Loaded } from '../../parts/loaded.js';
import { EventTable, NoEvents } from './events.js';

const MOST_EVENTS = 10;

/** The newest events that some filters select. They are spelled alike in the API and on the Activity page. */
export function HistoryCard({ of: filters }: { of: Readonly<Record<string, string | undefined>> }): JSX.Element {
  const query = { ...filters, to: useAsOf(), order: 'desc', limit: MOST_EVENTS + 1 } as const;
  const data = useData((call) => client.events(query, call), query);
  const all = (
    <a class="link" href={pageUrl('/activity', filters)}>
      All activity
    </a>
  );
  const isCut = (data.value?.events.length ?? 0) > MOST_EVENTS;
  return (
    <Card title="History" note={isCut && `the newest ${MOST_EVENTS}`} action={all}>
      <Loaded data={data}>
        {({ events }) => (events.length > 0 ? <EventTable events={events.slice(0, MOST_EVENTS)} /> : <NoEvents />)}
      </Loaded>
    </Card>
  );
}
