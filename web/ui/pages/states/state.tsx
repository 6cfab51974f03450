import type { JSX } from 'preact';
import type { StateSummary, Version } from '../../../../core/model/history.js';
import { pageUrl, useAddress } from '../../data/address.js';
import { client } from '../../data/api.js';
import { useLive } from '../../data/live.js';
import { useData } from '../../data/use-data.js';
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
import { describeLock, StateStatus, Trouble, VersionMark } from './state-status.js';
import { Timeline } from './timeline.js';
import { useVersionParameter, useVersions, versionName, type Versions } from './versions.js';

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

interface SummaryProps {
  state: StateSummary;
  versions: Versions;
  /** The one on screen. */
  version: Version | undefined;
}

function Summary({ state, versions, version }: SummaryProps): JSX.Element {
  const { id, lock, held } = state;
  const hasFleet = useLive().pulse.waiting === null;
  const isEarlier = version !== undefined && versions.latest !== undefined && version.id !== versions.latest.id;
  const name = version && (
    <>
      {versionName(version)} <VersionMark word={isEarlier ? 'earlier' : versions.latestWord} />
    </>
  );
  return (
    <>
      <Trouble state={state} />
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
            ['Version', name ?? (versions.busy && <span aria-busy>–</span>)],
            ['Terraform', version?.terraform_version],
            ['Resources', version && formatCount(version.resource_count)],
            ['Held', !isEarlier && held > 0 && counted(held, 'declaration')],
            ['Modified', version && <Age of={version.modified_at} />],
            ['Findings', !isEarlier && hasFleet && <FindingCount id={id} />],
            ['Lineage', version?.lineage && <code>{version.lineage}</code>],
          ]}
        />
      </Card>
    </>
  );
}

function Body({ state }: { state: StateSummary }): JSX.Element {
  const address = useAddress();
  const { id } = state;
  const [tab] = TABS.find(([name]) => name === address.text('tab')) ?? [];
  const [versions, version] = [useVersions(state), useVersionParameter('version')];
  const showsContents = state.version_count > 0 && (tab === undefined || tab === 'outputs');
  const contents = useData(
    async (call) => (showsContents ? client.stateContents(id, { version }, call) : undefined),
    [id, version, showsContents],
  );
  const shown = showsContents && version !== undefined ? contents.value?.version : versions.latest;
  const tabs = TABS.map(([name, text]) => ({
    text,
    href: pageUrl('/state', { id, tab: name, version, to: name === 'diff' ? version : undefined }),
    current: name === tab,
  }));
  return (
    <>
      <Summary state={state} versions={versions} version={shown} />
      {state.version_count === 0 ? (
        <Card>
          <Empty icon="state" title="No version of this state is stored" />
        </Card>
      ) : (
        <>
          <Tabs label="State" tabs={tabs} />
          {tab === 'timeline' && <Timeline id={id} latestWord={versions.latestWord} />}
          {tab === 'diff' && <DiffTab id={id} versions={versions} />}
          {showsContents && <Contents id={id} versions={versions} data={contents} outputs={tab === 'outputs'} />}
        </>
      )}
    </>
  );
}

export function StatePage(): JSX.Element {
  const id = useAddress().text('id') ?? '';
  const data = useData((call) => client.state(id, call), id);
  const state = data.value;
  const [source = '', ...path] = id.split('/');
  return (
    <Page
      title={path.join('/') || 'State'}
      trail={[
        ['States', pageUrl('/states')],
        [source, pageUrl('/states', { source })],
      ]}
      badges={state && <StateStatus loud state={state} />}
    >
      <Loaded data={data}>{(loaded) => <Body key={loaded.id} state={loaded} />}</Loaded>
    </Page>
  );
}
