// Who calls an application, and whom it calls.
import type { JSX } from 'preact';
import type { ApplicationFields } from '../../../../../core/model/declaration.js';
import type { Dependency, DependencyList, Party } from '../../../../../core/model/dependencies.js';
import { client } from '../../../data/api.js';
import { useAsOf } from '../../../data/as-of.js';
import { useData } from '../../../data/use-data.js';
import { Badge } from '../../../parts/badge.js';
import { Card } from '../../../parts/card.js';
import { Fold } from '../../../parts/fold.js';
import { Failure } from '../../../parts/loaded.js';
import { Table, type Column } from '../../../parts/table.js';
import { counted, formatCount } from '../../../text/format.js';
import { calleeOf, callerOf, neighboursOf } from './neighbours.js';
import { partyUrl, Picture } from './picture.js';

const MOST_CALLS = 200;

function PartyLink({ party }: { party: Party }): JSX.Element {
  return (
    <div>
      <a href={partyUrl(party)}>{party.id}</a> <span class="muted">{party.environment}</span>
    </div>
  );
}

function Notes({ outcome, total_callees: total, warnings }: Dependency): JSX.Element {
  return (
    <span class="chips">
      {outcome === 'ambiguous' && <Badge>one of {formatCount(total)}</Badge>}
      {warnings.map((code) => (
        <Badge key={code} tone="warn" icon="warning">
          {code}
        </Badge>
      ))}
    </span>
  );
}

const CALLER: Column<Dependency> = { title: 'Caller', cell: ({ caller }) => <PartyLink party={caller} /> };
const OUTBOUND: Column<Dependency> = { title: 'Outbound', cell: ({ outbound }) => <code>{outbound}</code> };
const CALLEE: Column<Dependency> = {
  title: 'Served by',
  cell: ({ callees }) =>
    callees.length > 0 ? (
      <div>
        {callees.map((party) => (
          <PartyLink party={party} />
        ))}
      </div>
    ) : (
      <span class="muted">external</span>
    ),
};
const NOTES: Column<Dependency> = {
  title: 'Notes',
  cell: (call) => (call.outcome === 'ambiguous' || call.warnings.length > 0) && <Notes {...call} />,
};

function List({
  title,
  list,
  columns,
}: {
  title: string;
  list: DependencyList;
  columns: Column<Dependency>[];
}): JSX.Element | null {
  const { total, dependencies } = list;
  if (total === 0) return null;
  const cut = total > dependencies.length ? `, of which these are the first ${dependencies.length}` : '';
  return (
    <Fold
      summary={
        <span>
          {title}{' '}
          <span class="muted">
            {counted(total, 'outbound')}
            {cut}
          </span>
        </span>
      }
    >
      <Table
        columns={columns}
        rows={dependencies}
        keyOf={({ caller, outbound }) => JSON.stringify([caller, outbound])}
      />
    </Fold>
  );
}

/** Nothing for an application that neither calls nor is called. */
export function CallsCard({
  of: { project, service, application, environment },
}: {
  of: ApplicationFields;
}): JSX.Element | null {
  const query = { project, service, application, environment, at: useAsOf(), limit: MOST_CALLS };
  const data = useData(
    (call) =>
      Promise.all([
        client.dependencies({ ...query, side: 'callee' }, call),
        client.dependencies({ ...query, side: 'caller' }, call),
      ]),
    query,
  );
  if (data.busy) return <div hidden aria-busy="true" />;
  if (!data.value)
    return (
      <Card title="Who calls whom">
        <Failure {...data} />
      </Card>
    );
  const [incoming, outgoing] = data.value;
  if (incoming.total + outgoing.total === 0) return null;
  return (
    <Card title="Who calls whom" note="As the outbounds declare it">
      <Picture
        name={application}
        environment={environment}
        callers={neighboursOf(incoming, callerOf)}
        callees={neighboursOf(outgoing, calleeOf)}
      />
      <List title="Called by" list={incoming} columns={[CALLER, OUTBOUND, NOTES]} />
      <List title="Calls" list={outgoing} columns={[OUTBOUND, CALLEE, NOTES]} />
    </Card>
  );
}
