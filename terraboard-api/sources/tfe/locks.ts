// A workspace is locked by a run, by Terraform on somebody's machine, or by a person who wants no runs for a while.
// A person's lock, and that of a run that waits to be confirmed, can last for weeks over a state that is whole.
import type { z } from 'zod';
import type { Lock } from '../../../core/model/status.js';
import { runSchema, versionSchema, type Workspace } from './schemas.js';

/** The statuses in which a run waits for a person, and has written nothing. */
const WAITING = new Set([
  'pending',
  'planned',
  'cost_estimated',
  'policy_checked',
  'policy_override',
  'policy_soft_failed',
  'post_plan_completed',
  'post_plan_awaiting_decision',
]);

/** The reason that the command line gives. It locks in the name of its user. */
const COMMAND_LINE = /^Locked by (?:Terraform|OpenTofu)$/;

/** Gives undefined for what is not there, or may not be seen. */
type Ask = <Data>(path: string, schema: z.ZodType<Data>) => Promise<Data | undefined>;

/** Whatever cannot be told counts as an apply under way. */
async function isIdle({ attributes, relationships }: Workspace, ask: Ask): Promise<boolean> {
  const reason = attributes['locked-reason'];
  if (COMMAND_LINE.test(reason ?? '')) return false;

  const holder = relationships['locked-by']?.data;
  const isRun = holder?.type === 'runs';
  const run = isRun ? holder : relationships['current-run']?.data;
  if (run) {
    const status = (await ask(`/runs/${encodeURIComponent(run.id)}`, runSchema))?.attributes.status;
    // A run goes on applying if somebody takes its lock by force.
    if (!status || (isRun ? !WAITING.has(status) : status === 'applying')) return false;
  }

  const current = relationships['current-state-version']?.data;
  if (!current) return true;
  const version = await ask(`/state-versions/${encodeURIComponent(current.id)}`, versionSchema);
  // A server that tells neither the reason nor the flag does not show whether the command line holds the lock.
  const mayBeCommandLine = reason === undefined && attributes['execution-mode'] === 'local';
  return version !== undefined && !(version.attributes.intermediate ?? mayBeCommandLine);
}

export async function lockOf(workspace: Workspace, organization: string, ask: Ask): Promise<Lock | undefined> {
  const { name, locked, 'locked-reason': info } = workspace.attributes;
  if (!locked) return undefined;
  const who = workspace.relationships['locked-by']?.data?.id;
  const idle = await isIdle(workspace, ask);
  return { id: `${organization}/${name}`, ...(who && { who }), ...(info && { info }), ...(idle && { idle }) };
}
