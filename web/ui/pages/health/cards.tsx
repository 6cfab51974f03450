// Declared against actual: for the fleet or a part of it, and for one host.
import type { ComponentChildren, JSX } from 'preact';
import type { Query } from '../../../../core/client/request.js';
import type { Coverage, HostScraping, PageCoverage } from '../../../../core/model/coverage.js';
import { pageUrl } from '../../data/address.js';
import { useAsOf } from '../../data/as-of.js';
import { Dot, type Tone } from '../../parts/badge.js';
import { Card } from '../../parts/card.js';
import { Loaded } from '../../parts/loaded.js';
import { Notice } from '../../parts/notice.js';
import { Table, type Column } from '../../parts/table.js';
import { Age } from '../../parts/time.js';
import { formatCount } from '../../text/format.js';
import './health.css';
import { Scraped, toneOf, useHealth, type Health } from './health.js';

const CAUSES: Partial<Record<HostScraping['status'], string>> = {
  absent: 'Prometheus has not discovered it.',
  dropped: 'A relabel rule drops it.',
};

function Why({ target: { status, host_status: excuse, last_error: error } }: { target: HostScraping }): JSX.Element {
  const isExcused = status !== 'up' && excuse !== 'active';
  return (
    <>
      {isExcused && `Its host is in ${excuse}. `}
      {CAUSES[status]}
      {error && <span class="mono">{error}</span>}
    </>
  );
}

/** With its environment, since one name may be a machine in each. */
function Target({ target, hostname, environment }: HostScraping): JSX.Element {
  return (
    <a href={pageUrl('/host', { name: hostname })}>
      <code>{target}</code> <span class="muted">{environment}</span>
    </a>
  );
}

const COLUMNS: Column<HostScraping>[] = [
  { title: 'Target', cell: (target) => <Target {...target} /> },
  { title: 'Health', fit: 'tight', cell: (target) => <Dot tone={toneOf(target)}>{target.status}</Dot> },
  { title: 'Scraped', fit: 'tight', cell: (target) => target.last_scrape && <Scraped targets={[target]} /> },
  { title: 'Job', spare: true, cell: ({ job }) => job },
  { title: 'Why', cell: (target) => (target.status === 'up' ? null : <Why target={target} />) },
];

function Targets({ targets }: { targets: readonly HostScraping[] }): JSX.Element {
  return <Table columns={COLUMNS} rows={targets} keyOf={(target) => targets.indexOf(target)} />;
}

function HowToTurnOn(): JSX.Element {
  return (
    <p class="card-body muted">
      Not known. To see whether each target is really scraped, add this to the server's configuration:{' '}
      <code class="health-setting">{'prometheus: [{ url: http://127.0.0.1:9090 }]'}</code>
    </p>
  );
}

function HealthCard({
  health,
  children,
}: {
  health: Health;
  children: (value: PageCoverage) => ComponentChildren;
}): JSX.Element | null {
  if (useAsOf()) return null;
  const [oldest] = health.value?.servers.flatMap(({ time }) => time ?? []).sort() ?? [];
  return (
    <Card
      title="Health in Prometheus"
      note={
        oldest && (
          <>
            asked <Age of={oldest} />
          </>
        )
      }
    >
      <Loaded data={health as Health & { value?: PageCoverage }}>
        {(value) =>
          value.servers.length === 0 ? (
            <HowToTurnOn />
          ) : (
            <div>
              {value.servers.map(
                ({ url, error }, at) =>
                  error && (
                    <Notice key={at} tone="warn" title={`The targets of ${url || 'a Prometheus'} are unknown.`}>
                      {error}.
                    </Notice>
                  ),
              )}
              {children(value)}
            </div>
          )
        }
      </Loaded>
    </Card>
  );
}

const COUNTS = { up: 'good', down: 'bad', absent: 'warn', unknown: 'plain' } satisfies Record<string, Tone>;

function Counts({ counts, listed }: { counts: Coverage['counts']; listed: number }): JSX.Element {
  const { declared, down, absent, excused } = counts;
  return (
    <p class="card-body health-counts">
      <strong>{formatCount(declared)} declared</strong>
      {(Object.keys(COUNTS) as (keyof typeof COUNTS)[]).map(
        (status) =>
          (status !== 'unknown' || counts.unknown > 0) && (
            <Dot key={status} tone={counts[status] > 0 ? COUNTS[status] : 'plain'}>
              {formatCount(counts[status])} {status}
            </Dot>
          ),
      )}
      {excused > 0 && <span class="muted">{formatCount(excused)} excused by maintenance or provisioning</span>}
      {down + absent > listed && (
        <span class="muted">
          The worst {listed} are below. <code>kabang check --prometheus-url</code> has all.
        </span>
      )}
    </p>
  );
}

/** The counts, and the targets that are down or absent. Of one declaration, or else of the whole fleet. */
export function CoverageCard({ of = {} }: { of?: Query }): JSX.Element | null {
  return (
    <HealthCard health={useHealth('/api/ui/coverage', of)}>
      {({ counts, targets = [] }) => {
        const known = targets.filter(({ status }) => status !== 'unknown');
        return (
          <>
            {counts && <Counts counts={counts} listed={known.length} />}
            <Targets targets={known} />
          </>
        );
      }}
    </HealthCard>
  );
}

/** Every target of a host. Where it has none, the answer at the top of its page says all. */
export function HostHealthCard({ health }: { health: Health }): JSX.Element | null {
  const targets = health.value?.targets ?? [];
  return targets.length > 0 ? <HealthCard health={health}>{() => <Targets targets={targets} />}</HealthCard> : null;
}
