// What is said of an automation as a whole.
import type { JSX } from 'preact';
import type { AutomationList, AutomationSummary } from '../../../../core/model/automation.js';
import { client } from '../../data/api.js';
import { useLive } from '../../data/live.js';
import { useData, type Data } from '../../data/use-data.js';
import { Badge, Chips } from '../../parts/badge.js';
import { Facts } from '../../parts/facts.js';
import { Loaded } from '../../parts/loaded.js';
import { Notice } from '../../parts/notice.js';
import { counted, formatTime } from '../../text/format.js';
import { Output, useRun } from './run.js';
import { RunHosts } from './runs.js';
import { RunLink, Status } from './status.js';

export function useAutomations(): Data<AutomationList> {
  return useData((call) => client.automations(call));
}

export function PausedBadge({ of }: { of?: AutomationSummary }): JSX.Element | null {
  return of?.paused ? <Badge tone="bad">paused</Badge> : null;
}

export function Paused({ automation: { name, paused } }: { automation: AutomationSummary }): JSX.Element | null {
  // A confined token is not told why.
  const { only } = useLive().pulse.viewer;
  return (
    paused && (
      <Notice tone="bad" title={`Paused since ${formatTime(paused.since)}${only ? '' : `: ${paused.reason}`}.`}>
        No run begins until: <code class="command">kabang run {name} --resume</code>
      </Notice>
    )
  );
}

/** With `whole`, also the fields, which are many by default. */
export function Settings({ automation, whole }: { automation: AutomationSummary; whole?: boolean }): JSX.Element {
  const { runner, target, hosts, hidden, after, fields, max_due: maxDue } = automation;
  const filters = Object.entries(hosts).map(([name, values]) =>
    hidden ? `by ${name}` : `${name}=${values.join(' or ')}`,
  );
  const label = automation.address.startsWith('labels.') ? [automation.address] : [];
  return (
    <Facts
      across
      facts={[
        [runner === 'awx' ? 'AWX template' : 'Playbook', target && <code>{target}</code>],
        ['Hosts', filters.length > 0 ? <Chips items={filters} /> : 'all'],
        ['After', after.join(', ')],
        ['Pauses itself', whole && `with more than ${counted(maxDue, 'host')} due`],
        ['Runs again on a change of', whole && ['ip', 'instance_id', ...label, ...fields].join(', ')],
      ]}
    />
  );
}

function RunInProgress({ id }: { id: number }): JSX.Element {
  return (
    <div class="live-run">
      <Loaded data={useRun(id)}>
        {(run) => (
          <>
            <div class="row">
              <RunLink id={run.id} />
              <Status of={run.status} />
              <RunHosts run={run} />
            </div>
            <Output run={run} />
          </>
        )}
      </Loaded>
    </div>
  );
}

/** An automation has one run at a time, so a live one is its newest. */
export function LiveRun({ automation }: { automation: string }): JSX.Element | null {
  const newest = useData((call) => client.runs({ automation, limit: 1 }, call), automation).value?.runs[0];
  return newest?.status === 'running' ? <RunInProgress key={newest.id} id={newest.id} /> : null;
}
