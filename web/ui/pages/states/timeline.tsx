// A state's versions and the plans for its lineage, newest first.
import type { JSX } from 'preact';
import type { RequestOptions } from '../../../../core/client/client.js';
import type { StateSummary, Version } from '../../../../core/model/history.js';
import type { Plan } from '../../../../core/model/terraboard.js';
import { pageUrl, useAddress, usePaging, type Paging } from '../../data/address.js';
import { client, get } from '../../data/api.js';
import { useData } from '../../data/use-data.js';
import { Badge } from '../../parts/badge.js';
import { Card } from '../../parts/card.js';
import { Icon } from '../../parts/icon.js';
import { Loaded } from '../../parts/loaded.js';
import { Pager } from '../../parts/pager.js';
import { counted, formatTime } from '../../text/format.js';
import { PlanStatus } from '../plans/plan-facts.js';
import './timeline.css';
import { versionName } from './versions.js';

type Entry = { time: string } & ({ version: Version } | { plan: Plan });

const MOST_VERSIONS = 10_000;

/** Either list could fill the page, so each is fetched as far as the page's end. */
async function loadEntries(
  { id, lineage }: StateSummary,
  { offset, limit }: Paging,
  call: RequestOptions,
): Promise<{ total: number; entries: Entry[] }> {
  const end = Math.min(offset + limit, MOST_VERSIONS);
  const [{ versions, total }, planned] = await Promise.all([
    client.versions(id, { limit: end }, call),
    lineage ? get('/api/plans/summary', { lineage, limit: end }, call) : { plans: [], total: 0 },
  ]);
  const plans = planned.plans.map((plan): Entry => ({ time: plan.CreatedAt, plan }));
  // Versions keep the server's order, which a clock that was set back cannot disturb.
  const entries = versions.flatMap((version): Entry[] => {
    const older = plans.findIndex(({ time }) => Date.parse(time) <= Date.parse(version.modified_at));
    return [...plans.splice(0, older < 0 ? plans.length : older), { time: version.modified_at, version }];
  });
  return { total: Math.min(total + planned.total, MOST_VERSIONS), entries: [...entries, ...plans].slice(offset, end) };
}

function VersionEntry({ id, version }: { id: string; version: Version }): JSX.Element {
  const address = useAddress();
  const from = address.number('from');
  const terraform = version.terraform_version && `Terraform ${version.terraform_version}`;
  return (
    <li>
      <Icon name="version" />
      <div>
        <a class="strong" href={pageUrl('/state', { id, version: version.id })}>
          {versionName(version)}
        </a>{' '}
        {version.current && <Badge tone="accent">current</Badge>}
        <div class="muted small">
          {[formatTime(version.modified_at), counted(version.resource_count, 'resource'), terraform]
            .filter(Boolean)
            .join(' · ')}
        </div>
      </div>
      {from === undefined && (
        <a class="control quiet" href={address.href({ from: version.id, page: address.number('page') })}>
          Compare from here
        </a>
      )}
      {from === version.id ? (
        <a class="control" href={address.href({ from: undefined, page: address.number('page') })}>
          Cancel comparing
        </a>
      ) : (
        <a class="control" href={pageUrl('/state', { id, tab: 'diff', from, to: version.id })}>
          {from === undefined ? 'Changes' : 'Compare to here'}
        </a>
      )}
    </li>
  );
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
  const data = useData((call) => loadEntries(state, paging, call), [state.lineage, paging], { refresh: 'always' });
  return (
    <Card>
      <Loaded data={data}>
        {({ total, entries }) => (
          <>
            <ol class="timeline">
              {entries.map((entry) =>
                'plan' in entry ? (
                  <PlanEntry key={`plan ${entry.plan.ID}`} plan={entry.plan} />
                ) : (
                  <VersionEntry key={entry.version.id} id={state.id} version={entry.version} />
                ),
              )}
            </ol>
            <Pager total={total} noun="event" {...paging} />
          </>
        )}
      </Loaded>
    </Card>
  );
}
