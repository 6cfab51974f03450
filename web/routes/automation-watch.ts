// Statuses and runs change with no new revision of the fleet, and on another replica, so the pulse asks the store.
import { hash } from 'node:crypto';
import type { Answers } from '../../automation/answers.js';

export interface AutomationWatch {
  readonly names: readonly string[];
  /** Changes when a count or a pause does, and when a run begins or ends. Not with a run's output. */
  readonly stamp: () => Promise<string>;
}

/** All tabs share one look at the store for this long. */
export const LOOK_MS = 1000;

export function watchAutomation(answers: Answers): AutomationWatch {
  const { automations, store } = answers.parts;
  let shared: Promise<string> | undefined;

  async function look(): Promise<string> {
    const [progress, newest] = await Promise.all([store.automationRecords('automation'), store.runs({ limit: 1 })]);
    const records = progress.map(({ name, record }) => name + record).sort();
    return hash('sha256', JSON.stringify([records, newest[0]?.id, newest[0]?.endedAt])).slice(0, 16);
  }

  function stamp(): Promise<string> {
    return (shared ??= answers
      .ifQuick(look)
      .then((seen) => seen ?? '')
      .finally(() => setTimeout(() => (shared = undefined), LOOK_MS).unref()));
  }

  return { names: automations.map(({ name }) => name), stamp };
}
