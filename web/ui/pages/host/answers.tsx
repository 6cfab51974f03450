// What somebody on call asks first: is it declared, is it configured, is it up, and what changed last?
import type { ComponentChildren, JSX } from 'preact';
import type { HostAutomation } from '../../../../core/model/automation.js';
import type { Scraping } from '../../../../core/model/coverage.js';
import { DISABLED_TEXTS } from '../../../../core/model/disabled.js';
import { changeTexts, verbOf, type ChangeText } from '../../../../core/model/event-text.js';
import type { HostDetail } from '../../../../core/model/fleet-answers.js';
import { pageUrl } from '../../data/address.js';
import { client } from '../../data/api.js';
import { useAsOf } from '../../data/as-of.js';
import { useLive } from '../../data/live.js';
import { useData } from '../../data/use-data.js';
import type { Tone } from '../../parts/badge.js';
import { Icon, type IconName } from '../../parts/icon.js';
import { Age } from '../../parts/time.js';
import { formatTime } from '../../text/format.js';
import { GRAVEST_FIRST, RunLink, verdictOn } from '../automations/status.js';
import { Scraped, verdictOnTargets, type Health } from '../health/health.js';
import { conditionOf } from '../host-status.js';
import './answers.css';

interface Answer {
  says: ComponentChildren;
  /** Green only for what has been seen to be so. */
  tone?: Tone;
  because?: ComponentChildren;
}

const LOADING: Answer = { says: '…' };

function unknown(because: ComponentChildren): Answer {
  return { says: 'not known', because };
}

function isDeclared(host: HostDetail): Answer {
  const [says, tone] = conditionOf(host);
  if (host.disabled) return { says, tone, because: `Nothing may run on it, because ${DISABLED_TEXTS[host.disabled]}.` };
  if (says === 'held') {
    return {
      says,
      tone,
      because: 'It has left its state, and is kept until that is certain. No automation runs on it.',
    };
  }
  const unread = host.findings.find(
    ({ code, state }) =>
      code === 'source-unreachable' ||
      (code === 'state-unreadable' && host.applications.some((each) => each.state === state)),
  );
  if (unread) {
    const because = `As last read: ${unread.state ?? 'a source'} cannot be read.`;
    return { says, tone: tone === 'bad' ? tone : 'warn', because };
  }
  const unjoined = host.applications.find(({ join, adopted }) => join !== 'joined' && !adopted);
  const states = [...new Set(host.applications.map(({ state }) => state))].join(', ');
  const how = host.applications.every(({ adopted }) => adopted) ? 'Adopted from' : 'In';
  return { says, tone, because: unjoined?.reason ?? `${how} ${states}` };
}

function isConfigured(standings: readonly HostAutomation[] | undefined, anyAutomation: boolean): Answer {
  if (!anyAutomation) {
    return unknown(
      <>
        No automation is set up. <a href={pageUrl('/automations')}>See how to add one</a>.
      </>,
    );
  }
  if (!standings) return unknown('The store does not answer.');
  const [says, tone] = verdictOn(standings) ?? [];
  const [gravest] = GRAVEST_FIRST.flatMap((status) => standings.filter((each) => each.status === status));
  if (!gravest) return unknown('No automation has this host.');
  const { status, waiting, error, run, since } = gravest;
  if (status === 'assumed')
    return { says, tone, because: 'It was there before the automation, and nothing has run on it.' };
  if (waiting) return { says, tone, because: `Waiting: ${waiting}.` };
  if (status === 'due' || run === null) return { says, tone, because: `Because ${gravest.reason}.` };
  const because = (
    <>
      <RunLink id={run} />, <Age of={since} />. {error}
    </>
  );
  return { says, tone, because };
}

/** Such as "Down: jvm. Up: node.", which tells a dead process from a dead machine. */
function jobsByStatus(targets: readonly Scraping[]): string {
  const sentence = (title: 'Down' | 'Up'): string[] => {
    const jobs = new Set(
      targets.flatMap(({ status, job, target }) => (status === title.toLowerCase() ? (job ?? target) : [])),
    );
    return jobs.size > 0 ? [`${title}: ${[...jobs].join(', ')}.`] : [];
  };
  return [...sentence('Down'), ...sentence('Up')].join(' ');
}

function isUp({ value, error, busy }: Health): Answer {
  if (error !== undefined) return unknown('The server could not be asked.');
  if (!value || busy) return LOADING;
  const { servers, targets = [] } = value;
  if (servers.length === 0) {
    return unknown(
      <>
        Add <code>{'prometheus: [{ url: … }]'}</code> to the server's configuration.
      </>,
    );
  }
  const [says, tone] = verdictOnTargets(targets) ?? [];
  const silent = servers.some((server) => server.error) && 'A Prometheus does not answer.';
  if (!says) return unknown(silent || 'It has no metrics port, and Prometheus scrapes nothing else on it.');
  const because = targets.some(({ last_scrape: time }) => time) ? (
    <>
      {jobsByStatus(targets)} {silent} Scraped <Scraped targets={targets} />.
    </>
  ) : (
    silent || 'Prometheus has not scraped it.'
  );
  return { says, tone, because };
}

function changeText({ field, before, after }: ChangeText): string {
  if (before !== undefined && after !== undefined) return `${field} ${before} → ${after}`;
  return after === undefined ? `${field} lost ${before}` : `${field} gained ${after}`;
}

function useLastChange({ hostname: host, contested }: HostDetail): Answer {
  const to = useAsOf();
  const { value, error } = useData((call) => client.events({ host, to, order: 'desc', limit: 1 }, call), host);
  if (error !== undefined) return unknown('The history could not be read.');
  if (!value) return LOADING;
  const [event] = value.events;
  if (!event) return { says: 'none recorded', because: 'Kabang has seen no change of what is declared of it.' };
  const verb = verbOf(event);
  const what = changeTexts(event).map(changeText).join(', ');
  const where = contested && event.environment ? ` in ${event.environment}` : '';
  const by = where + (event.who ? `, by ${event.who}` : '');
  return {
    says: to ? formatTime(event.time) : <Age of={event.time} />,
    tone: 'accent',
    because: verb === 'changed' ? `${what || 'It changed'}${by}` : `It was ${verb}${by}, in ${event.state}.`,
  };
}

function Tile({ question, icon, answer }: { question: string; icon: IconName; answer: Answer }): JSX.Element {
  return (
    <div class={`card tone-${answer.tone ?? 'plain'}`} aria-busy={answer === LOADING}>
      <dt>
        <Icon name={icon} size={14} />
        {question}
      </dt>
      <dd>
        <strong>{answer.says}</strong>
        <p>{answer.because}</p>
      </dd>
    </div>
  );
}

export function Answers({ host, health }: { host: HostDetail; health: Health }): JSX.Element {
  const anyAutomation = useLive().pulse.automations.length > 0;
  const past = useAsOf() && unknown('Past statuses are not kept.');
  return (
    <dl class="answers">
      <Tile question="Declared" icon="state" answer={isDeclared(host)} />
      <Tile question="Configured" icon="run" answer={past || isConfigured(host.automations, anyAutomation)} />
      <Tile question="Up" icon="target" answer={past || isUp(health)} />
      <Tile question="Last change" icon="activity" answer={useLastChange(host)} />
    </dl>
  );
}
