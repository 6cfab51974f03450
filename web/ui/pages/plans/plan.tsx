import type { JSX } from 'preact';
import { useMemo } from 'preact/hooks';
import type { Plan } from '../../../../core/model/terraboard.js';
import { pageUrl, useAddress, usePaging } from '../../data/address.js';
import { BASE_PATH, get } from '../../data/api.js';
import { useData } from '../../data/use-data.js';
import { Card } from '../../parts/card.js';
import { ChangeFold, FEW_CHANGES, MARKS, Tallies, type Mark } from '../../parts/changes.js';
import { Empty } from '../../parts/empty.js';
import { Facts } from '../../parts/facts.js';
import { ResourceAddress } from '../../parts/fold.js';
import { Loaded } from '../../parts/loaded.js';
import { Page } from '../../parts/page.js';
import { Pager } from '../../parts/pager.js';
import { Snippet } from '../../parts/snippet.js';
import { ParameterTabs } from '../../parts/tabs.js';
import { formatTime } from '../../text/format.js';
import { CiLink, PlanStates, PlanStatus, statesOfPlans } from './plan-facts.js';
import { PLANNED_ACTIONS, plannedChanges, type PlannedAction, type PlannedChange } from './planned-changes.js';

const MOST_JSON_CHARACTERS = 2_000_000;

const PLAN_MARKS: Record<PlannedAction, Mark> = {
  create: { ...MARKS.added, word: 'to add' },
  update: { ...MARKS.changed, word: 'to change' },
  replace: { sign: '±', tone: 'bad', word: 'to replace' },
  delete: { ...MARKS.removed, word: 'to destroy' },
  forget: { sign: '·', tone: 'plain', word: 'to forget' },
  read: { sign: '≤', tone: 'plain', word: 'to read' },
  import: { sign: '←', tone: 'accent', word: 'to import' },
  move: { sign: '→', tone: 'accent', word: 'to move' },
};

function Folds({ of, open }: { of: readonly PlannedChange[]; open: boolean }): JSX.Element {
  return (
    <>
      {of.map(({ action, note, changes, ...place }) => (
        <ChangeFold
          key={`${place.address} ${note}`}
          title={<ResourceAddress {...place} />}
          mark={PLAN_MARKS[action]}
          note={note}
          changes={changes}
          open={open || action === 'update' || action === 'replace'}
        />
      ))}
    </>
  );
}

function Changes({ plan }: { plan: Plan }): JSX.Element {
  const paging = usePaging();
  const { resources, outputs } = useMemo(() => plannedChanges(plan.plan_json), [plan]);
  const tallies = PLANNED_ACTIONS.map(
    (action) => [PLAN_MARKS[action], resources.filter((each) => each.action === action).length] as const,
  );
  return (
    <>
      <Card title="Resources" action={<Tallies words of={tallies} />}>
        {resources.length === 0 && <Empty icon="plan" title="This plan lists no change to a resource" />}
        <Folds
          of={resources.slice(paging.offset, paging.offset + paging.limit)}
          open={resources.length <= FEW_CHANGES}
        />
        <Pager quiet total={resources.length} noun="resource" {...paging} />
      </Card>
      {outputs.length > 0 && (
        <Card title="Outputs">
          <Folds of={outputs} open />
        </Card>
      )}
    </>
  );
}

function PlanJson({ plan }: { plan: Plan }): JSX.Element {
  const text = useMemo(() => JSON.stringify(plan.plan_json, null, 2), [plan]);
  if (text.length <= MOST_JSON_CHARACTERS) return <Snippet plain name="plan.json, redacted" text={text} />;
  const download = (
    <a class="control" href={`${BASE_PATH}/api/plans?planid=${plan.ID}`} download={`plan-${plan.ID}.json`}>
      Download
    </a>
  );
  return <Empty icon="plan" title="This is too much JSON to show" action={download} />;
}

function Details({ plan }: { plan: Plan }): JSX.Element {
  const { value: states } = useData((call) => statesOfPlans([plan], call));
  return (
    <Card>
      <Facts
        across
        facts={[
          ['State', states ? <PlanStates plan={plan} states={states} /> : '–'],
          ['Submitted', formatTime(plan.CreatedAt)],
          ['Terraform', plan.terraform_version],
          ['Remote', plan.git_remote],
          ['Commit', plan.git_commit && <code title={plan.git_commit}>{plan.git_commit.slice(0, 12)}</code>],
          ['Source', plan.source],
          ['CI', plan.ci_url && <CiLink url={plan.ci_url} />],
        ]}
      />
    </Card>
  );
}

export function PlanPage(): JSX.Element {
  const address = useAddress();
  // Without an id the route would answer with a list. No plan has the id 0.
  const id = address.number('id') ?? 0;
  const data = useData((call) => get('/api/plans', { planid: id }, call), id, { refresh: 'never' });
  return (
    <Page
      title={`Plan ${id}`}
      trail={[['Plans', pageUrl('/plans')]]}
      badges={data.value && <PlanStatus plan={data.value} />}
    >
      <Loaded data={data}>
        {(plan) => (
          <>
            <Details plan={plan} />
            <ParameterTabs label="Plan" name="tab" usual="Changes" others={{ json: 'JSON' }} />
            {address.text('tab') === 'json' ? <PlanJson plan={plan} /> : <Changes plan={plan} />}
          </>
        )}
      </Loaded>
    </Page>
  );
}
