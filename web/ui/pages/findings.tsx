import type { JSX } from 'preact';
import type { FindingQuery } from '../../../core/client/queries.js';
import { SEVERITIES } from '../../../core/model/findings.js';
import type { FleetSummary, Pulse } from '../../../core/model/pages.js';
import { useAddress, usePaging } from '../data/address.js';
import { client, get } from '../data/api.js';
import { useAsOf } from '../data/as-of.js';
import { useLive } from '../data/live.js';
import { useData } from '../data/use-data.js';
import { Card } from '../parts/card.js';
import { Empty, NoMatch } from '../parts/empty.js';
import { FindingList } from '../parts/finding-list.js';
import { Loaded } from '../parts/loaded.js';
import { among, Menu } from '../parts/menu.js';
import { Page } from '../parts/page.js';
import { Pager } from '../parts/pager.js';
import { Tabs } from '../parts/tabs.js';
import { StateMenu } from './states/state-menu.js';

export function NoFindings(): JSX.Element {
  return (
    <Empty icon="sound" tone="good" title="No findings">
      Every state was read, and every host joins its application.
    </Empty>
  );
}

export function countsOf({ findings }: FleetSummary): Pulse['findings'] {
  const counts = { error: 0, warning: 0 };
  for (const { severity, count } of findings) counts[severity] += count;
  return counts;
}

/** The pulse counts only the present. */
function useCounts(at: string | undefined): Pulse['findings'] | undefined {
  const past = useData(async (call) => (at ? countsOf(await get('/api/ui/summary', { at }, call)) : undefined));
  const { findings } = useLive().pulse;
  return at ? past.value : findings;
}

export function FindingsPage(): JSX.Element {
  const address = useAddress();
  const paging = usePaging();
  const { viewer } = useLive().pulse;
  const at = useAsOf();
  const counts = useCounts(at);
  const [severity, state, code] = [address.text('severity'), address.text('state'), address.all('code')];
  const query = { severity, state, code, at, ...paging } as FindingQuery;
  const data = useData((call) => client.findings(query, call), query);
  const tabs = (
    [
      ['All', undefined, counts && counts.error + counts.warning],
      ['Errors', 'error', counts?.error],
      ['Warnings', 'warning', counts?.warning],
    ] as const
  ).map(([text, value, count]) => ({
    text,
    count,
    href: address.href({ severity: value }),
    current: severity === value,
  }));

  return (
    <Page title="Findings" lead="What is wrong, where it is, and how to fix it.">
      <div class="toolbar">
        <Tabs compact label="Severity" tabs={tabs} />
        <Menu
          title="Kind"
          chosen={code ?? []}
          load={among(Object.keys(SEVERITIES))}
          onChange={(chosen) => address.set({ code: chosen })}
        />
        {viewer.reads_states && !at && <StateMenu />}
        {at && state && (
          <Menu
            title="State"
            chosen={[state]}
            load={among([state])}
            onChange={() => address.set({ state: undefined })}
          />
        )}
      </div>
      <Card>
        <Loaded data={data}>
          {({ findings, total = 0 }) => {
            if (total === 0)
              return !counts || counts.error + counts.warning > 0 ? <NoMatch noun="finding" /> : <NoFindings />;
            return (
              <>
                <FindingList findings={findings} />
                <Pager total={total} noun="finding" {...paging} />
              </>
            );
          }}
        </Loaded>
      </Card>
    </Page>
  );
}
