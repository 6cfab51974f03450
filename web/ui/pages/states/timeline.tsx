// A state's entries and its plans, newest first.
import type { JSX } from 'preact';
import type { RequestOptions } from '../../../../core/client/client.js';
import type { TimelineEntry } from '../../../../core/model/history.js';
import type { ListedPlan } from '../../../../core/model/plans.js';
import { pageUrl, usePaging, type Paging } from '../../data/address.js';
import { client, get } from '../../data/api.js';
import { useData } from '../../data/use-data.js';
import { Card } from '../../parts/card.js';
import { Icon } from '../../parts/icon.js';
import { Loaded } from '../../parts/loaded.js';
import { Pager } from '../../parts/pager.js';
import { formatTime } from '../../text/format.js';
import { PlanStatus, PlanTallies } from '../plans/plan-facts.js';
import { StateEntry } from './entries.js';
import './timeline.css';

type Item = { entry: TimelineEntry; isLatest: boolean } | { plan: ListedPlan };

const MOST_ITEMS = 10_000;

/** Either list could fill the page, so each is fetched as far as the page's end. */
async function loadItems(
  id: string,
  { offset, limit }: Paging,
  call: RequestOptions,
): Promise<{ total: number; items: Item[] }> {
  const end = Math.min(offset + limit, MOST_ITEMS);
  const [{ entries, total }, planned] = await Promise.all([
    client.timeline(id, { limit: end }, call),
    get('/api/ui/plans', { state: id, limit: end }, call),
  ]);
  const plans = planned.plans.map((plan) => ({ plan }));
  // Entries keep the server's order, which a clock that was set back cannot disturb.
  const items = entries.flatMap((entry, at): Item[] => {
    const older = plans.findIndex(({ plan }) => Date.parse(plan.time) <= Date.parse(entry.time));
    return [
      ...plans.splice(0, older < 0 ? plans.length : older),
      { entry, isLatest: at === 0 && entry.version?.current === true },
    ];
  });
  return { total: Math.min(total + planned.total, MOST_ITEMS), items: [...items, ...plans].slice(offset, end) };
}

function PlanEntry({ plan }: { plan: ListedPlan }): JSX.Element {
  return (
    <li>
      <Icon name="plan" />
      <div>
        <a class="strong" href={pageUrl('/plan', { id: plan.id })}>
          plan {plan.id}
        </a>{' '}
        <PlanStatus plan={plan} />
        <div class="muted small">
          {[formatTime(plan.time), plan.git_commit.slice(0, 8), plan.source].filter(Boolean).join(' · ')}
        </div>
      </div>
      <PlanTallies plan={plan} />
    </li>
  );
}

export function Timeline({ id, latestWord }: { id: string; latestWord: string }): JSX.Element {
  const paging = usePaging(20);
  const data = useData((call) => loadItems(id, paging, call), [id, paging], { refresh: 'always' });
  return (
    <Card>
      <Loaded data={data}>
        {({ total, items }) => (
          <>
            <ol class="timeline">
              {items.map((item) =>
                'plan' in item ? (
                  <PlanEntry key={`plan ${item.plan.id}`} plan={item.plan} />
                ) : (
                  <StateEntry
                    key={`${item.entry.time} ${item.entry.version?.id}`}
                    id={id}
                    entry={item.entry}
                    mark={item.isLatest && latestWord}
                  />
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
