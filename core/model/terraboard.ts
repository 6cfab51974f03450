// The answers of Terraboard's routes that the pages use too. Names and oddities are Terraboard's.

/** GET /api/resource/types/count and /api/lineages/tfversion/count. */
export interface NamedCount {
  count: string;
  name: string;
}

/** GET /api/user */
export interface User {
  name: string;
  avatar_url: string;
  logout_url: string;
}

export interface SearchResult {
  path: string;
  version_id: string;
  tf_version: string;
  serial: number;
  lineage_value: string;
  module_path: string;
  resource_type: string;
  resource_name: string;
  resource_index: string;
  attribute_key: string;
  /** JSON text. */
  attribute_value: string;
}

/** GET /api/search/attribute, in pages of 20. */
export interface SearchPage<Result = SearchResult> {
  page: number;
  results: Result[];
  total: number;
}

/** GET /api/ui/search takes the same parameters, and adds what a link to the resource needs. */
export interface LinkedSearchResult extends SearchResult {
  state: string;
  /** The version's `id` on the native routes. */
  version: number;
  address: string;
}

export interface RecordFields {
  ID: number;
  CreatedAt: string;
  UpdatedAt: string;
  DeletedAt: null;
}

export interface Lineage extends RecordFields {
  lineage: string;
  states: null;
  plans: null;
}

/** What the submitter said about a plan. */
export interface PlanDetails {
  terraform_version: string;
  git_remote: string;
  git_commit: string;
  ci_url: string;
  source: string;
  exit_code: number;
}

/** GET /api/plans?planid=N */
export interface Plan extends RecordFields, PlanDetails {
  lineage_data: Lineage;
  parsed_plan: RecordFields;
  /** What `terraform show -json` printed, redacted. Null in a summary. */
  plan_json: unknown;
}

/** GET /api/plans/summary and GET /api/plans, newest first. */
export interface PlanPage {
  page: number;
  plans: Plan[];
  total: number;
}
