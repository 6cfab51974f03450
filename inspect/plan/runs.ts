// Which automations an apply would run, and on which hosts.
import { forecast, type Forecast } from '../../automation/preview.js';
import type { AutomationSummary } from '../../core/model/automation.js';
import { hostKey } from '../../core/model/declaration.js';
import { DISABLED_TEXTS } from '../../core/model/disabled.js';
import { compareText } from '../../core/model/values.js';
import type { Catalog } from '../../fleet/catalog.js';
import { distinct } from '../../fleet/collections.js';
import { findHost } from '../../fleet/hosts.js';
import { groupsAround } from '../../fleet/groups.js';
import { filterOfSelection } from '../../fleet/selection.js';
import type { Unknown } from './unknowns.js';

export type PlannedAutomation = Pick<
  AutomationSummary,
  'name' | 'hosts' | 'hidden' | 'address' | 'fields' | 'max_due' | 'paused'
>;

export interface PlannedRuns extends Forecast {
  /** Due too, if a value that is unknown until the apply turns out to differ. */
  readonly uncertain: Forecast['hosts'];
  /** Why it is paused already. Only a server knows. */
  readonly paused: string | null;
}

interface Overlay {
  readonly before: Catalog;
  /** With every unknown value as it is at present. */
  readonly after: Catalog;
  readonly afterNewIps: Catalog;
  readonly state: string;
  readonly unknown: readonly Unknown[];
}

/** The hosts for which the plan leaves open a value whose change would run the automation. */
function hingingHosts({ after, state, unknown }: Overlay, automation: PlannedAutomation): Forecast['hosts'] {
  const { fields, address } = automation;
  const watched = ['ip', 'instance_id', ...fields, ...(address.startsWith('labels.') ? ['labels'] : [])];
  const open = new Map(unknown.map((each) => [each.address, each.fields.filter((field) => watched.includes(field))]));
  const members = after.applications.flatMap((each) => each.members).filter(filterOfSelection(automation).matches);
  return members.flatMap((member) => {
    const { hostname, declaration, join } = member;
    const groups = groupsAround(after, member).flatMap(({ declarations }) => declarations);
    const own = [declaration, ...join.applications, ...groups].filter((place) => place.state.id === state);
    const names = distinct(own.flatMap((place) => open.get(place.address) ?? []));
    return names.length > 0 ? { hostname, reason: `if the apply changes its ${names.join(' or ')}` } : [];
  });
}

/** Those with nothing to do are left out. */
export function plannedRuns(overlay: Overlay, automations: readonly PlannedAutomation[]): PlannedRuns[] {
  const { before, after, afterNewIps } = overlay;
  return automations.flatMap((automation) => {
    const { hosts: due, pauses } = forecast(before, after, [automation])[0] ?? { hosts: [], pauses: false };
    const moved = forecast(before, afterNewIps, [automation])[0]?.hosts ?? [];
    const perhaps = moved.map(({ hostname }) => ({ hostname, reason: 'if the apply changes its ip' }));
    const open = new Map(
      [...perhaps, ...hingingHosts(overlay, automation)].map((each) => [hostKey(each.hostname), each]),
    );
    for (const { hostname } of due) open.delete(hostKey(hostname));
    if (due.length + open.size === 0) return [];

    const filter = filterOfSelection(automation);
    const hosts = due.map(({ hostname, reason }) => {
      const disabled = findHost(after, hostname, filter)?.disabled;
      return { hostname, reason: disabled ? `${reason}, but it will wait: ${DISABLED_TEXTS[disabled]}` : reason };
    });
    const uncertain = [...open.values()].sort((a, b) => compareText(a.hostname, b.hostname));
    return { automation: automation.name, hosts, uncertain, pauses, paused: automation.paused?.reason ?? null };
  });
}
