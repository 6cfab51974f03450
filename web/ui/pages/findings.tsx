import type { JSX } from 'preact';
import type { RequestOptions } from '../../../core/client/client.js';
import type { FindingQuery } from '../../../core/client/queries.js';
import { FINDING_CODES } from '../../../core/model/finding-codes.js';
import type { Severity } from '../../../core/model/findings.js';
import type { FleetSummary, Pulse } from '../../../core/model/pages.js';
import { useAddress, usePaging } from '../data/address.js';
import { client, get } from '../data/api.js';
import { useAsOf } from '../data/as-of.js';
import { isNarrowed } from '../data/filters.js';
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

export function NoFindings({ incomplete }: Pick<FleetSummary, 'incomplete'>): JSX.Element {
  const { stale } = useLive().pulse;
  const isPast = useAsOf() !== undefined;
  if (incomplete !== null || (!isPast && stale.length > 0)) {
    return (
      <Empty icon="warning" tone="warn" title="No findings in what has been read">
        {incomplete === null ? stale[0] : `Hosts may be missing: ${incomplete}.`}
      </Empty>
    );
  }
  return (
    <Empty icon="sound" tone="good" title="No findings">
      Every state was read, and every host joins its application.
    </Empty>
  );
}

function NoneAtAll(): JSX.Element {
  const at = useAsOf();
  const data = useData((call) => get('/api/ui/summary', { at }, call));
  return <Loaded data={data}>{(summary) => <NoFindings {...summary} />}</Loaded>;
}

export function countsOf({ findings }: FleetSummary): Pulse['findings'] {
  const counts = { error: 0, warning: 0 };
  for (const { severity, count } of findings) counts[severity] += count;
  return counts;
}

/** How many each tab would list, with the other filters as they are. */
async function countBySeverity(filters: FindingQuery, call: RequestOptions): Promise<Pulse['findings']> {
  const count = async (severity: Severity): Promise<number> =>
    (await client.findings({ ...filters, severity, limit: 0 }, call)).total ?? 0;
  const [error, warning] = await Promise.all([count('error'), count('warning')]);
  return { error, warning };
}

export function FindingsPage(): JSX.Element {
  const address = useAddress();
  const paging = usePaging();
  const { viewer } = useLive().pulse;
  const at = useAsOf();
  const [severity, state, code] = [address.text('severity'), address.all('state'), address.all('code')];
  const filters = { state, code, at } as FindingQuery;
  const query = { ...filters, severity, ...paging } as FindingQuery;
  const data = useData((call) => client.findings(query, call), query);
  const counts = useData((call) => countBySeverity(filters, call), filters).value;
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
          load={among(Object.keys(FINDING_CODES))}
          onChange={(chosen) => address.set({ code: chosen })}
        />
        {viewer.reads_states && !at ? (
          <StateMenu />
        ) : (
          state && (
            <Menu
              title="State"
              chosen={state}
              load={among(state)}
              onChange={(chosen) => address.set({ state: chosen })}
            />
          )
        )}
      </div>
      <Card>
        <Loaded data={data}>
          {({ findings, total = 0 }) => {
            if (total === 0)
              return isNarrowed(address.params) || data.busy ? <NoMatch noun="finding" /> : <NoneAtAll />;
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
