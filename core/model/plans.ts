// The answers of /api/ui/plans and /api/ui/plan.
import type { ValueChange } from './history.js';
import type { PlanDetails } from './terraboard.js';

export const PLANNED_ACTIONS = ['create', 'update', 'replace', 'delete', 'forget', 'read', 'import', 'move'] as const;
export type PlannedAction = (typeof PLANNED_ACTIONS)[number];

/** What a plan would do, by its own account. */
export interface PlanSummary {
  /** `unknown` is for what is no plan at all, which a store of format 1 may hold. */
  verdict: 'unchanged' | 'changes' | 'failed' | 'unknown';
  /** As in Terraform's own summary, an import or a move that also changes something counts as both. */
  counts: Record<PlannedAction, number>;
  /** How many outputs change. */
  outputs: number;
  /** It was made with `-target`, or has put changes off. */
  partial: boolean;
}

export interface ListedPlan extends PlanDetails, PlanSummary {
  id: number;
  time: string;
  /** As submitted; `""` for none. */
  lineage: string;
  /** As submitted. */
  state: string | null;
  /** The state that it names if that exists, or else those that have ever had its lineage. */
  states: string[];
}

/** Newest first. */
export interface PlanList {
  total: number;
  plans: ListedPlan[];
}

export interface PlannedValue extends ValueChange {
  /** Known only after apply. */
  unknown?: boolean;
  /** It changes, though redaction has made both sides alike. */
  secret?: boolean;
  forces_replacement?: boolean;
}

export interface PlannedChange {
  address: string;
  module: string;
  action: PlannedAction;
  /** Terraform's `action_reason`, such as `replace_because_tainted`. */
  reason?: string;
  /** If it is imported: the id, or `""` without one. */
  import_id?: string;
  previous_address?: string;
  deposed?: string;
  changes: PlannedValue[];
}

export interface PlanDetail extends ListedPlan {
  /** Of the resources that change, on all pages. */
  total: number;
  resources: PlannedChange[];
  output_changes: PlannedChange[];
  secrets_compared: boolean;
  json_characters: number;
}
