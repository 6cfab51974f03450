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
import { Said, toneOf } from '../automations/status.js';
import './events.css';
import { isRun, type Happening, type HostRun } from './host-history.js';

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

function Changes({ event }: { event: FleetEvent }): JSX.Element | null {
  const changes = changeTexts(event);
  if (changes.length === 0) return null;
  return (
    <ul class="event-changes">
      {changes.map((change) => (
        <Change key={change.field} change={change} />
      ))}
    </ul>
  );
}

function RunSubject({ run: { id, automation, status, repeats } }: { run: HostRun }): JSX.Element {
  return (
    <div class="event-subject">
      <span class={`sign tone-${toneOf(status)}`} aria-hidden="true">
        ▸
      </span>
      <div>
        <a class="strong" href={pageUrl('/run', { id })}>
          {automation} {status}
        </a>
        <div class="muted small">
          run {id}
          {repeats > 0 && `, and ${repeats} like it before`}
        </div>
      </div>
    </div>
  );
}

function RunReason({ run: { reason, error } }: { run: HostRun }): JSX.Element {
  return (
    <div class="why">
      <p>Due because {reason}.</p>
      <Said text={error} />
    </div>
  );
}

const COLUMNS: Column<Happening>[] = [
  { title: 'Event', cell: (line) => (isRun(line) ? <RunSubject run={line} /> : <Subject event={line} />) },
  { title: 'Changes', cell: (line) => (isRun(line) ? <RunReason run={line} /> : <Changes event={line} />) },
  { title: 'State', cell: (line) => !isRun(line) && <Cause event={line} /> },
  { title: 'Who', cell: (line) => !isRun(line) && (line.who ?? <span class="muted">not known</span>) },
  {
    title: 'When',
    fit: 'tight',
    cell: (line) => (isRun(line) ? <time dateTime={line.time}>{formatTime(line.time)}</time> : <When event={line} />),
  },
];

export function EventTable({ events }: { events: readonly Happening[] }): JSX.Element {
  return (
    <div class="events">
      <Table columns={COLUMNS} rows={events} keyOf={(line) => (isRun(line) ? `run ${line.id}` : line.id)} />
    </div>
  );
}

export function NoEvents({ brief }: { brief?: boolean }): JSX.Element {
  const why =
    'What a source held when Kabang first read it is the starting point. Each change after that is listed here.';
  if (brief) return <p class="card-body muted">No change is recorded. {why}</p>;
  return (
    <Empty icon="activity" title="No change is recorded">
      {why}
    </Empty>
  );
}
