import type { JSX } from 'preact';
import type { AutomationSummary } from '../../../../core/model/automation.js';
import { pageUrl } from '../../data/address.js';
import { Card } from '../../parts/card.js';
import { Empty } from '../../parts/empty.js';
import { Loaded } from '../../parts/loaded.js';
import { Page } from '../../parts/page.js';
import { Snippet } from '../../parts/snippet.js';
import { formatCount } from '../../text/format.js';
import '../first-host.css';
import { RecentRunsCard } from './runs.js';
import { AutomationLink, GRAVEST_FIRST, STATUSES } from './status.js';
import { LiveRun, Paused, PausedBadge, Settings, useAutomations } from './summary.js';

const CONFIGURATION = `automations:
  - name: base
    hosts: { environment: prod }
    playbook: { path: base.yml }
`;

function FirstAutomation(): JSX.Element {
  return (
    <Card>
      <div class="first-host">
        <Empty icon="run" tone="accent" title="No automation is configured">
          An automation runs a playbook or an AWX template on each host that is new or has changed. Hosts that exist
          when you add it are left alone until they change.
        </Empty>
        <ol class="stack">
          <li>
            <p>
              Add one to the server's configuration. A playbook needs <code>ansible-playbook</code> on the server's
              machine.
            </p>
            <Snippet name="kabang.yaml" text={CONFIGURATION} />
          </li>
          <li>
            <p>
              Start the server again with that file. A whole example is in <code>examples/automation</code>.
            </p>
            <Snippet name="shell" text="kabang serve --config kabang.yaml" />
          </li>
        </ol>
      </div>
    </Card>
  );
}

function AutomationCard({ automation }: { automation: AutomationSummary }): JSX.Element {
  const { name, counts } = automation;
  return (
    <Card title={<AutomationLink name={name} />} action={<PausedBadge of={automation} />}>
      <Paused automation={automation} />
      <Settings automation={automation} />
      <div class="status-counts">
        {GRAVEST_FIRST.map((status) => (
          <a
            key={status}
            class={`tone-${counts[status] > 0 ? STATUSES[status].tone : 'plain'}`}
            href={pageUrl('/automation', { id: name, status })}
            title={STATUSES[status].means}
            data-none={counts[status] === 0}
          >
            <strong>{formatCount(counts[status])}</strong> {status}
          </a>
        ))}
      </div>
      <LiveRun automation={name} />
    </Card>
  );
}

export function AutomationsPage(): JSX.Element {
  return (
    <Page title="Automations" lead="What configures new and changed hosts, and how far it has come.">
      <Loaded data={useAutomations()}>
        {({ automations }) =>
          automations.length === 0 ? (
            <FirstAutomation />
          ) : (
            <>
              {automations.map((automation) => (
                <AutomationCard key={automation.name} automation={automation} />
              ))}
              <RecentRunsCard />
            </>
          )
        }
      </Loaded>
    </Page>
  );
}
