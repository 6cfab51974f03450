import type { JSX } from 'preact';
import type { ApplicationSummary } from '../../../core/model/fleet-answers.js';
import type { ListedApplication } from '../../../core/model/pages.js';
import { pageUrl, useAddress, usePaging } from '../data/address.js';
import { get } from '../data/api.js';
import { useAsOf } from '../data/as-of.js';
import { filtersIn, isNarrowed } from '../data/filters.js';
import { useData } from '../data/use-data.js';
import { Card } from '../parts/card.js';
import { NoMatch } from '../parts/empty.js';
import { FleetFilters } from '../parts/fleet-filters.js';
import { applicationUrl, StateLink } from '../parts/links.js';
import { Loaded } from '../parts/loaded.js';
import { Page } from '../parts/page.js';
import { Pager } from '../parts/pager.js';
import { Table, type Column } from '../parts/table.js';
import { SearchBox } from '../parts/text-box.js';
import { counted, formatCount } from '../text/format.js';
import './applications.css';
import { EmptyFleet } from './first-host.js';
import { Held } from './host-status.js';

function Name({ application: { declarations } }: { application: ListedApplication }): JSX.Element {
  const first = declarations[0] as ApplicationSummary;
  // Development's description may be untrue of production.
  const descriptions = new Set(declarations.flatMap(({ fields }) => fields.description || []));
  return (
    <>
      <a class="strong" href={applicationUrl(first)}>
        {first.fields.application}
      </a>
      {descriptions.size === 1 && <div class="muted small one-line">{[...descriptions]}</div>}
    </>
  );
}

function Declaration({ of: declaration }: { of: ApplicationSummary }): JSX.Element {
  const { fields, held, hosts, state } = declaration;
  return (
    <li>
      <span>
        <a class="outward strong" href={applicationUrl(declaration)}>
          {fields.environment ?? 'any environment'}
        </a>{' '}
        <span class="muted">{[fields.zone, fields.deployment].filter(Boolean).join(' · ')}</span> {held && <Held />}
      </span>
      <span>{counted(hosts, 'host')}</span>
      <StateLink id={state} />
    </li>
  );
}

function Declarations({ application: { declarations, total } }: { application: ListedApplication }): JSX.Element {
  return (
    <ul class="declarations">
      {declarations.map((each) => (
        <Declaration key={applicationUrl(each) + String(each.held)} of={each} />
      ))}
      {total > declarations.length && <li class="muted">and {formatCount(total - declarations.length)} more</li>}
    </ul>
  );
}

const COLUMNS: Column<ListedApplication>[] = [
  { title: 'Application', cell: (application) => <Name application={application} /> },
  { title: 'Declared for', cell: (application) => <Declarations application={application} /> },
];

function Service({ id }: { id: string }): JSX.Element {
  const [project, service] = id.split('/');
  return (
    <>
      <a href={pageUrl('/applications', { project })}>{project}</a> <span class="muted">/</span>{' '}
      <a href={pageUrl('/applications', { project, service })}>{service}</a>
    </>
  );
}

export function ApplicationsPage(): JSX.Element {
  const address = useAddress();
  const paging = usePaging();
  const query = { ...filtersIn(address.params), q: address.text('q'), at: useAsOf(), ...paging };
  const data = useData((call) => get('/api/ui/applications', query, call), query);
  const nothing =
    isNarrowed(address.params) || data.busy ? <NoMatch noun="application" /> : <EmptyFleet noun="application" />;
  return (
    <Page title="Applications" lead="By project and service, each with its declarations.">
      <div class="toolbar">
        <SearchBox label="Search applications" />
        <FleetFilters usual={['project', 'service', 'environment']} />
      </div>
      <Card>
        <Loaded data={data}>
          {({ total, applications }) =>
            total === 0 ? (
              nothing
            ) : (
              <>
                <Table
                  columns={COLUMNS}
                  rows={applications}
                  keyOf={({ id }) => id}
                  sections={{ name: ({ id }) => id.split('/', 2).join('/'), heading: ({ id }) => <Service id={id} /> }}
                />
                <Pager total={total} noun="application" {...paging} />
              </>
            )
          }
        </Loaded>
      </Card>
    </Page>
  );
}
