import type { JSX } from 'preact';
import { EVENT_TYPES, type EventType, type FleetEvent } from '../../../../core/model/journal.js';
import { useAddress } from '../../data/address.js';
import { client } from '../../data/api.js';
import { useAsOf } from '../../data/as-of.js';
import { filtersIn } from '../../data/filters.js';
import { useData } from '../../data/use-data.js';
import { Card } from '../../parts/card.js';
import { Empty } from '../../parts/empty.js';
import { FleetFilters } from '../../parts/fleet-filters.js';
import { Loaded } from '../../parts/loaded.js';
import { among, Menu } from '../../parts/menu.js';
import { Page } from '../../parts/page.js';
import { CursorPager } from '../../parts/pager.js';
import { SearchBox } from '../../parts/text-box.js';
import { EventTable, NoEvents } from './events.js';

const PAGE_SIZE = 50;

/** `fetched` has one more, if more follow. */
function Events({ fetched }: { fetched: readonly FleetEvent[] }): JSX.Element {
  const events = fetched.slice(0, PAGE_SIZE);
  const next = fetched.length > PAGE_SIZE ? events.at(-1)?.id : undefined;
  return (
    <>
      <EventTable events={events} />
      <CursorPager count={events.length} noun="event" next={next} />
    </>
  );
}

function NoEventMatches(): JSX.Element {
  return (
    <Empty icon="search" title="No event matches">
      Give a host's whole name or IP address, or try fewer filters.
    </Empty>
  );
}

export function ActivityPage(): JSX.Element {
  const address = useAddress();
  const type = address.all('type') as EventType[] | undefined;
  const filters = { ...filtersIn(address.params), host: address.text('host')?.trim() || undefined, type };
  const query = {
    ...filters,
    to: useAsOf(),
    since: address.text('before'),
    order: 'desc',
    limit: PAGE_SIZE + 1,
  } as const;
  const data = useData((call) => client.events(query, call), query);
  const nothing = Object.values(filters).some(Boolean) ? <NoEventMatches /> : <NoEvents />;
  return (
    <Page title="Activity" lead="Each change of a host or an application: what, when, and by whom.">
      <div class="toolbar">
        <SearchBox name="host" label="Whole hostname or IP address" />
        <Menu
          title="Event"
          chosen={type ?? []}
          load={among(EVENT_TYPES)}
          onChange={(chosen) => address.set({ type: chosen })}
        />
        <FleetFilters usual={['project', 'application', 'environment']} />
      </div>
      <Card>
        <Loaded data={data}>
          {({ events }) => (events.length > 0 || query.since ? <Events fetched={events} /> : nothing)}
        </Loaded>
      </Card>
    </Page>
  );
}
