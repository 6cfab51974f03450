import type { JSX } from 'preact';
import type { ListedPlan } from '../../../../core/model/plans.js';
import { pageUrl, useAddress, usePaging } from '../../data/address.js';
import { get } from '../../data/api.js';
import { useData } from '../../data/use-data.js';
import { Card } from '../../parts/card.js';
import { Empty } from '../../parts/empty.js';
import { Loaded } from '../../parts/loaded.js';
import { Page } from '../../parts/page.js';
import { Pager } from '../../parts/pager.js';
import { Table, type Column } from '../../parts/table.js';
import { Age } from '../../parts/time.js';
import { StateMenu } from '../states/state-menu.js';
import { CiLink, PlanStates, PlanStatus, PlanTallies } from './plan-facts.js';

const COLUMNS: Column<ListedPlan>[] = [
  {
    title: 'Plan',
    fit: 'tight',
    cell: ({ id }) => (
      <a class="strong" href={pageUrl('/plan', { id })}>
        Plan {id}
      </a>
    ),
  },
  { title: 'Status', fit: 'tight', cell: (plan) => <PlanStatus plan={plan} /> },
  { title: 'Resources', cell: (plan) => <PlanTallies plan={plan} /> },
  { title: 'State', cell: (plan) => <PlanStates plan={plan} /> },
  { title: 'Terraform', spare: true, fit: 'tight', cell: (plan) => plan.terraform_version || null },
  {
    title: 'Commit',
    spare: true,
    cell: ({ git_commit: commit, git_remote: remote }) => (
      <>
        <code>{commit.slice(0, 8)}</code>
        <div class="muted small one-line">{remote}</div>
      </>
    ),
  },
  {
    title: 'Source',
    spare: true,
    cell: ({ source, ci_url: url }) => (
      <>
        {source}
        <div class="small one-line">
          <CiLink url={url} />
        </div>
      </>
    ),
  },
  { title: 'Submitted', fit: 'number', cell: (plan) => <Age of={plan.time} /> },
];

export function PlansPage(): JSX.Element {
  const address = useAddress();
  const paging = usePaging(20);
  const state = address.text('state');
  const query = { state, ...paging };
  const data = useData((call) => get('/api/ui/plans', query, call), query, { refresh: 'always' });
  return (
    <Page title="Plans" lead="What your pipelines have submitted, newest first.">
      <div class="toolbar">
        <StateMenu />
      </div>
      <Card>
        <Loaded data={data}>
          {({ total, plans }) =>
            total === 0 ? (
              <Empty icon="plan" title={state ? 'No plan for this state' : 'No plans yet'}>
                A pipeline submits one by posting the output of <code>terraform show -json</code>, with its state's id
                or lineage, to <code>/api/plans</code>.
              </Empty>
            ) : (
              <>
                <Table columns={COLUMNS} rows={plans} keyOf={({ id }) => id} />
                <Pager total={total} noun="plan" {...paging} />
              </>
            )
          }
        </Loaded>
      </Card>
    </Page>
  );
}
