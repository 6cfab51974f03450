import type { JSX } from 'preact';
import type { FleetSummary } from '../../../../core/model/pages.js';
import { pageUrl } from '../../data/address.js';
import { get } from '../../data/api.js';
import { useAsOf } from '../../data/as-of.js';
import { useLive } from '../../data/live.js';
import { useData } from '../../data/use-data.js';
import { Card } from '../../parts/card.js';
import { SeverityIcon } from '../../parts/finding-list.js';
import { Icon, type IconName } from '../../parts/icon.js';
import { Loaded } from '../../parts/loaded.js';
import { Notice } from '../../parts/notice.js';
import { Page } from '../../parts/page.js';
import { counted, formatCount } from '../../text/format.js';
import { HistoryCard } from '../activity/history-card.js';
import { countsOf, NoFindings } from '../findings.js';
import { WhyEmpty } from '../first-host.js';
import { CoverageCard } from '../health/cards.js';
import { Charts } from './charts.js';
import './overview.css';
import { RecentChangesCard } from './recent-changes.js';
import { SourcesCard, sumOf } from './sources.js';

interface Count {
  title: string;
  icon: IconName;
  count: number;
  note: string;
  href: string;
  /** The consumer is refused, and does not get what is counted. */
  refused?: boolean;
}

function Counts({ summary, withStates }: { summary: FleetSummary; withStates: boolean }): JSX.Element {
  const { sources } = useLive().pulse;
  const findings = countsOf(summary);
  const { applications, projects, hosts, hosts_left_out: leftOut, targets, refusals } = summary;
  const listed = leftOut > 0 ? `${formatCount(hosts - leftOut)} in the inventory` : 'in the inventory';
  const counts: (Count | false)[] = [
    {
      title: 'Applications',
      icon: 'application',
      count: applications,
      note: `in ${counted(projects, 'project')}`,
      href: pageUrl('/applications'),
    },
    {
      title: 'Hosts',
      icon: 'host',
      count: hosts,
      note: refusals.inventory ? 'the inventory is refused' : listed,
      href: pageUrl('/hosts'),
      refused: !!refusals.inventory,
    },
    {
      title: 'Targets',
      icon: 'target',
      count: targets,
      note: refusals.targets ? 'Prometheus is refused' : 'for Prometheus',
      href: pageUrl('/connect'),
      refused: !!refusals.targets,
    },
    withStates && {
      title: 'States',
      icon: 'state',
      count: sumOf(sources, 'states'),
      note: `in ${counted(sources.length, 'source')}`,
      href: pageUrl('/states'),
    },
    {
      title: 'Findings',
      icon: 'warning',
      count: findings.error + findings.warning,
      note: `${counted(findings.error, 'error')}, ${counted(findings.warning, 'warning')}`,
      href: pageUrl('/findings'),
    },
  ];
  return (
    <div class="counts">
      {counts
        .filter((each) => each !== false)
        .map(({ title, icon, count, note, href, refused }) => (
          <a key={title} class="card" href={href}>
            <span>
              <Icon name={icon} size={14} />
              {title}
            </span>
            <strong>{formatCount(count)}</strong>
            <small class={refused ? 'refused' : undefined}>{note}</small>
          </a>
        ))}
    </div>
  );
}

function FindingsByKind({ findings, incomplete }: FleetSummary): JSX.Element {
  const all = findings.length > 0 && (
    <a class="link" href={pageUrl('/findings')}>
      All findings
    </a>
  );
  return (
    <Card title="Findings" action={all}>
      {findings.length === 0 && <NoFindings incomplete={incomplete} />}
      <ul class="lines">
        {findings.map(({ code, severity, count }) => (
          <li key={code}>
            <SeverityIcon severity={severity} />
            <a class="grow" href={pageUrl('/findings', { code })}>
              {code}
            </a>
            <span class="muted">{formatCount(count)}</span>
          </li>
        ))}
      </ul>
    </Card>
  );
}

export function OverviewPage(): JSX.Element {
  const { viewer, sources } = useLive().pulse;
  const at = useAsOf();
  // What is told of sources and states is the present.
  const withStates = viewer.reads_states && !at;
  const data = useData((call) => get('/api/ui/summary', { at }, call));
  return (
    <Page title="Overview">
      <Loaded data={data}>
        {(summary) => (
          <>
            {summary.hosts + summary.applications > 0 ? (
              <Counts summary={summary} withStates={withStates} />
            ) : (
              <Card>
                <WhyEmpty noun="host" summary={summary} />
              </Card>
            )}
            {summary.hosts > 0 && summary.refusals.inventory && (
              <Notice tone="bad" title="Ansible and AWX get no inventory.">
                {summary.refusals.inventory.details}
              </Notice>
            )}
            {summary.targets > 0 && <CoverageCard />}
            <div class="columns">
              <div class="overview-health">
                <FindingsByKind {...summary} />
                {withStates && <SourcesCard />}
              </div>
              {withStates && <RecentChangesCard />}
            </div>
            {at && <HistoryCard of={{}} />}
            {withStates && sumOf(sources, 'states') > 0 && <Charts />}
          </>
        )}
      </Loaded>
    </Page>
  );
}
