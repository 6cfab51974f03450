import type { JSX } from 'preact';
import { useState } from 'preact/hooks';
import type { RequestOptions } from '../../../core/client/client.js';
import { parseJson } from '../../../core/client/parse-json.js';
import { quoteInexactNumbers } from '../../../core/model/exact-numbers.js';
import type { LinkedSearchResult } from '../../../core/model/terraboard.js';
import { pageUrl, useAddress, usePaging } from '../data/address.js';
import { get } from '../data/api.js';
import { useData } from '../data/use-data.js';
import { Card } from '../parts/card.js';
import { Empty, NoMatch } from '../parts/empty.js';
import { Loaded } from '../parts/loaded.js';
import { Page } from '../parts/page.js';
import { Pager } from '../parts/pager.js';
import { Table, type Column } from '../parts/table.js';
import { ParameterTabs } from '../parts/tabs.js';
import { TextBox } from '../parts/text-box.js';
import { Value } from '../parts/value.js';

/** The size of the API's pages. */
const PAGE_SIZE = 20;
const MOST_SUGGESTIONS = 50;
const CRITERIA = ['type', 'name', 'key', 'value', 'tf_version'];

const COLUMNS: Column<LinkedSearchResult>[] = [
  {
    title: 'Resource',
    cell: ({ state: id, version, address, serial, tf_version: terraform }) => (
      <>
        <a class="mono" href={pageUrl('/state', { id, version, address })}>
          {address}
        </a>
        <div class="muted small">
          {id} · serial {serial} {terraform && `· Terraform ${terraform}`}
        </div>
      </>
    ),
  },
  { title: 'Attribute', fit: 'tight', cell: (row) => <code>{row.attribute_key}</code> },
  { title: 'Value', cell: ({ attribute_value: json }) => <Value of={parseJson(quoteInexactNumbers(json))} /> },
];

/** The API reads `%` and `_` as SQL's LIKE does. Here text is only text. */
function literal(text: string | undefined): string | undefined {
  return text?.replace(/[\\%_]/g, '\\$&');
}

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
  const text = useAddress().text(name) ?? '';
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
  const paging = usePaging(PAGE_SIZE);
  const query = {
    ...Object.fromEntries(CRITERIA.map((name) => [name, literal(address.text(name))])),
    versionid: address.text('history') && '*',
    page: address.number('page'),
  };
  return (
    <Loaded data={useData((call) => get('/api/ui/search', query, call), query)}>
      {({ total, results }) =>
        total === 0 ? (
          <NoMatch noun="attribute" />
        ) : (
          <>
            <Table
              columns={COLUMNS}
              rows={results}
              keyOf={(row) => `${row.version} ${row.address} ${row.attribute_key}`}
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
  const type = address.text('type');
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
        {CRITERIA.some((name) => address.text(name)) ? (
          <Results />
        ) : (
          <Empty icon="search" title="Fill in any box">
            Each matches part of the text, and minds its case. An IP address in Value finds every resource that uses it.
          </Empty>
        )}
      </Card>
    </Page>
  );
}
