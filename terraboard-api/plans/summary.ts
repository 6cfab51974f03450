import { PLANNED_ACTIONS, type PlanSummary } from '../../core/model/plans.js';
import { asObject } from '../state/json.js';
import { entriesOf } from './changes.js';

/** An exit code of 0 says nothing: it is the default, and what Terraform gives without `-detailed-exitcode`. */
export function summarisePlan(json: unknown, exitCode: number): PlanSummary {
  const [plan, entries] = [asObject(json), entriesOf(json)];
  const counts = Object.fromEntries(PLANNED_ACTIONS.map((action) => [action, 0])) as PlanSummary['counts'];
  const resources = entries.filter(({ isOutput }) => !isOutput);
  for (const { action, import_id: id, previous_address: previous } of resources) {
    counts[action] += 1;
    if (id !== undefined && action !== 'import') counts.import += 1;
    if (previous !== undefined && action !== 'move') counts.move += 1;
  }

  function verdict(): PlanSummary['verdict'] {
    if (plan.errored === true || (exitCode !== 0 && exitCode !== 2)) return 'failed';
    // A plan that only refreshes lists no change, and can still be applied.
    if (entries.length > 0 || plan.applyable === true || exitCode === 2) return 'changes';
    return 'planned_values' in plan || 'resource_changes' in plan ? 'unchanged' : 'unknown';
  }
  const partial = plan.complete === false && plan.errored !== true;
  return { verdict: verdict(), counts, outputs: entries.length - resources.length, partial };
}
