import type { JSX } from 'preact';
import { usePaging } from '../../data/address.js';
import { get } from '../../data/api.js';
import { useData } from '../../data/use-data.js';
import { Card } from '../../parts/card.js';
import { Loaded } from '../../parts/loaded.js';
import { Pager } from '../../parts/pager.js';
import { Snippet } from '../../parts/snippet.js';
import { Table } from '../../parts/table.js';
import { HOST_COLUMNS } from '../host-status.js';
import { CheckedSnippet, PREVIEWED, Refused } from './preview.js';
import { Reach } from './reach.js';
import { inventorySource, trialCommand, type Connection } from './snippets.js';

export function AnsibleSetup(connection: Connection): JSX.Element {
  const paging = usePaging(PREVIEWED);
  const query = { ...connection.filters, address: connection.address, ...paging };
  const data = useData((call) => get('/api/ui/inventory', query, call), query);
  return (
    <>
      <Card title="Inventory source" padded>
        <div class="stack">
          <p>
            <code>kabang awx init DIR</code> writes the plugin into a project. Put this in its <code>kabang.yml</code>,
            and name that file in AWX's inventory source.
          </p>
          <Reach usual="ip" />
          <CheckedSnippet preview={data} name="kabang.yml" text={inventorySource(connection)} />
          <p>
            To try it, run this in the project
            {connection.needsToken && (
              <>
                , with a <code>discovery</code> token in the file <code>~/kabang.token</code>
              </>
            )}
            .
          </p>
          <Snippet plain name="shell" text={trialCommand(connection)} />
        </div>
      </Card>
      <Card title="Hosts that Ansible gets">
        <Loaded data={data}>
          {({ refusal, total, hosts }) =>
            refusal ? (
              <Refused by={refusal} effect="A sync fails, and AWX keeps the hosts that it has." />
            ) : (
              <>
                <Table columns={HOST_COLUMNS} rows={hosts} keyOf={({ hostname }) => hostname} />
                <Pager total={total} noun="host" {...paging} />
              </>
            )
          }
        </Loaded>
      </Card>
    </>
  );
}
