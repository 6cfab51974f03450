// From state to application to hosts to Prometheus jobs and Ansible groups.
import type { ComponentChildren, JSX } from 'preact';
import type { ApplicationDetail, Tally } from '../../../../core/model/pages.js';
import { pageUrl } from '../../data/address.js';
import { useLive } from '../../data/live.js';
import { Icon, type IconName } from '../../parts/icon.js';
import { wrappable } from '../../parts/wrappable.js';
import { counted, formatCount } from '../../text/format.js';
import { conditionOf, valuesOf } from '../host-status.js';
import './path-diagram.css';

const MOST = { states: 3, hosts: 5, lines: 12 };
/** The height of a list's heading and margins, in its lines. */
const FRAME_LINES = 3.5;

interface Node {
  icon: IconName;
  name: string;
  detail?: string;
  href?: string;
  /** A tone's class, `chosen`, or `absent`. */
  look?: string;
}

/** How a stage shares its height among its nodes. So where each one is needs no measuring. */
type Shares = readonly number[];

function evenly(nodes: readonly Node[]): Shares {
  return nodes.map(() => 1);
}

function middlesOf(shares: Shares): number[] {
  const sum = (some: Shares): number => some.reduce((total, share) => total + share, 0);
  return shares.map((share, at) => ((sum(shares.slice(0, at)) + share / 2) / sum(shares)) * 100);
}

interface StageProps {
  title: string;
  shares: Shares;
  children: ComponentChildren;
}

function Stage({ title, shares, children }: StageProps): JSX.Element {
  return (
    <div class="path-stage">
      <h2>{title}</h2>
      <ul style={{ '--rows': shares.map((share) => `${share}fr`).join(' ') }}>{children}</ul>
    </div>
  );
}

function Nodes({ title, nodes }: { title: string; nodes: readonly Node[] }): JSX.Element {
  return (
    <Stage title={title} shares={evenly(nodes)}>
      {nodes.map(({ icon, name, detail, href, look = '' }) => (
        <li key={name}>
          <a class={`path-node ${look}`} href={href}>
            <Icon name={icon} />
            <span class="strong">{wrappable(name)}</span>
            {detail && <span class="muted small">{detail}</span>}
          </a>
        </li>
      ))}
    </Stage>
  );
}

function curve(left: number, start: number, right: number, end: number): string {
  const middle = (left + right) / 2;
  return `M${left} ${start}C${middle} ${start} ${middle} ${end} ${right} ${end}`;
}

/** From the middle of each node to that of the next. Between two crowds they meet in one point, so that none cross. */
function Wires({ from, to }: { from: readonly number[]; to: readonly number[] }): JSX.Element {
  const curves =
    from.length > 1 && to.length > 1
      ? [...from.map((start) => curve(0, start, 55, 50)), ...to.map((end) => curve(55, 50, 100, end))]
      : from.flatMap((start) => to.map((end) => curve(0, start, 100, end)));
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
  hrefOf?: (name: string) => string;
}

function Outcome({ icon, title, unit, tallies, more, hrefOf }: OutcomeProps): JSX.Element {
  return (
    <div class={tallies.length > 0 ? 'path-outcome' : 'path-outcome absent'}>
      <h3>
        <Icon name={icon} /> {title} <span>{tallies.length > 0 ? unit : 'none'}</span>
      </h3>
      {tallies.length > 0 && (
        <ul tabIndex={0} aria-label={title}>
          {tallies.map(({ name, count }) => (
            <li key={name}>
              <a href={hrefOf?.(name)}>
                <code>{wrappable(name)}</code>
              </a>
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
      detail: [valuesOf(host, 'ip'), tone !== 'good' && condition].filter(Boolean).join(' · '),
      href: pageUrl('/host', { name: host.hostname }),
      look: `tone-${tone}`,
    };
  });
  const hosts = withRest(shownHosts, total, 'host');
  const atHosts = middlesOf(evenly(hosts));
  const lists = [jobs, groups];
  const outcomes = lists.map(({ length }) => FRAME_LINES + Math.min(length, MOST.lines));

  return (
    <figure class="path card" aria-label="From state to Prometheus and Ansible">
      <Nodes title="State" nodes={states} />
      <Wires from={middlesOf(evenly(states))} to={[50]} />
      <Nodes title="Application" nodes={[application]} />
      <Wires from={[50]} to={atHosts} />
      <Nodes title="Hosts" nodes={hosts} />
      <Wires from={atHosts} to={middlesOf(outcomes).filter((_, at) => lists[at]?.length)} />
      <Stage title="Discovered as" shares={outcomes}>
        <li>
          <Outcome icon="target" title="Prometheus jobs" unit="targets" tallies={jobs} />
        </li>
        <li>
          <Outcome
            icon="group"
            title="Ansible groups"
            unit="hosts"
            tallies={groups}
            more={detail.more_groups}
            hrefOf={(id) => pageUrl('/group', { id })}
          />
        </li>
      </Stage>
    </figure>
  );
}
