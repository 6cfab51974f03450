// The configuration's `policy`, as a server passes it on to the commands that judge a plan.

export interface PolicyRule {
  readonly name: string;
  /** A filter's name, and the values of which it takes any. */
  readonly hosts: Readonly<Record<string, readonly string[]>>;
  /** Each of those values is given as its `hiddenId`. */
  readonly hidden?: true;
  /** Names of fields, and `labels.<key>`. */
  readonly require: readonly string[];
  readonly severity: 'error' | 'warning';
}

export interface Policy {
  /** The environments that are production. Without it, their names tell. */
  readonly production?: readonly string[];
  readonly rules: readonly PolicyRule[];
}

export const NO_POLICY: Policy = { rules: [] };
