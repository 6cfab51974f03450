// A state's entries and the plans for its lineage, newest first.
import type { JSX } from 'preact';
import type { RequestOptions } from '../../../../core/client/client.js';
import type { StateSummary, TimelineEntry } from '../../../../core/model/history.js';
import type { Plan } from '../../../../core/model/terraboard.js';
import { pageUrl, usePaging, type Paging } from '../../data/address.js';
import { client, get } from '../../data/api.js';
import { useData } from '../../data/use-data.js';
import { Card } from '../../parts/card.js';
import { Icon } from '../../parts/icon.js';
import { Loaded } from '../../parts/loaded.js';
import { Pager } from '../../parts/pager.js';
import { formatTime } from '../../text/format.js';
import { PlanStatus } from '../plans/plan-facts.js';
import { StateEntry } from './entries.js';
import './timeline.css';

type Item = { entry: TimelineEntry; current: boolean } | { plan: Plan };

const MOST_ITEMS = 10_000;

/** Either list could fill the page, so each is fetched as far as the page's end. */
async function loadItems(
  { id, lineage }: StateSummary,
  { offset, limit }: Paging,
  call: RequestOptions,
): Promise<{ total: number; items: Item[] }> {
  const end = Math.min(offset + limit, MOST_ITEMS);
  const [{ entries, total }, planned] = await Promise.all([
    client.timeline(id, { limit: end }, call),
    lineage ? get('/api/plans/summary', { lineage, limit: end }, call) : { plans: [], total: 0 },
  ]);
  const plans = planned.plans.map((plan) => ({ plan }));
  // Entries keep the server's order, which a clock that was set back cannot disturb.
  const items = entries.flatMap((entry, at): Item[] => {
    const older = plans.findIndex(({ plan }) => Date.parse(plan.CreatedAt) <= Date.parse(entry.time));
    const current = at === 0 && entry.version?.current === true;
    return [...plans.splice(0, older < 0 ? plans.length : older), { entry, current }];
  });
  return { total: Math.min(total + planned.total, MOST_ITEMS), items: [...items, ...plans].slice(offset, end) };
}

function PlanEntry({ plan }: { plan: Plan }): JSX.Element {
  return (
    <li>
      <Icon name="plan" />
      <div>
        <a class="strong" href={pageUrl('/plan', { id: plan.ID })}>
          plan {plan.ID}
        </a>{' '}
        <PlanStatus plan={plan} />
        <div class="muted small">
          {[formatTime(plan.CreatedAt), plan.git_commit.slice(0, 8), plan.source].filter(Boolean).join(' · ')}
        </div>
      </div>
    </li>
  );
}

export function Timeline({ state }: { state: StateSummary }): JSX.Element {
  const paging = usePaging(20);
  const data = useData((call) => loadItems(state, paging, call), [state.lineage, paging], { refresh: 'always' });
  return (
    <Card>
      <Loaded data={data}>
        {({ total, items }) => (
          <>
            <ol class="timeline">
              {items.map((item) =>
                'plan' in item ? (
                  <PlanEntry key={`plan ${item.plan.ID}`} plan={item.plan} />
                ) : (
                  <StateEntry key={`${item.entry.time} ${item.entry.version?.id}`} id={state.id} {...item} />
                ),
              )}
            </ol>
            <Pager total={total} noun="item" {...paging} />
          </>
        )}
      </Loaded>
    </Card>
  );
}
