// How a host is described wherever it is listed.
import type { JSX } from 'preact';
import type { HostSummary } from '../../../core/model/fleet-answers.js';
import { Badge, Dot, type Tone } from '../parts/badge.js';
import { HostLink } from '../parts/links.js';
import type { Column } from '../parts/table.js';

/** The one thing most worth saying of it. */
export function conditionOf({ disabled, applications }: HostSummary): readonly [text: string, Tone] {
  if (disabled && disabled !== 'maintenance') return [disabled.replace('-', ' '), 'bad'];
  if (applications.some(({ join }) => join === 'ambiguous')) return ['ambiguous', 'bad'];
  if (applications.some(({ join, adopted }) => join === 'missing' && !adopted)) return ['no application', 'bad'];
  if (disabled) return ['maintenance', 'warn'];
  if (applications.every(({ held }) => held)) return ['held', 'warn'];
  return applications.some(({ status }) => status === 'provisioning') ? ['provisioning', 'accent'] : ['active', 'good'];
}

export function Held(): JSX.Element {
  return (
    <Badge tone="warn" title="Gone from its state, but its removal is not yet certain">
      held
    </Badge>
  );
}

export function valuesOf({ applications }: HostSummary, field: 'ip' | 'environment' | 'zone'): string {
  return [...new Set(applications.flatMap((each) => each[field] ?? []))].join(', ');
}

export function Condition({ host }: { host: HostSummary }): JSX.Element {
  const [text, tone] = conditionOf(host);
  return <Dot tone={tone}>{text}</Dot>;
}

type Membership = HostSummary['applications'][number];

/** A name can stand for several machines. Each keeps its own address, environment and zone. */
export function machinesOf(host: HostSummary): HostSummary[] {
  if (!host.contested) return [host];
  const keyOf = ({ ip, environment }: Membership): string => JSON.stringify([environment, ip]);
  const keys = [...new Set(host.applications.map(keyOf))].sort();
  return keys.map((key) => ({ ...host, applications: host.applications.filter((each) => keyOf(each) === key) }));
}

/** Such as `10.0.0.1 · prod`, for each machine. */
export function traitsOf(host: HostSummary, fields: readonly Parameters<typeof valuesOf>[1][]): string[] {
  const traits = (machine: HostSummary): string[] => fields.map((field) => valuesOf(machine, field)).filter(Boolean);
  return machinesOf(host).map((machine) => traits(machine).join(' · '));
}

function Address({ host }: { host: HostSummary }): JSX.Element {
  const machines = machinesOf(host);
  return (
    <>
      {machines.map((machine, at) => (
        <div key={at}>
          {valuesOf(machine, 'ip') ? (
            <code>{valuesOf(machine, 'ip')}</code>
          ) : (
            <span class="muted">{host.disabled === 'address-taken' ? 'taken' : 'none yet'}</span>
          )}
          {machines.length > 1 && <span class="muted"> {valuesOf(machine, 'environment')}</span>}
        </div>
      ))}
    </>
  );
}

export const HOST_COLUMNS: Column<HostSummary>[] = [
  { title: 'Host', cell: ({ hostname }) => <HostLink name={hostname} /> },
  { title: 'IP address', cell: (host) => <Address host={host} /> },
  { title: 'Status', fit: 'tight', cell: (host) => <Condition host={host} /> },
];
