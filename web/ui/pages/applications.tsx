import type { JSX } from 'preact';
import type { ApplicationName } from '../../../core/model/declaration.js';
import type { ApplicationSummary } from '../../../core/model/fleet-answers.js';
import { pageUrl, useAddress, usePaging } from '../data/address.js';
import { client } from '../data/api.js';
import { useAsOf } from '../data/as-of.js';
import { filtersIn, isNarrowed } from '../data/filters.js';
import { useData } from '../data/use-data.js';
import { Card } from '../parts/card.js';
import { NoMatch } from '../parts/empty.js';
import { FleetFilters } from '../parts/fleet-filters.js';
import { StateLink } from '../parts/links.js';
import { Loaded } from '../parts/loaded.js';
import { Page } from '../parts/page.js';
import { Pager } from '../parts/pager.js';
import { Table, type Column } from '../parts/table.js';
import { SearchBox } from '../parts/text-box.js';
import { formatCount } from '../text/format.js';
import { FirstHost } from './first-host.js';
import { Held } from './host-status.js';

export function applicationUrl({ id, state, address }: Pick<ApplicationSummary, 'id' | 'state' | 'address'>): string {
  return pageUrl('/application', { id, state, address });
}

function Name({ application }: { application: ApplicationSummary }): JSX.Element {
  const { application: name, description } = application.fields;
  return (
    <>
      <a class="strong" href={applicationUrl(application)}>
        {name}
      </a>{' '}
      {application.held && <Held />}
      {description && <div class="muted small one-line">{description}</div>}
    </>
  );
}

const COLUMNS: Column<ApplicationSummary>[] = [
  { title: 'Application', cell: (application) => <Name application={application} /> },
  { title: 'Environment', cell: ({ fields }) => fields.environment },
  { title: 'Zone', spare: true, cell: ({ fields }) => fields.zone },
  { title: 'Deployment', spare: true, cell: ({ fields }) => fields.deployment },
  { title: 'Hosts', fit: 'number', cell: ({ hosts }) => formatCount(hosts) },
  { title: 'Exporters', spare: true, fit: 'number', cell: ({ fields }) => Object.keys(fields.metrics ?? {}).length },
  { title: 'State', cell: ({ state }) => <StateLink id={state} /> },
];

function Service({ project, service }: ApplicationName): JSX.Element {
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
  const data = useData((call) => client.applications(query, call), query);
  return (
    <Page title="Applications" lead="Every declaration, by project and service.">
      <div class="toolbar">
        <SearchBox label="Search applications" />
        <FleetFilters usual={['project', 'service', 'environment']} />
      </div>
      <Card>
        <Loaded data={data}>
          {({ total, applications }) => {
            if (total === 0)
              return isNarrowed(address.params) || data.busy ? <NoMatch noun="application" /> : <FirstHost />;
            return (
              <>
                <Table
                  columns={COLUMNS}
                  rows={applications}
                  keyOf={(each) => applicationUrl(each) + String(each.held)}
                  sections={{
                    name: ({ fields }) => `${fields.project}/${fields.service}`,
                    heading: ({ fields }) => <Service {...fields} />,
                  }}
                />
                <Pager total={total} noun="declaration" {...paging} />
              </>
            );
          }}
        </Loaded>
      </Card>
    </Page>
  );
}
