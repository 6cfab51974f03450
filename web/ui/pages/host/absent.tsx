// In place of a host: why a name or an address leads to none, or to several, and which hosts may have been meant.
import type { JSX } from 'preact';
import type { ApiError } from '../../../../core/model/errors.js';
import { get } from '../../data/api.js';
import { useAsOf } from '../../data/as-of.js';
import { useData } from '../../data/use-data.js';
import { Card } from '../../parts/card.js';
import { Empty } from '../../parts/empty.js';
import { FindingsCard } from '../../parts/finding-list.js';
import { Loaded } from '../../parts/loaded.js';
import { Table } from '../../parts/table.js';
import { HOST_COLUMNS } from '../host-status.js';

export function Absent({ name, refusal }: { name: string; refusal: ApiError }): JSX.Element {
  const at = useAsOf();
  const data = useData((call) => get('/api/ui/absence', { name, at }, call), name);
  // The near names are links below.
  const [why] = refusal.details.split(' Near names: ');
  return (
    <>
      <Card>
        <Empty icon="host" tone="warn" title={refusal.error}>
          {why}
        </Empty>
      </Card>
      <Loaded data={data}>
        {({ hosts, findings }) => (
          <>
            <FindingsCard findings={findings} />
            {hosts.length > 0 && (
              <Card title={refusal.status === 409 ? 'Hosts with this address' : 'Near names'}>
                <Table columns={HOST_COLUMNS} rows={hosts} keyOf={({ hostname }) => hostname} />
              </Card>
            )}
          </>
        )}
      </Loaded>
    </>
  );
}
