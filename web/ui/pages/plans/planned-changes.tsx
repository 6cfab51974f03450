// What a plan would do to each resource and output, and why.
import type { JSX } from 'preact';
import type { PlanDetail, PlannedChange, PlannedValue } from '../../../../core/model/plans.js';
import type { Paging } from '../../data/address.js';
import { Card } from '../../parts/card.js';
import { ChangeFold, FEW_CHANGES } from '../../parts/changes.js';
import { Empty } from '../../parts/empty.js';
import { ResourceAddress } from '../../parts/fold.js';
import { Pager } from '../../parts/pager.js';
import { formatPath } from '../../text/format.js';
import { PLAN_MARKS, PlanTallies } from './plan-facts.js';

/** By Terraform's `action_reason`. */
const REASONS = new Map([
  ['replace_because_cannot_update', 'it cannot be changed in place'],
  ['replace_because_tainted', 'it is tainted'],
  ['replace_by_request', 'its replacement was asked for'],
  ['replace_by_triggers', 'something in its replace_triggered_by changes'],
  ['delete_because_no_resource_config', 'it is not in the configuration'],
  ['delete_because_no_module', 'its module is not in the configuration'],
  ['delete_because_wrong_repetition', 'its use of count or for_each has changed'],
  ['delete_because_count_index', 'its index is beyond count'],
  ['delete_because_each_key', 'its key is not in for_each'],
  ['delete_because_no_move_target', 'it was moved to an address that is not in the configuration'],
  ['read_because_config_unknown', 'its arguments are known only after apply'],
  ['read_because_dependency_pending', 'something that it depends on changes'],
  ['read_because_check_nested', 'it is in a check block'],
]);

function noteOf({ reason, import_id: id, previous_address: previous, deposed, changes }: PlannedChange): string {
  const causes = new Set(
    changes.filter((each) => each.forces_replacement).map(({ path }) => formatPath(path.slice(0, 1))),
  );
  const why =
    causes.size > 0
      ? `${[...causes].join(', ')} cannot be changed in place`
      : reason && (REASONS.get(reason) ?? reason);
  const parts = [
    deposed && `deposed object ${deposed}`,
    id !== undefined && (id ? `imported from ${id}` : 'imported'),
    previous && `was ${previous}`,
    why && `because ${why}`,
  ];
  return parts.filter(Boolean).join(' · ');
}

function valueNote({ secret, forces_replacement: forces }: PlannedValue): string {
  return [secret && 'secret changes', forces && 'forces replacement'].filter(Boolean).join(', ');
}

function Folds({ of, open }: { of: readonly PlannedChange[]; open: boolean }): JSX.Element {
  return (
    <>
      {of.map((planned) => (
        <ChangeFold
          key={`${planned.address} ${planned.deposed}`}
          title={<ResourceAddress {...planned} />}
          mark={PLAN_MARKS[planned.action]}
          note={noteOf(planned)}
          changes={planned.changes.map((value) => ({ ...value, note: valueNote(value) }))}
          open={open || planned.action === 'update' || planned.action === 'replace'}
        />
      ))}
    </>
  );
}

export function PlannedChanges({ plan, paging }: { plan: PlanDetail; paging: Paging }): JSX.Element {
  const { total, resources, output_changes: outputs } = plan;
  const note = !plan.secrets_compared && 'Secrets are not compared: an earlier release stored this plan';
  return (
    <>
      <Card title="Resources" note={note} action={<PlanTallies plan={plan} />}>
        {total === 0 && <Empty icon="plan" title="This plan lists no change to a resource" />}
        <Folds of={resources} open={total <= FEW_CHANGES} />
        <Pager quiet total={total} noun="resource" {...paging} />
      </Card>
      {outputs.length > 0 && (
        <Card title="Outputs">
          <Folds of={outputs} open />
        </Card>
      )}
    </>
  );
}
