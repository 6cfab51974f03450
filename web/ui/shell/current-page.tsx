import type { FunctionComponent, JSX } from 'preact';
import { useErrorBoundary } from 'preact/hooks';
import type { PagePath } from '../../../core/model/pages.js';
import { pageUrl, useAddress } from '../data/address.js';
import { useAsOf } from '../data/as-of.js';
import { useLive } from '../data/live.js';
import { ActivityPage } from '../pages/activity/activity.js';
import { ApplicationPage } from '../pages/application/application.js';
import { ApplicationsPage } from '../pages/applications.js';
import { AutomationPage } from '../pages/automations/automation.js';
import { AutomationsPage } from '../pages/automations/automations.js';
import { RunPage } from '../pages/automations/run.js';
import { RunsPage } from '../pages/automations/runs.js';
import { ConnectPage } from '../pages/connect/connect.js';
import { FindingsPage } from '../pages/findings.js';
import { GroupPage } from '../pages/groups/group.js';
import { GroupsPage } from '../pages/groups/groups.js';
import { HostPage } from '../pages/host/host.js';
import { HostsPage } from '../pages/hosts.js';
import { OverviewPage } from '../pages/overview/overview.js';
import { SourcesCard } from '../pages/overview/sources.js';
import { PlanPage } from '../pages/plans/plan.js';
import { PlansPage } from '../pages/plans/plans.js';
import { SearchPage } from '../pages/search.js';
import { StatePage } from '../pages/states/state.js';
import { StatesPage } from '../pages/states/states.js';
import { Card } from '../parts/card.js';
import { Empty } from '../parts/empty.js';
import { Failure } from '../parts/loaded.js';
import { Page } from '../parts/page.js';
import { UnknownParameter, unknownParameters } from './parameters.js';

/**
 * A page of the fleet waits until there is one, and so does one of its present alone, which has no past to show.
 * A page of states needs the scope `read`. Some need a parameter.
 */
const PAGES: Record<PagePath, readonly [needs: 'fleet' | 'present' | 'states', FunctionComponent, parameter?: string]> =
  {
    '/': ['fleet', OverviewPage],
    '/applications': ['fleet', ApplicationsPage],
    '/application': ['fleet', ApplicationPage, 'id'],
    '/hosts': ['fleet', HostsPage],
    '/host': ['fleet', HostPage, 'name'],
    '/groups': ['fleet', GroupsPage],
    '/group': ['fleet', GroupPage, 'id'],
    '/activity': ['fleet', ActivityPage],
    '/automations': ['present', AutomationsPage],
    '/automation': ['present', AutomationPage, 'id'],
    '/runs': ['present', RunsPage],
    '/run': ['present', RunPage, 'id'],
    '/findings': ['fleet', FindingsPage],
    '/connect': ['present', ConnectPage],
    '/states': ['states', StatesPage],
    '/state': ['states', StatePage, 'id'],
    '/search': ['states', SearchPage],
    '/plans': ['states', PlansPage],
    '/plan': ['states', PlanPage, 'id'],
  };

export function hasPast(path: string): boolean {
  return PAGES[path as PagePath]?.[0] === 'fleet';
}

function DeadEnd({ heading, ...empty }: { heading: string } & Parameters<typeof Empty>[0]): JSX.Element {
  const home = (
    <a class="control" href={pageUrl('/')}>
      Go to the overview
    </a>
  );
  return (
    <Page title={heading}>
      <Card>
        <Empty {...empty} action={home} />
      </Card>
    </Page>
  );
}

function NotReady({ reason }: { reason: string }): JSX.Element {
  return (
    <Page title="Not ready">
      <Card>
        <Empty icon="clock" tone="warn" title="The fleet is shown once every source has been read">
          {reason}
        </Empty>
      </Card>
      {useLive().pulse.viewer.reads_states && <SourcesCard />}
    </Page>
  );
}

export function CurrentPage({ path }: { path: string }): JSX.Element {
  const { viewer, waiting } = useLive().pulse;
  const address = useAddress();
  const at = useAsOf();
  const [error, retry] = useErrorBoundary() as [unknown, () => void];
  if (error) {
    return (
      <Page title="This page failed">
        <Card>
          <Failure error={error} retry={retry} />
        </Card>
      </Page>
    );
  }
  const [needs, Content, parameter] = PAGES[path as PagePath] ?? [];
  if (!Content || (parameter && !address.text(parameter))) {
    return <DeadEnd heading="Not found" icon="search" title="No page has this address" />;
  }
  const [unknown] = unknownParameters(path, address.params);
  if (unknown !== undefined) return <UnknownParameter path={path} name={unknown} />;
  if (needs !== 'states' && waiting !== null && !at) return <NotReady reason={waiting} />;
  if (needs === 'states' && !viewer.reads_states) {
    return (
      <DeadEnd heading="Not allowed" icon="lock" title="This token cannot read states">
        States, their history and plans need a token with the scope <code>read</code>.
      </DeadEnd>
    );
  }
  return <Content />;
}
