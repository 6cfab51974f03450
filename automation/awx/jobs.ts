// What AWX calls a unified job: a playbook's run, a workflow's, or an inventory's sync.
import { z } from 'zod';
import { hasStatus, type Awx } from './api.js';

/** A workflow's other steps approve, sync or clean up, and connect to no host. */
export const RUNS_PLAYS = ['job', 'workflow_job'];

export const jobShape = z.object({
  id: z.int(),
  type: z.string(),
  url: z.string(),
  name: z.string(),
  status: z.string(),
  job_explanation: z.string().default(''),
  job_type: z.string().optional(),
  limit: z.string().nullish(),
  job_slice_count: z.int().optional(),
  is_sliced_job: z.boolean().optional(),
  /** JSON text. */
  extra_vars: z.string().optional(),
  /** A workflow lacks it. */
  event_processing_finished: z.boolean().optional(),
});

export type Job = z.output<typeof jobShape>;
export type JobLink = Pick<Job, 'id' | 'type' | 'url'>;

export function hasEnded({ status }: Job): boolean {
  return ['successful', 'failed', 'error', 'canceled'].includes(status);
}

/** It waits for capacity, for another job or for an approval, and has run nothing. */
export function isQueued({ status }: Pick<Job, 'status'>): boolean {
  return ['new', 'pending', 'waiting'].includes(status);
}

export async function cancel(awx: Awx, { url }: JobLink): Promise<void> {
  await awx.post(`${url}cancel/`, z.unknown()).catch((error: unknown) => {
    // It is too late for that: the job has ended. Unless the user is an administrator, AWX says so with a 403.
    if (!hasStatus(error, 405) && !hasStatus(error, 403)) throw error;
  });
}

export function endOf({ id, name, status, job_explanation: explanation }: Job): string {
  return `AWX job ${id} (${name}) ended as ${status}${explanation ? `: ${explanation}` : ''}`;
}
