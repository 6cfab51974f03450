// How a status is shown, wherever a host or a run has one.
import type { JSX } from 'preact';
import type { AutomationStatus, HostAutomation, RunStatus } from '../../../../core/model/automation.js';
import { pageUrl } from '../../data/address.js';
import { Badge, type Tone } from '../../parts/badge.js';
import './automations.css';

/** The gravest first. `assumed` is not green: nothing has shown that such a host is configured. */
export const STATUSES: Readonly<Record<AutomationStatus, { tone: Tone; means: string }>> = {
  failed: { tone: 'bad', means: 'A task failed. It is not tried again until the host changes or someone asks.' },
  unreachable: { tone: 'warn', means: 'Ansible could not connect. It is tried again until reach-timeout has passed.' },
  skipped: { tone: 'warn', means: 'The play ended without running a task on the host.' },
  running: { tone: 'accent', means: 'The host is in a run.' },
  due: { tone: 'accent', means: 'The host is new or has changed, and waits for a run.' },
  assumed: { tone: 'plain', means: 'The host was there before the automation. Nothing runs on it until it changes.' },
  configured: { tone: 'good', means: 'The play succeeded on what the host declares.' },
};

export const GRAVEST_FIRST = Object.keys(STATUSES) as AutomationStatus[];

/** What a run's own status says of its hosts. */
export function resultImpliedBy(status: RunStatus): AutomationStatus {
  if (status === 'succeeded') return 'configured';
  return status === 'running' || status === 'failed' || status === 'unreachable' ? status : 'due';
}

const RUN_TONES = { succeeded: 'good', refused: 'bad', postponed: 'plain', interrupted: 'warn' } as const;

export function toneOf(status: AutomationStatus | RunStatus): Tone {
  return status in STATUSES ? STATUSES[status as AutomationStatus].tone : RUN_TONES[status as keyof typeof RUN_TONES];
}

export function Status({ of }: { of: AutomationStatus | RunStatus }): JSX.Element {
  return <Badge tone={toneOf(of)}>{of}</Badge>;
}

/** One status for all of a host's automations: the gravest. It says whose, or `running` would pass for the machine's. */
export function verdictOn(standings: readonly HostAutomation[]): readonly [text: string, Tone] | undefined {
  const status = GRAVEST_FIRST.find((each) => standings.some((standing) => standing.status === each));
  if (!status) return undefined;
  const names = standings.filter((each) => each.status === status).map(({ automation }) => automation);
  const whose = names.length > 1 && names.length === standings.length ? 'all' : names.join(', ');
  return [`${whose} ${status}`, toneOf(status)];
}

export function AutomationLink({ name }: { name: string }): JSX.Element {
  return (
    <a class="strong" href={pageUrl('/automation', { id: name })}>
      {name}
    </a>
  );
}

export function RunLink({ id }: { id: number }): JSX.Element {
  return (
    <a class="link" href={pageUrl('/run', { id })}>
      Run {id}
    </a>
  );
}

/** What a runner or a task said, with its own line breaks. */
export function Said({ text }: { text: string | null | undefined }): JSX.Element | null {
  return text ? <p class="said mono">{text}</p> : null;
}
