// From state to application to hosts to Prometheus jobs and Ansible groups.
import type { ComponentChildren, JSX } from 'preact';
import type { ApplicationDetail, Tally } from '../../../../core/model/pages.js';
import { pageUrl } from '../../data/address.js';
import { useLive } from '../../data/live.js';
import { Icon, type IconName } from '../../parts/icon.js';
import { counted, formatCount } from '../../text/format.js';
import { conditionOf, valuesOf } from '../host-status.js';
import './path-diagram.css';

const MOST = { states: 3, hosts: 5 };

interface Node {
  icon: IconName;
  name: string;
  detail?: string;
  href?: string;
  /** A tone's class, `chosen`, or `absent`. */
  look?: string;
}

function Stage({ title, children }: { title: string; children: ComponentChildren }): JSX.Element {
  return (
    <div class="path-stage">
      <h2>{title}</h2>
      <ul>{children}</ul>
    </div>
  );
}

function Nodes({ title, nodes }: { title: string; nodes: readonly Node[] }): JSX.Element {
  return (
    <Stage title={title}>
      {nodes.map(({ icon, name, detail, href, look = '' }) => (
        <li key={name}>
          <a class={`path-node ${look}`} href={href} title={name}>
            <Icon name={icon} />
            <span class="clip strong">{name}</span>
            {detail && <span class="clip muted small">{detail}</span>}
          </a>
        </li>
      ))}
    </Stage>
  );
}

interface WiresProps {
  from: number;
  to: number;
  joins?: (from: number, to: number) => boolean;
}

/** A stage shares its height equally among its nodes, so where each one is needs no measuring. */
function Wires({ from, to, joins = () => true }: WiresProps): JSX.Element {
  const middles = (count: number): number[] => Array.from({ length: count }, (_, at) => ((at + 0.5) / count) * 100);
  const curves = middles(from).flatMap((start, left) =>
    middles(to).flatMap((end, right) => (joins(left, right) ? `M0 ${start}C55 ${start} 45 ${end} 100 ${end}` : [])),
  );
  return (
    <div class="path-wires">
      <svg viewBox="0 0 100 100" preserveAspectRatio="none" aria-hidden="true">
        <path d={curves.join('')} />
      </svg>
    </div>
  );
}

interface OutcomeProps {
  icon: IconName;
  title: string;
  unit: string;
  tallies: readonly Tally[];
  more?: boolean;
}

function Outcome({ icon, title, unit, tallies, more }: OutcomeProps): JSX.Element {
  return (
    <div class={tallies.length > 0 ? 'path-outcome' : 'path-outcome absent'}>
      <h3>
        <Icon name={icon} /> {title} <span>{tallies.length > 0 ? unit : 'none'}</span>
      </h3>
      {tallies.length > 0 && (
        <ul tabIndex={0} aria-label={title}>
          {tallies.map(({ name, count }) => (
            <li key={name}>
              <code class="clip" title={name}>
                {name}
              </code>
              <span class="muted small">{formatCount(count)}</span>
            </li>
          ))}
          {more && <li class="muted small">and more: see each host</li>}
        </ul>
      )}
    </div>
  );
}

function withRest(nodes: Node[], total: number, icon: 'state' | 'host'): Node[] {
  if (total === 0) return [{ icon, name: `No ${icon}`, look: 'absent' }];
  const rest = total - nodes.length;
  return rest > 0 ? [...nodes, { icon, name: counted(rest, `more ${icon}`), look: 'absent' }] : nodes;
}

export function PathDiagram({ name, detail }: { name: string; detail: ApplicationDetail }): JSX.Element {
  const { chosen, jobs, groups, total } = detail;
  const { reads_states: linksStates } = useLive().pulse.viewer;
  const shownStates = detail.states.slice(0, MOST.states).map((id, at): Node => {
    const role = at === 0 && chosen ? 'declares the application' : 'declares hosts';
    return { icon: 'state', name: id, detail: role, href: linksStates ? pageUrl('/state', { id }) : undefined };
  });
  const states = withRest(shownStates, detail.states.length, 'state');

  const traits = [chosen?.fields.environment, chosen?.fields.deployment].filter(Boolean).join(' · ');
  const application: Node = {
    icon: 'application',
    name,
    ...(chosen ? { detail: traits, look: 'chosen' } : { detail: 'no declaration fits', look: 'absent tone-bad' }),
  };

  const shownHosts = detail.hosts.slice(0, MOST.hosts).map((host): Node => {
    const [condition, tone] = conditionOf(host);
    return {
      icon: 'host',
      name: host.hostname,
      detail: tone === 'good' ? valuesOf(host, 'ip') || 'no IP address' : condition,
      href: pageUrl('/host', { name: host.hostname }),
      look: `tone-${tone}`,
    };
  });
  const hosts = withRest(shownHosts, total, 'host');
  const isScraped = (at: number): boolean => (at < shownHosts.length ? detail.hosts[at]?.targets : jobs)?.length !== 0;

  return (
    <figure class="path card" aria-label="From state to Prometheus and Ansible">
      <Nodes title="State" nodes={states} />
      <Wires from={states.length} to={1} />
      <Nodes title="Application" nodes={[application]} />
      <Wires from={1} to={hosts.length} />
      <Nodes title="Hosts" nodes={hosts} />
      <Wires from={hosts.length} to={2} joins={(host, outcome) => (outcome === 0 ? isScraped(host) : total > 0)} />
      <Stage title="Discovered as">
        <li>
          <Outcome icon="target" title="Prometheus jobs" unit="targets" tallies={jobs} />
        </li>
        <li>
          <Outcome icon="group" title="Ansible groups" unit="hosts" tallies={groups} more={detail.more_groups} />
        </li>
      </Stage>
    </figure>
  );
}
