// The fleet's events as a table, wherever they are listed.
import type { JSX } from 'preact';
import { changeTexts, verbOf, type ChangeText } from '../../../../core/model/event-text.js';
import type { FleetEvent } from '../../../../core/model/journal.js';
import { pageUrl } from '../../data/address.js';
import { useLive } from '../../data/live.js';
import { MARKS } from '../../parts/changes.js';
import { Empty } from '../../parts/empty.js';
import { Icon } from '../../parts/icon.js';
import { Table, type Column } from '../../parts/table.js';
import { formatTime } from '../../text/format.js';
import './events.css';

function subjectUrl({ host, application, environment }: FleetEvent, at?: string): string {
  return host === undefined
    ? pageUrl('/application', { id: application, environment: environment ?? undefined, at })
    : pageUrl('/host', { name: host, at });
}

function Subject({ event }: { event: FleetEvent }): JSX.Element {
  const { sign, tone, word } = MARKS[verbOf(event)];
  return (
    <div class="event-subject">
      <span class={`sign tone-${tone}`} aria-hidden="true">
        {sign}
      </span>
      <div>
        <a class="strong" href={subjectUrl(event)}>
          {event.host ?? event.application}
        </a>
        <div class="muted small">
          {event.host === undefined ? 'application' : 'host'} {word}
          {event.environment && ` · ${event.environment}`}
        </div>
      </div>
    </div>
  );
}

function Change({ change: { field, before, after } }: { change: ChangeText }): JSX.Element {
  return (
    <li>
      <code class="muted">{field}</code>
      {before !== undefined && <del class="mono">{before}</del>}
      {before !== undefined && after !== undefined && <Icon name="arrow" size={12} />}
      {after !== undefined && <ins class="mono">{after}</ins>}
    </li>
  );
}

function Cause({ event: { state: id, serial } }: { event: FleetEvent }): JSX.Element {
  const { reads_states: links } = useLive().pulse.viewer;
  return (
    <>
      {links ? <a href={pageUrl('/state', { id, tab: 'timeline' })}>{id}</a> : id}
      {serial !== null && <div class="muted small">serial {serial}</div>}
    </>
  );
}

/** The links turn the pages back to either side of the event, where its subject was there to see. */
function When({ event }: { event: FleetEvent }): JSX.Element {
  const justBefore = new Date(Date.parse(event.time) - 1).toISOString();
  return (
    <>
      <time dateTime={event.time}>{formatTime(event.time)}</time>
      <div class="event-sides small">
        {verbOf(event) !== 'added' && <a href={subjectUrl(event, justBefore)}>Before</a>}
        {verbOf(event) !== 'removed' && <a href={subjectUrl(event, event.time)}>After</a>}
      </div>
    </>
  );
}

const COLUMNS: Column<FleetEvent>[] = [
  { title: 'Event', cell: (event) => <Subject event={event} /> },
  {
    title: 'Changes',
    cell: (event) =>
      changeTexts(event).length > 0 && (
        <ul class="event-changes">
          {changeTexts(event).map((change) => (
            <Change key={change.field} change={change} />
          ))}
        </ul>
      ),
  },
  { title: 'State', cell: (event) => <Cause event={event} /> },
  { title: 'Who', cell: ({ who }) => who ?? <span class="muted">not known</span> },
  { title: 'When', fit: 'tight', cell: (event) => <When event={event} /> },
];

export function EventTable({ events }: { events: readonly FleetEvent[] }): JSX.Element {
  return (
    <div class="events">
      <Table columns={COLUMNS} rows={events} keyOf={({ id }) => id} />
    </div>
  );
}

export function NoEvents(): JSX.Element {
  return (
    <Empty icon="activity" title="No change is recorded">
      What a source held when Kabang first read it is the starting point. Each change after that is listed here.
    </Empty>
  );
}
