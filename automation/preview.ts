// Which hosts an apply would make due, for `kabang check --plan`.
import type { AutomationSummary } from '../core/model/automation.js';
import type { Catalog } from '../fleet/catalog.js';
import { hostKeysIn, touchedApplications } from '../fleet/changes.js';
import type { Address } from '../fleet/filter.js';
import { findHost } from '../fleet/hosts.js';
import { filterOfSelection } from '../fleet/selection.js';
import { atOnce } from '../fleet/steps.js';
import { changeBetween, valuesOf } from './values.js';

export interface Forecast {
  readonly automation: string;
  readonly hosts: { hostname: string; reason: string }[];
  /** They are more than `max-due`, so the automation would pause. */
  readonly pauses: boolean;
}

type Watching = Pick<AutomationSummary, 'name' | 'hosts' | 'hidden' | 'address' | 'fields' | 'max_due'>;

/** `automations` are as /api/automations gives them. Those with nothing to do are left out. */
export function forecast(before: Catalog, after: Catalog, automations: readonly Watching[]): Forecast[] {
  const names = [...atOnce(hostKeysIn(touchedApplications(before, after).after))].sort();
  return automations.flatMap(({ name, address, fields, max_due, ...selection }) => {
    const filter = filterOfSelection(selection);
    const hosts = names.flatMap((key) => {
      const [was, is] = [findHost(before, key, filter), findHost(after, key, filter)];
      if (!is) return [];
      const reason = was
        ? changeBetween(
            valuesOf(was, address as Address, before, filter),
            valuesOf(is, address as Address, after, filter),
            fields,
          )
        : 'it is new';
      return reason ? { hostname: is.hostname, reason } : [];
    });
    return hosts.length > 0 ? { automation: name, hosts, pauses: hosts.length > max_due } : [];
  });
}
