import type { JSX } from 'preact';
import { pageUrl } from '../../data/address.js';
import { client } from '../../data/api.js';
import { useData } from '../../data/use-data.js';
import { Card } from '../../parts/card.js';
import { Empty } from '../../parts/empty.js';
import { Loaded } from '../../parts/loaded.js';
import { Snippet } from '../../parts/snippet.js';
import { Table } from '../../parts/table.js';
import { previewNote } from '../../text/format.js';
import { HOST_COLUMNS } from '../host-status.js';
import { Reach } from './reach.js';
import { inventorySource, type Connection } from './snippets.js';

function Hosts({ filters }: Pick<Connection, 'filters'>): JSX.Element {
  const data = useData((call) => client.hosts({ ...filters, limit: 20 }, call), filters);
  const all = (
    <a class="link" href={pageUrl('/hosts', filters)}>
      Open in Hosts
    </a>
  );
  return (
    <Card
      title="Matching hosts"
      note={data.value && previewNote(data.value.hosts.length, data.value.total)}
      action={all}
    >
      <Loaded data={data}>
        {({ total, hosts }) =>
          total === 0 ? (
            <Empty icon="search" tone="warn" title="No host matches">
              A sync would fail on this, so that AWX deletes nothing.
            </Empty>
          ) : (
            <Table columns={HOST_COLUMNS} rows={hosts} keyOf={({ hostname }) => hostname} />
          )
        }
      </Loaded>
    </Card>
  );
}

export function AnsibleSetup(connection: Connection): JSX.Element {
  return (
    <>
      <Card title="Inventory source" padded>
        <div class="stack">
          <p>
            <code>kabang awx init DIR</code> writes the plugin into a project. Put this in its <code>kabang.yml</code>,
            and name that file in AWX's inventory source.
          </p>
          <Reach usual="ip" />
          <Snippet name="kabang.yml" text={inventorySource(connection)} />
          <p>
            To try it: <code>ansible-inventory -i kabang.yml --playbook-dir . --graph</code>
          </p>
        </div>
      </Card>
      <Hosts filters={connection.filters} />
    </>
  );
}
