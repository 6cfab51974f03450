import type { JSX } from 'preact';
import type { PlanDetail } from '../../../../core/model/plans.js';
import { pageUrl, useAddress, usePaging } from '../../data/address.js';
import { BASE_PATH, get } from '../../data/api.js';
import { useData } from '../../data/use-data.js';
import { Card } from '../../parts/card.js';
import { Empty } from '../../parts/empty.js';
import { Facts } from '../../parts/facts.js';
import { Loaded } from '../../parts/loaded.js';
import { Notice } from '../../parts/notice.js';
import { Page } from '../../parts/page.js';
import { Snippet } from '../../parts/snippet.js';
import { ParameterTabs } from '../../parts/tabs.js';
import { formatTime } from '../../text/format.js';
import { CiLink, PlanStates, PlanStatus } from './plan-facts.js';
import { PlannedChanges } from './planned-changes.js';

const MOST_JSON_CHARACTERS = 1_000_000;

function PlanJson({ id }: { id: number }): JSX.Element {
  const data = useData(async (call) => JSON.stringify(await get('/api/ui/plan/json', { id }, call), null, 2), id, {
    refresh: 'never',
  });
  return <Loaded data={data}>{(text) => <Snippet plain name="plan.json, redacted" text={text} />}</Loaded>;
}

function Download({ id }: { id: number }): JSX.Element {
  return (
    <a class="control" href={`${BASE_PATH}/api/ui/plan/json?id=${id}`} download={`plan-${id}.json`}>
      Download JSON
    </a>
  );
}

function Details({ plan }: { plan: PlanDetail }): JSX.Element {
  return (
    <>
      {plan.verdict === 'failed' && (
        <Notice tone="bad" title="Planning failed.">
          Only what Terraform had planned by then is listed. The error is in the pipeline's log.
        </Notice>
      )}
      {plan.partial && (
        <Notice tone="warn" title="This plan is partial.">
          It was made with <code>-target</code>, or has put changes off, so a full plan may do more.
        </Notice>
      )}
      {plan.states.length === 0 && !plan.state && (
        <Notice tone="accent" icon="state" title="No state is known for this plan.">
          {plan.lineage ? 'No stored state has its lineage.' : 'A first plan has no lineage to find it by.'} Send the
          state's id with it, as <code>"state": "source/path"</code>.
        </Notice>
      )}
      <Card>
        <Facts
          across
          facts={[
            ['State', <PlanStates key="states" plan={plan} />],
            ['Submitted', formatTime(plan.time)],
            ['Terraform', plan.terraform_version],
            ['Remote', plan.git_remote],
            ['Commit', plan.git_commit && <code title={plan.git_commit}>{plan.git_commit.slice(0, 12)}</code>],
            ['Source', plan.source],
            ['CI', plan.ci_url && <CiLink url={plan.ci_url} />],
          ]}
        />
      </Card>
    </>
  );
}

export function PlanPage(): JSX.Element {
  const address = useAddress();
  const paging = usePaging();
  const query = { id: address.text('id'), ...paging };
  const data = useData((call) => get('/api/ui/plan', query, call), query, { refresh: 'never' });

  function body(plan: PlanDetail): JSX.Element {
    if (address.text('tab') !== 'json') return <PlannedChanges plan={plan} paging={paging} />;
    if (plan.json_characters <= MOST_JSON_CHARACTERS) return <PlanJson id={plan.id} />;
    return <Empty icon="plan" title="This is too much JSON to show" action={<Download id={plan.id} />} />;
  }

  return (
    <Page
      title={`Plan ${query.id ?? ''}`}
      trail={[['Plans', pageUrl('/plans')]]}
      badges={data.value && <PlanStatus plan={data.value} />}
      actions={data.value && <Download id={data.value.id} />}
    >
      <Loaded data={data}>
        {(plan) => (
          <>
            <Details plan={plan} />
            <ParameterTabs label="Plan" name="tab" usual="Changes" others={{ json: 'JSON' }} />
            {body(plan)}
          </>
        )}
      </Loaded>
    </Page>
  );
}
