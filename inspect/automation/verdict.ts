// What a host's status with an automation means to someone who waits for it.
import { isDone } from '../../automation/entry.js';
import type { AutomationSummary, HostAutomation } from '../../core/model/automation.js';

export interface Verdict {
  readonly automation: string;
  readonly hostname: string;
  /** `failed` is all that needs a person. `pending` may yet go either way by itself. */
  readonly outcome: 'passed' | 'failed' | 'pending';
  /** Null while the server has none. */
  readonly standing: HostAutomation | null;
  /** What the status leaves unsaid. */
  readonly note: string | null;
}

/** One host with one automation. */
export interface Position {
  readonly automation: AutomationSummary;
  readonly standing: HostAutomation;
}

/** A pause lets the run that is under way end. */
function pauseOf({ automation: { name, paused }, standing: { final, status } }: Position): string | undefined {
  if (!paused || final || status === 'running') return undefined;
  return `${name} is paused: ${paused.reason}. It goes on after "kabang run ${name} --resume".`;
}

function obstacleIn(earlier: Position): string | undefined {
  const { automation, status, final, error } = earlier.standing;
  if (!final) return pauseOf(earlier);
  return isDone(earlier.standing)
    ? undefined
    : `${automation} comes first, and is ${status}${error ? `: ${error}` : '.'}`;
}

/** `earlier` has the same host's positions in the automations that this one comes after. */
export function judge(own: Position, earlier: readonly Position[]): Pick<Verdict, 'outcome' | 'note'> {
  const { automation, hostname, status, final } = own.standing;
  const again = `"kabang run ${automation} --host ${hostname}"`;
  if (!final) {
    const note = pauseOf(own) ?? (status === 'running' ? undefined : earlier.map(obstacleIn).find(Boolean));
    return note ? { outcome: 'failed', note } : { outcome: 'pending', note: null };
  }
  switch (status) {
    case 'configured':
      return { outcome: 'passed', note: null };
    case 'assumed':
      return { outcome: 'passed', note: `Nothing was run on it. To run it all the same: ${again}.` };
    case 'skipped':
      return { outcome: 'failed', note: "Make the play select it, or leave it out of the automation's hosts." };
    default:
      return { outcome: 'failed', note: `It is tried again when it changes, or after ${again}.` };
  }
}
