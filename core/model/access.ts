export const SCOPES = ['discovery', 'read', 'plans', 'sync', 'operate'] as const;
export type Scope = (typeof SCOPES)[number];

/** Confines a `discovery` token. Where both lists are given, both must match. */
export interface Only {
  readonly project?: readonly string[];
  readonly environment?: readonly string[];
}
