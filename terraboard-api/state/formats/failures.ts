// What a failed apply leaves in a state of format 4, beside tainted objects.
import { asObjects, type JsonObject } from '../json.js';

export interface FailureSigns {
  /** The keys of the objects that a replacement has set aside, and not yet destroyed. */
  deposed: string[];
  /** The addresses of the blocks whose conditions failed. */
  failedChecks: string[];
  /** Those whose conditions the last run did not reach, as after `apply -target`. */
  untriedChecks: string[];
}

export function failureSigns(file: JsonObject, deposed: string[]): FailureSigns {
  // A `check` block only warns: the apply goes on, and succeeds.
  const checks = asObjects(file.check_results).filter(({ object_kind: kind }) => kind !== 'check');
  const withStatus = (...statuses: unknown[]): string[] =>
    checks.filter(({ status }) => statuses.includes(status)).map(({ config_addr: address }) => String(address));
  return {
    deposed,
    failedChecks: withStatus('fail', 'error'),
    untriedChecks: withStatus('unknown'),
  };
}
