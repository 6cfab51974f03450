// Where hosts stand with automations: on a host's page, on an automation's, and in lists of hosts.
import type { JSX } from 'preact';
import type { HostAutomation } from '../../../../core/model/automation.js';
import type { HostSummary } from '../../../../core/model/fleet-answers.js';
import { pageUrl } from '../../data/address.js';
import { client } from '../../data/api.js';
import { useAsOf } from '../../data/as-of.js';
import { useLive } from '../../data/live.js';
import { useData } from '../../data/use-data.js';
import { Dot } from '../../parts/badge.js';
import { Card } from '../../parts/card.js';
import { Notice } from '../../parts/notice.js';
import { Table, type Column } from '../../parts/table.js';
import { Age } from '../../parts/time.js';
import { AutomationLink, RunLink, Said, Status, verdictOn } from './status.js';

function Why({ standing }: { standing: HostAutomation }): JSX.Element {
  const { automation, hostname, status, reason, waiting, final, error, run } = standing;
  const needsAsking = final && (status === 'failed' || status === 'unreachable');
  return (
    <div class="why">
      <p>
        {/* While it is still being tried, the reason is why it became due. */}
        {status === 'unreachable' && !final ? 'It is due because' : 'Because'} {reason}.{' '}
        {waiting && <span class="strong">Waiting: {waiting}.</span>}
      </p>
      <Said text={error && (final ? error : `Run ${run}: ${error}`)} />
      {needsAsking && (
        <p class="muted">
          To try again:{' '}
          <code>
            kabang run {automation} --host {hostname}
          </code>
        </p>
      )}
    </div>
  );
}

export const STANDING_COLUMNS: Column<HostAutomation>[] = [
  { title: 'Status', fit: 'tight', cell: ({ status }) => <Status of={status} /> },
  { title: 'Since', fit: 'tight', cell: ({ since }) => <Age of={since} /> },
  { title: 'Latest run', fit: 'tight', cell: ({ run }) => run !== null && <RunLink id={run} /> },
  { title: 'Why', cell: (standing) => <Why standing={standing} /> },
];

const OF_ONE_HOST: Column<HostAutomation>[] = [
  { title: 'Automation', cell: ({ automation }) => <AutomationLink name={automation} /> },
  ...STANDING_COLUMNS,
];

function Standings({ standings }: { standings?: readonly HostAutomation[] }): JSX.Element {
  if (useAsOf()) {
    return <p class="card-body muted">Past statuses are not kept. The history below has the runs up to that time.</p>;
  }
  if (!standings) {
    return (
      <Notice tone="warn" title="The statuses are not known.">
        The store does not answer.
      </Notice>
    );
  }
  if (standings.length === 0) {
    return <p class="card-body muted">None has this host: their filters leave it out, or it was declared just now.</p>;
  }
  return <Table columns={OF_ONE_HOST} rows={standings} keyOf={({ automation }) => automation} />;
}

export function StandingsCard(props: { host: string; standings?: readonly HostAutomation[] }): JSX.Element | null {
  if (useLive().pulse.automations.length === 0) return null;
  const all = (
    <a class="link" href={pageUrl('/runs', { host: props.host })}>
      All runs
    </a>
  );
  return (
    <Card title="Automations" action={all}>
      <Standings standings={props.standings} />
    </Card>
  );
}

/** A column for a list of these hosts. There is none for a past time, or with no automation. */
export function useStatusColumn(hosts: readonly HostSummary[] = []): Column<HostSummary>[] {
  const { automations } = useLive().pulse;
  const names = useAsOf() ? [] : automations;
  const host = hosts.map(({ hostname }) => hostname);
  const { value, error, busy } = useData(
    async (call) => {
      if (host.length === 0) return [];
      const pages = await Promise.all(names.map((name) => client.automationHosts(name, { host }, call)));
      return pages.flatMap((page) => page.hosts);
    },
    [names, host],
  );

  function cell({ hostname }: HostSummary): JSX.Element | null {
    if (error !== undefined) return <span class="muted">not known</span>;
    const [text, tone] = verdictOn(value?.filter((each) => each.hostname === hostname) ?? []) ?? [];
    if (text) return <Dot tone={tone}>{text}</Dot>;
    return busy ? null : <span class="muted">none</span>;
  }
  return names.length > 0 ? [{ title: 'Automations', cell }] : [];
}
