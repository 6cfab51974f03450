import type { JSX } from 'preact';
import type { RequestOptions } from '../../../../core/client/client.js';
import type { StateSummary } from '../../../../core/model/history.js';
import type { Plan } from '../../../../core/model/terraboard.js';
import { pageUrl, useAddress, usePaging } from '../../data/address.js';
import { client, get } from '../../data/api.js';
import { useData } from '../../data/use-data.js';
import { Card } from '../../parts/card.js';
import { Empty } from '../../parts/empty.js';
import { Loaded } from '../../parts/loaded.js';
import { Page } from '../../parts/page.js';
import { Pager } from '../../parts/pager.js';
import { Table, type Column } from '../../parts/table.js';
import { Age } from '../../parts/time.js';
import { StateMenu } from '../states/state-menu.js';
import { CiLink, PlanStates, PlanStatus, statesOfPlans } from './plan-facts.js';

/** The size of the API's pages. */
const PAGE_SIZE = 20;

interface PlansPage {
  total: number;
  plans: Plan[];
  states: StateSummary[];
}

async function loadPlans(state: string | undefined, page: number, call: RequestOptions): Promise<PlansPage> {
  const lineage = state && (await client.state(state, call)).lineage;
  if (lineage === null || lineage === '') return { total: 0, plans: [], states: [] };
  const { total, plans } = await get('/api/plans/summary', { lineage, page, limit: PAGE_SIZE }, call);
  return { total, plans, states: await statesOfPlans(plans, call) };
}

function columnsFor(states: readonly StateSummary[]): Column<Plan>[] {
  return [
    {
      title: 'Plan',
      fit: 'tight',
      cell: ({ ID: id }) => (
        <a class="strong" href={pageUrl('/plan', { id })}>
          Plan {id}
        </a>
      ),
    },
    { title: 'Status', fit: 'tight', cell: (plan) => <PlanStatus plan={plan} /> },
    { title: 'State', cell: (plan) => <PlanStates plan={plan} states={states} /> },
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
    { title: 'Submitted', fit: 'number', cell: (plan) => <Age of={plan.CreatedAt} /> },
  ];
}

export function PlansPage(): JSX.Element {
  const address = useAddress();
  const paging = usePaging(PAGE_SIZE);
  const [state, page] = [address.text('state'), address.number('page') ?? 1];
  const data = useData((call) => loadPlans(state, page, call), [state, page], { refresh: 'always' });
  return (
    <Page title="Plans" lead="What your pipelines have submitted, newest first.">
      <div class="toolbar">
        <StateMenu />
      </div>
      <Card>
        <Loaded data={data}>
          {({ total, plans, states }) =>
            total === 0 ? (
              <Empty icon="plan" title={state ? 'No plan for this state' : 'No plans yet'}>
                A pipeline submits one by posting the output of <code>terraform show -json</code>, with its state's
                lineage, to <code>/api/plans</code>.
              </Empty>
            ) : (
              <>
                <Table columns={columnsFor(states)} rows={plans} keyOf={({ ID }) => ID} />
                <Pager total={total} noun="plan" {...paging} />
              </>
            )
          }
        </Loaded>
      </Card>
    </Page>
  );
}
