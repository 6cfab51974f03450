// What one version of a state holds: its modules and resources, or its outputs.
import type { JSX } from 'preact';
import type { Output, VersionContents } from '../../../../core/model/history.js';
import type { Resource } from '../../../../core/model/resources.js';
import { compareText } from '../../../../core/model/values.js';
import { useAddress, usePaging } from '../../data/address.js';
import { client } from '../../data/api.js';
import { useData } from '../../data/use-data.js';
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
import { HalfDone, useVersions, versionName, VersionPicker } from './versions.js';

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

function ResourceFold({ resource, open }: { resource: Resource; open: boolean }): JSX.Element {
  const href = useAddress().href({ address: resource.address });
  const summary = (
    <>
      <ResourceAddress {...resource} />
      {resource.mode === 'data' && <Badge>data</Badge>}
      {resource.tainted && <Badge tone="bad">tainted</Badge>}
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
  return (
    <Card title={only && 'One resource'} action={all}>
      <Loaded data={data}>
        {({ total, resources }) => {
          if (total === 0)
            return only ? <Empty icon="search" title={`This version has no ${only}`} /> : <NoMatch noun="resource" />;
          return (
            <>
              {resources.map((resource) => (
                <ResourceFold key={resource.address} resource={resource} open={total === 1} />
              ))}
              {!only && <Pager total={total} noun="resource" {...paging} />}
            </>
          );
        }}
      </Loaded>
    </Card>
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

export function Contents({ id, outputs }: { id: string; outputs: boolean }): JSX.Element {
  const address = useAddress();
  const version = address.number('version');
  const versions = useVersions(id);
  return (
    <Loaded data={useData((call) => client.stateContents(id, { version }, call), version)}>
      {(contents) => (
        <>
          {!contents.version.current && (
            <Notice tone="accent" icon="clock" title={`This is ${versionName(contents.version)}.`}>
              It is not the current version.
            </Notice>
          )}
          <HalfDone versions={versions} shown={[contents.version]} />
          <div class="toolbar">
            <VersionPicker
              label="Version"
              versions={versions}
              chosen={contents.version}
              onChange={(chosen) => address.set({ version: chosen })}
            />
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
      )}
    </Loaded>
  );
}
