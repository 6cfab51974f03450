// What Prometheus and Ansible are given for a host.
import type { JSX } from 'preact';
import type { HostDetail, HostTarget, HostVariable } from '../../../../core/model/fleet-answers.js';
import { OWN_LABEL_PREFIX } from '../../../../core/model/formats.js';
import { Chips, pairsOf } from '../../parts/badge.js';
import { Card } from '../../parts/card.js';
import { Empty } from '../../parts/empty.js';
import { GroupLinks } from '../../parts/links.js';
import { Table, type Column } from '../../parts/table.js';
import { Value } from '../../parts/value.js';

/** Kabang's own labels repeat the declaration. */
function plainLabels({ labels }: HostTarget): string[] {
  return pairsOf(labels).filter((pair) => !pair.startsWith(OWN_LABEL_PREFIX));
}

const TARGET_COLUMNS: Column<HostTarget>[] = [
  { title: 'Target', fit: 'tight', cell: ({ target }) => <code>{target}</code> },
  { title: 'Labels', cell: (target) => plainLabels(target).length > 0 && <Chips items={plainLabels(target)} /> },
];

const VARIABLE_COLUMNS: Column<HostVariable>[] = [
  { title: 'Variable', cell: ({ name }) => <code>{name}</code> },
  { title: 'Value', cell: ({ value }) => <Value of={value} /> },
  { title: 'Declared on', cell: ({ from }) => from },
];

export function Consumers({ host: { targets, groups, variables, disabled } }: { host: HostDetail }): JSX.Element {
  const isInDoubt = disabled !== null && disabled !== 'maintenance';
  const note = isInDoubt
    ? 'as declared; no play reaches the host'
    : "as declared; the host's own comes first, and wins";
  return (
    <>
      <Card title="Ansible groups" padded>
        {groups.length > 0 ? <GroupLinks names={groups} /> : <p class="muted">The inventory leaves it out.</p>}
      </Card>
      {variables.length > 0 && (
        <Card title="Ansible variables" note={note}>
          <Table columns={VARIABLE_COLUMNS} rows={variables} keyOf={JSON.stringify} />
        </Card>
      )}
      <Card title="Prometheus targets" note="by the route that lists them">
        {targets.length === 0 ? (
          <Empty icon="target" title="No route lists this host" />
        ) : (
          <Table
            columns={TARGET_COLUMNS}
            rows={targets}
            keyOf={JSON.stringify}
            sections={{ name: ({ route }) => route, heading: ({ route }) => route }}
          />
        )}
      </Card>
    </>
  );
}
