// What one version of a state holds: its modules and resources, or its outputs.
import type { JSX } from 'preact';
import type { Output, Version, VersionContents } from '../../../../core/model/history.js';
import type { Deposed, Resource } from '../../../../core/model/resources.js';
import { compareText } from '../../../../core/model/values.js';
import { useAddress, usePaging } from '../../data/address.js';
import { client } from '../../data/api.js';
import { hasStatus } from '../../data/live.js';
import { useData, type Data } from '../../data/use-data.js';
import { Badge } from '../../parts/badge.js';
import { Card } from '../../parts/card.js';
import { Empty, NoMatch } from '../../parts/empty.js';
import { Fold, ResourceAddress } from '../../parts/fold.js';
import { Loaded } from '../../parts/loaded.js';
import { among, Menu } from '../../parts/menu.js';
import { Notice } from '../../parts/notice.js';
import { Pager } from '../../parts/pager.js';
import { Table, type Column } from '../../parts/table.js';
import { SearchBox } from '../../parts/text-box.js';
import { Value } from '../../parts/value.js';
import { formatCount } from '../../text/format.js';
import './contents.css';
import { DeposedBadge } from './deposed.js';
import { HalfDone, NoSuchVersion, versionName, VersionPicker, type Versions } from './versions.js';

type Shown = Resource & Partial<Deposed>;

/** The root module's name is empty, which an address cannot hold. Other modules' start with `module.`. */
const ROOT = 'root';

const OUTPUT_COLUMNS: Column<Output>[] = [
  { title: 'Output', fit: 'tight', cell: ({ module, name }) => <code>{module ? `${module}.${name}` : name}</code> },
  { title: 'Value', cell: ({ value }) => <Value of={value} /> },
];

function Outputs({ outputs }: { outputs: readonly Output[] }): JSX.Element {
  return (
    <Card>
      {outputs.length === 0 ? (
        <Empty icon="arrow" title="This version has no outputs" />
      ) : (
        <Table columns={OUTPUT_COLUMNS} rows={outputs} keyOf={({ module, name }) => `${module} ${name}`} />
      )}
    </Card>
  );
}

function Modules({ contents: { modules, version } }: { contents: VersionContents }): JSX.Element {
  const address = useAddress();
  const entries = [
    { module: undefined, text: 'All modules', count: version.resource_count },
    ...modules.map(({ module, resource_count: count }) => ({ module: module || ROOT, text: module || ROOT, count })),
  ];
  return (
    <nav class="modules" aria-label="Modules">
      {entries.map(({ module, text, count }) => (
        <a
          key={text}
          href={address.href({ module, address: undefined })}
          aria-current={module === address.text('module')}
        >
          <span class="clip" title={text}>
            {text}
          </span>
          <span class="muted">{formatCount(count)}</span>
        </a>
      ))}
    </nav>
  );
}

function ResourceFold({ resource, open }: { resource: Shown; open: boolean }): JSX.Element {
  const href = useAddress().href({ address: resource.address });
  const summary = (
    <>
      <ResourceAddress {...resource} />
      {resource.mode === 'data' && <Badge>data</Badge>}
      {resource.tainted && <Badge tone="bad">tainted</Badge>}
      {resource.deposed && <DeposedBadge id={resource.deposed} />}
    </>
  );
  return (
    <Fold summary={summary} open={open}>
      <dl class="attributes">
        {Object.entries(resource.attributes)
          .sort(([a], [b]) => compareText(a, b))
          .map(([name, value]) => (
            <div key={name}>
              <dt class="mono">{name}</dt>
              <dd>
                <Value of={value} />
              </dd>
            </div>
          ))}
      </dl>
      {!open && (
        <div class="changes-end">
          <a class="link" href={href}>
            Link to this resource
          </a>
        </div>
      )}
    </Fold>
  );
}

function Resources({ id, version }: { id: string; version: number }): JSX.Element {
  const address = useAddress();
  const paging = usePaging();
  const [q, module, only] = ['q', 'module', 'address'].map(address.text);
  const filters = only ? { address: only } : { q, module: module === ROOT ? '' : module, type: address.all('type') };
  const query = { version, ...filters, ...paging };
  const data = useData((call) => client.stateResources(id, query, call), query);
  const all = (
    <a class="link" href={address.href({ address: undefined })}>
      Show all resources
    </a>
  );
  const folds = (shown: Shown[], open: boolean): JSX.Element[] =>
    shown.map((each) => <ResourceFold key={`${each.address} ${each.deposed}`} resource={each} open={open} />);
  const { deposed = [] } = data.value ?? {};
  const none = only ? (
    <Empty icon="search" title={`This version has no ${deposed.length > 0 ? 'live ' : ''}${only}`} />
  ) : (
    <NoMatch noun={deposed.length > 0 ? 'live resource' : 'resource'} />
  );
  return (
    <div class="contents-cards">
      {deposed.length > 0 && (
        <Card title="Deposed objects" note="Replaced, but not yet destroyed">
          {folds(deposed, !!only)}
        </Card>
      )}
      <Card title={only && 'One resource'} action={all}>
        <Loaded data={data}>
          {({ total, resources }) =>
            total === 0 ? (
              none
            ) : (
              <>
                {folds(resources, total === 1)}
                <Pager quiet={!!only} total={total} noun="resource" {...paging} />
              </>
            )
          }
        </Loaded>
      </Card>
    </div>
  );
}

function Filters({ types }: Pick<VersionContents, 'types'>): JSX.Element {
  const address = useAddress();
  return (
    <>
      <SearchBox label="Search addresses" />
      <Menu
        title="Type"
        chosen={address.all('type') ?? []}
        load={among(types.map(({ type }) => type))}
        onChange={(type) => address.set({ type })}
      />
    </>
  );
}

interface Props {
  id: string;
  versions: Versions;
  data: Data<VersionContents | undefined>;
  outputs: boolean;
}

export function Contents({ id, versions, data, outputs }: Props): JSX.Element {
  const address = useAddress();
  const { latest, latestWord } = versions;
  const picker = (chosen?: Version): JSX.Element => (
    <VersionPicker
      label="Version"
      versions={versions}
      chosen={chosen}
      onChange={(version) => address.set({ version })}
    />
  );
  if (hasStatus(data.error, 404)) {
    return (
      <>
        <div class="toolbar">{picker()}</div>
        <NoSuchVersion />
      </>
    );
  }
  return (
    <Loaded data={data}>
      {(contents) =>
        contents && (
          <>
            {latest && contents.version.id !== latest.id && !contents.version.current && (
              <Notice tone="accent" icon="clock" title={`This is ${versionName(contents.version)}.`}>
                The {latestWord} version is <a href={address.href({ version: undefined })}>{versionName(latest)}</a>.
              </Notice>
            )}
            <HalfDone versions={versions} shown={[contents.version]} />
            <div class="toolbar">
              {picker(contents.version)}
              {!outputs && !address.text('address') && <Filters types={contents.types} />}
            </div>
            {outputs ? (
              <Outputs outputs={contents.outputs} />
            ) : (
              <div class="contents">
                <Modules contents={contents} />
                <Resources id={id} version={contents.version.id} />
              </div>
            )}
          </>
        )
      }
    </Loaded>
  );
}
