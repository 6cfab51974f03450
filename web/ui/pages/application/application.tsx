import type { JSX } from 'preact';
import type { Query } from '../../../../core/client/request.js';
import type { ApplicationSummary } from '../../../../core/model/fleet-answers.js';
import type { ApplicationDetail, ApplicationHost } from '../../../../core/model/pages.js';
import { pageUrl, useAddress, usePaging, type Paging } from '../../data/address.js';
import { get } from '../../data/api.js';
import { useAsOf } from '../../data/as-of.js';
import { hasStatus } from '../../data/live.js';
import { useData } from '../../data/use-data.js';
import { Badge, Chips } from '../../parts/badge.js';
import { Card } from '../../parts/card.js';
import { Empty } from '../../parts/empty.js';
import { FindingsCard } from '../../parts/finding-list.js';
import { Icon } from '../../parts/icon.js';
import { applicationUrl } from '../../parts/links.js';
import { Loaded } from '../../parts/loaded.js';
import { Notice } from '../../parts/notice.js';
import { Page } from '../../parts/page.js';
import { Pager } from '../../parts/pager.js';
import { Table, type Column } from '../../parts/table.js';
import { Tabs } from '../../parts/tabs.js';
import { previewNote } from '../../text/format.js';
import { HistoryCard } from '../activity/history-card.js';
import { useStatusColumn } from '../automations/standings.js';
import { CoverageCard } from '../health/cards.js';
import { useHealthColumn } from '../health/health.js';
import { Held, HOST_COLUMNS, valuesOf } from '../host-status.js';
import { CallsCard } from './calls/calls.js';
import { Fields } from './fields.js';
import { PathDiagram } from './path-diagram.js';

function Targets({ host: { targets, lost } }: { host: ApplicationHost }): JSX.Element {
  return (
    <>
      {targets.length > 0 && <Chips items={targets.map(({ target }) => target)} />}
      {lost.map(({ target, to }) => (
        <div key={target} class="small">
          <Badge tone="bad">not scraped</Badge> <code>{target}</code> <span class="muted">goes to {to}</span>
        </div>
      ))}
    </>
  );
}

const COLUMNS: Column<ApplicationHost>[] = [
  { title: 'Zone', cell: (host) => valuesOf(host, 'zone') || null },
  { title: 'Targets', cell: (host) => <Targets host={host} /> },
];

/** By environment where that tells them apart. */
function declarationName({ fields, state }: ApplicationSummary, all: readonly ApplicationSummary[]): string {
  const isUnique = all.filter((other) => other.fields.environment === fields.environment).length === 1;
  return isUnique && fields.environment ? fields.environment : [fields.environment, state].filter(Boolean).join(' · ');
}

function Declarations({ id, detail }: { id: string; detail: ApplicationDetail }): JSX.Element | null {
  const { declarations, declarations_total: total, chosen, unjoined, undecided } = detail;
  const tabs = declarations.map((each) => ({
    text: declarationName(each, declarations),
    href: applicationUrl(each),
    current: chosen !== null && applicationUrl(chosen) === applicationUrl(each),
    count: each.hosts,
  }));
  const href = pageUrl('/application', { id, unjoined: 'true' });
  if (unjoined > 0) tabs.push({ text: 'Hosts that join none', href, current: !chosen && !undecided, count: unjoined });
  if (tabs.length < 2 && !undecided) return null;
  return (
    <>
      <Tabs label="Declarations" tabs={tabs} />
      {total > declarations.length && (
        <p class="muted small">
          These are {previewNote(declarations.length, total)} declarations. Filter the list of applications to find
          another.
        </p>
      )}
    </>
  );
}

function Misled({ detail: { note, chosen } }: { detail: ApplicationDetail }): JSX.Element | null {
  if (note === null) return null;
  return (
    <Notice tone="warn" title={chosen ? 'This is not what the link names.' : 'Choose a declaration.'}>
      {note} {chosen && `This is ${chosen.address} in ${chosen.state}.`}
    </Notice>
  );
}

interface ChosenProps {
  detail: ApplicationDetail;
  paging: Paging;
}

function placeOf({ chosen }: ApplicationDetail): Query {
  return { id: chosen?.id, state: chosen?.state, address: chosen?.address };
}

function Hosts({ detail, paging }: ChosenProps): JSX.Element {
  const { hosts, total } = detail;
  const columns = [...HOST_COLUMNS, ...useStatusColumn(hosts), ...useHealthColumn(hosts, placeOf(detail)), ...COLUMNS];
  if (total === 0) {
    return (
      <Empty icon="host" title="No host joins this declaration">
        A host joins it by naming the same project, service and application.
      </Empty>
    );
  }
  return (
    <>
      <Table columns={columns} rows={hosts} keyOf={({ hostname }) => hostname} />
      <Pager total={total} noun="host" {...paging} />
    </>
  );
}

function Chosen({ name, detail, paging }: ChosenProps & { name: string }): JSX.Element {
  return (
    <>
      <PathDiagram name={name} detail={detail} />
      <FindingsCard findings={detail.findings} total={detail.findings_total} />
      {detail.chosen && detail.jobs.length > 0 && <CoverageCard of={placeOf(detail)} />}
      {detail.chosen && <CallsCard of={detail.chosen.fields} />}
      {detail.chosen && <Fields declaration={detail.chosen} />}
      <Card title="Hosts">
        <Hosts detail={detail} paging={paging} />
      </Card>
    </>
  );
}

export function ApplicationPage(): JSX.Element {
  const address = useAddress();
  const paging = usePaging(20);
  const id = address.text('id') ?? '';
  const choice = Object.fromEntries(
    ['state', 'address', 'host', 'environment', 'unjoined'].map((name) => [name, address.text(name)]),
  );
  const query = { id, ...choice, at: useAsOf(), ...paging };
  const data = useData((call) => get('/api/ui/application', query, call), query);
  const [project = '', service = '', application = 'Application'] = id.split('/');
  const chosen = data.value?.chosen;
  const filters = {
    project,
    service,
    application,
    environment: chosen ? chosen.fields.environment : choice.environment,
  };

  return (
    <Page
      title={application}
      trail={[
        ['Applications', pageUrl('/applications')],
        [project, pageUrl('/applications', { project })],
        [service, pageUrl('/applications', { project, service })],
      ]}
      badges={
        <>
          {chosen?.fields.environment && <Badge tone="accent">{chosen.fields.environment}</Badge>}
          {chosen?.held && <Held />}
        </>
      }
      lead={chosen?.fields.description}
      actions={
        chosen && (
          <a class="control" href={pageUrl('/connect', filters)}>
            <Icon name="connect" size={14} /> Connect
          </a>
        )
      }
    >
      <Loaded data={data}>
        {(detail) => (
          <>
            <Misled detail={detail} />
            <Declarations id={id} detail={detail} />
            {!detail.undecided && <Chosen name={application} detail={detail} paging={paging} />}
          </>
        )}
      </Loaded>
      {(data.value || hasStatus(data.error, 404)) && <HistoryCard of={filters} />}
    </Page>
  );
}
