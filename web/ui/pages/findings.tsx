import type { JSX } from 'preact';
import type { FindingQuery } from '../../../core/client/queries.js';
import { SEVERITIES } from '../../../core/model/findings.js';
import { useAddress, usePaging } from '../data/address.js';
import { client } from '../data/api.js';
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

export function FindingsPage(): JSX.Element {
  const address = useAddress();
  const paging = usePaging();
  const { findings: counts, viewer } = useLive().pulse;
  const [severity, state, code] = [address.text('severity'), address.text('state'), address.all('code')];
  const query = { severity, state, code, ...paging } as FindingQuery;
  const data = useData((call) => client.findings(query, call), query);
  const tabs = (
    [
      ['All', undefined, counts.error + counts.warning],
      ['Errors', 'error', counts.error],
      ['Warnings', 'warning', counts.warning],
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
        {viewer.reads_states && <StateMenu />}
      </div>
      <Card>
        <Loaded data={data}>
          {({ findings, total = 0 }) => {
            if (total === 0) return counts.error + counts.warning > 0 ? <NoMatch noun="finding" /> : <NoFindings />;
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
