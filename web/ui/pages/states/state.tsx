import type { JSX } from 'preact';
import type { StateSummary } from '../../../../core/model/history.js';
import { pageUrl, useAddress } from '../../data/address.js';
import { client } from '../../data/api.js';
import { useLive } from '../../data/live.js';
import { useData } from '../../data/use-data.js';
import { Badge } from '../../parts/badge.js';
import { Card } from '../../parts/card.js';
import { Empty } from '../../parts/empty.js';
import { Facts } from '../../parts/facts.js';
import { Loaded } from '../../parts/loaded.js';
import { Notice } from '../../parts/notice.js';
import { Page } from '../../parts/page.js';
import { Tabs } from '../../parts/tabs.js';
import { Age } from '../../parts/time.js';
import { counted, formatCount } from '../../text/format.js';
import { Contents } from './contents.js';
import { DiffTab } from './diff.js';
import { describeLock, LockBadge, STATUS_TONES } from './state-status.js';
import { Timeline } from './timeline.js';

const TABS = [
  [undefined, 'Resources'],
  ['outputs', 'Outputs'],
  ['timeline', 'Timeline'],
  ['diff', 'Compare'],
] as const;

function FindingCount({ id }: { id: string }): JSX.Element {
  const total = useData((call) => client.findings({ state: id, limit: 0 }, call), id).value?.total;
  if (!total) return <>{total === 0 ? 'none' : '–'}</>;
  return (
    <a class="link" href={pageUrl('/findings', { state: id })}>
      {counted(total, 'finding')}
    </a>
  );
}

function Summary({ state }: { state: StateSummary }): JSX.Element {
  const { id, status, reason, lock, held, version, lineage } = state;
  const hasFleet = useLive().pulse.waiting === null;
  return (
    <>
      {reason && (
        <Notice tone={status === 'failed' ? 'bad' : 'warn'} title="Not loaded:">
          {reason}
        </Notice>
      )}
      {lock && (
        <Notice tone="warn" icon="lock" title="Locked.">
          {describeLock(lock)} {lock.id && <code>{lock.id}</code>}
        </Notice>
      )}
      <Card>
        <Facts
          across
          facts={[
            ['Workspace', state.workspace],
            ['Environment', state.environment],
            ['Serial', state.serial],
            ['Terraform', version?.terraform_version],
            ['Resources', version && formatCount(version.resource_count)],
            ['Held', held > 0 && counted(held, 'declaration')],
            ['Modified', version && <Age of={version.modified_at} />],
            ['Findings', hasFleet && <FindingCount id={id} />],
            ['Lineage', lineage && <code>{lineage}</code>],
          ]}
        />
      </Card>
    </>
  );
}

function History({ state }: { state: StateSummary }): JSX.Element {
  const address = useAddress();
  const { id } = state;
  const [tab] = TABS.find(([name]) => name === address.text('tab')) ?? [];
  if (state.version_count === 0) {
    return (
      <Card>
        <Empty icon="state" title="No version of this state has been read" />
      </Card>
    );
  }
  const version = address.number('version');
  const tabs = TABS.map(([name, text]) => ({
    text,
    href: pageUrl('/state', { id, tab: name, version, to: name === 'diff' ? version : undefined }),
    current: name === tab,
  }));
  return (
    <>
      <Tabs label="State" tabs={tabs} />
      {tab === 'timeline' && <Timeline state={state} />}
      {tab === 'diff' && <DiffTab id={id} />}
      {(tab === undefined || tab === 'outputs') && <Contents id={id} outputs={tab === 'outputs'} />}
    </>
  );
}

export function StatePage(): JSX.Element {
  const id = useAddress().text('id') ?? '';
  const data = useData((call) => client.state(id, call), id);
  const state = data.value;
  const [source = '', ...path] = id.split('/');
  const badges = state && (
    <>
      <Badge tone={STATUS_TONES[state.status]}>{state.status}</Badge>
      {state.lock && <LockBadge lock={state.lock} />}
    </>
  );
  return (
    <Page
      title={path.join('/') || 'State'}
      trail={[
        ['States', pageUrl('/states')],
        [source, pageUrl('/states', { source })],
      ]}
      badges={badges}
    >
      <Loaded data={data}>
        {(loaded) => (
          <>
            <Summary state={loaded} />
            <History state={loaded} />
          </>
        )}
      </Loaded>
    </Page>
  );
}
