import type { JSX } from 'preact';
import { useState } from 'preact/hooks';
import type { RequestOptions } from '../../../core/client/client.js';
import type { AttributeHit } from '../../../core/model/attribute-search.js';
import { pageUrl, useAddress, usePaging } from '../data/address.js';
import { get } from '../data/api.js';
import { useData } from '../data/use-data.js';
import { Badge } from '../parts/badge.js';
import { Card } from '../parts/card.js';
import { Empty } from '../parts/empty.js';
import { Loaded } from '../parts/loaded.js';
import { Page } from '../parts/page.js';
import { Pager } from '../parts/pager.js';
import { Table, type Column } from '../parts/table.js';
import { ParameterTabs } from '../parts/tabs.js';
import { TextBox } from '../parts/text-box.js';
import { Value } from '../parts/value.js';
import { counted, formatPath, formatTime } from '../text/format.js';
import './search.css';
import { DeposedBadge } from './states/deposed.js';
import { useLatestWord, VersionMark } from './states/state-status.js';
import { versionName } from './states/versions.js';

const MOST_SUGGESTIONS = 50;
const CRITERIA = ['type', 'name', 'key', 'value', 'tf_version'];

function Holder({ hit: { state: id, status, version, address, deposed } }: { hit: AttributeHit }): JSX.Element {
  const [isHistory, word] = [useAddress().text('history') === 'true', useLatestWord({ id, status })];
  const terraform = version.terraform_version && `Terraform ${version.terraform_version}`;
  const facts = [id, versionName(version), isHistory ? formatTime(version.modified_at) : terraform];
  return (
    <>
      <a class="mono" href={pageUrl('/state', { id, version: version.id, address })}>
        {address}
      </a>{' '}
      {deposed && <DeposedBadge id={deposed} />}{' '}
      {version.current && (isHistory || word !== 'current') && <VersionMark word={word} />}{' '}
      {status !== 'loaded' && <Badge tone="warn">state {status}</Badge>}
      <div class="muted small">{facts.filter(Boolean).join(' · ')}</div>
    </>
  );
}

function Found({ hit: { value, excerpts, places } }: { hit: AttributeHit }): JSX.Element {
  if (places === 0) return <Value of={value} />;
  return (
    <>
      {excerpts.map(({ path, before, match, after }, at) => (
        <div key={at} class="excerpt">
          <code class="value">
            {path.length > 0 && <span class="muted">{formatPath(path)} = </span>}
            {before}
            <mark>{match}</mark>
            {after}
          </code>
        </div>
      ))}
      {places > excerpts.length && (
        <div class="muted small">and in {counted(places - excerpts.length, 'more place')}</div>
      )}
    </>
  );
}

const COLUMNS: Column<AttributeHit>[] = [
  { title: 'Resource', cell: (hit) => <Holder hit={hit} /> },
  { title: 'Attribute', fit: 'tight', cell: ({ key }) => <code>{key}</code> },
  { title: 'Value', cell: (hit) => <Found hit={hit} /> },
];

interface PickerProps {
  label: string;
  name: string;
  load: (call: RequestOptions) => Promise<string[]>;
  /** What the list depends on. */
  within?: string;
}

/** Its list covers all history, so it is fetched only while the box is in use. */
function Picker({ label, name, load, within }: PickerProps): JSX.Element {
  const [wanted, setWanted] = useState(false);
  const { value: all = [] } = useData((call) => (wanted ? load(call) : Promise.resolve([])), [wanted, within]);
  const text = useAddress().text(name)?.trim() ?? '';
  const list = `suggested-${name}`;
  return (
    <>
      <TextBox
        {...{ label, name, list }}
        placeholder="Any"
        onFocus={() => setWanted(true)}
        onBlur={() => setWanted(false)}
      />
      <datalist id={list}>
        {all
          .filter((value) => value.includes(text))
          .slice(0, MOST_SUGGESTIONS)
          .map((value) => (
            <option key={value} value={value} />
          ))}
      </datalist>
    </>
  );
}

function Results(): JSX.Element {
  const address = useAddress();
  const paging = usePaging(20);
  const query = {
    ...Object.fromEntries(CRITERIA.map((name) => [name, address.text(name)])),
    history: address.text('history'),
    ...paging,
  };
  return (
    <Loaded data={useData((call) => get('/api/ui/search', query, call), query)}>
      {({ total, hits }) =>
        total === 0 ? (
          <Empty icon="search" title="No attribute matches">
            Try less text, or fewer filters. Secrets are not stored, so they are never found.
          </Empty>
        ) : (
          <>
            <Table
              columns={COLUMNS}
              rows={hits}
              keyOf={({ version, address: place, deposed, key }) => `${version.id} ${place} ${deposed} ${key}`}
            />
            <Pager total={total} noun="attribute" {...paging} />
          </>
        )
      }
    </Loaded>
  );
}

export function SearchPage(): JSX.Element {
  const address = useAddress();
  const type = address.text('type')?.trim();
  return (
    <Page
      title="Attributes"
      lead="Search the attributes of every resource, in every state."
      actions={
        <ParameterTabs
          compact
          label="Versions searched"
          name="history"
          usual="Current"
          others={{ true: 'All history' }}
        />
      }
    >
      <div class="toolbar">
        <Picker label="Resource type" name="type" load={(call) => get('/api/resource/types', {}, call)} />
        <Picker label="Resource name" name="name" load={(call) => get('/api/resource/names', {}, call)} />
        <Picker
          label="Attribute"
          name="key"
          within={type}
          load={(call) => get('/api/attribute/keys', { resource_type: type }, call)}
        />
        <TextBox label="Value" name="value" placeholder="Any" />
        <Picker label="Terraform version" name="tf_version" load={(call) => get('/api/tf_versions', {}, call)} />
      </div>
      <Card>
        {CRITERIA.some((name) => address.text(name)?.trim()) ? (
          <Results />
        ) : (
          <Empty icon="search" title="Fill in any box">
            Each matches part of the text, and minds its case. A whole IP address in Value matches only that address.
          </Empty>
        )}
      </Card>
    </Page>
  );
}
