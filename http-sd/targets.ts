// A view of a catalog, as data.
import type { Application, Catalog, Member } from '../fleet/catalog.js';
import { distinct, groupBy, memoise } from '../fleet/collections.js';
import { hostOf } from '../fleet/hosts.js';
import { atOnce, grouping, mapping, sorting, visiting, type Steps } from '../fleet/steps.js';
import { hostKey } from '../core/model/declaration.js';
import { compareText } from '../core/model/values.js';
import { applicationLabels, ownLabel, toLabels, type Labels } from './labels.js';
import type { SdQuery } from './query.js';
import { labelsOf, listAt, listHost, type Target } from './views.js';

export interface TargetGroup {
  readonly targets: readonly string[];
  readonly labels: Labels;
}

export interface HostTarget {
  readonly target: string;
  readonly labels: Labels;
  /** The declaration that it is labelled by. */
  readonly member: Member;
}

function listNamed(namesakes: readonly Member[], query: SdQuery): Target[] {
  const host = hostOf(namesakes, query.filter);
  return host ? listHost(host, query) : [];
}

/** What a view lists for one host, in any case. The domains of `probes` belong to no host. */
export function targetsOfHost(catalog: Catalog, hostname: string, query: SdQuery): HostTarget[] {
  return listNamed(catalog.membersNamed(hostname), query).map((each) => ({
    target: each.target,
    labels: labelsOf(each, query),
    member: each.member,
  }));
}

/** Labels are made once for all the targets that are bound to have the same, which is mostly all of them. */
function* hostGroups(listed: readonly Target[], query: SdQuery): Steps<TargetGroup[]> {
  const variant = ({ member: { status, hostname, ip }, key }: Target): string =>
    query.perHost ? `${status} ${hostname} ${ip} ${key}` : `${status} ${key}`;
  const groupOf = (alike: readonly Target[]): TargetGroup => ({
    targets: alike.map(({ target }) => target),
    labels: labelsOf(alike[0] as Target, query),
  });
  const [first] = listed;
  if (!first) return [];
  const firstVariant = variant(first);
  const isLikeFirst = (each: Target): boolean =>
    each.member.fields === first.member.fields && variant(each) === firstVariant;
  // This and the short cut in `merged` save about a quarter of rendering a large fleet.
  if (listed.every(isLikeFirst)) return [groupOf(listed)];
  const byFields = [...groupBy(listed, ({ member }) => member.fields).values()];
  return yield* mapping(
    byFields.flatMap((same) => [...groupBy(same, variant).values()]),
    groupOf,
  );
}

/** A domain is probed even if its application has no hosts. A filter may match the application or any host of it. */
function domainGroups({ declarations, members }: Application, { filter, inShard }: SdQuery): TargetGroup[] {
  const joins = distinct(members.filter(filter.matches).map(({ join }) => join));
  const joined = new Set(joins.flatMap((join) => join.applications));
  return declarations
    .filter((declaration) => joined.has(declaration) || filter.matches({ fields: declaration.fields, declaration }))
    .map(({ fields }) => ({
      targets: fields.domains?.filter(inShard) ?? [],
      labels: toLabels([...applicationLabels(fields), ownLabel('probe', 'domain')]),
    }))
    .filter(({ targets }) => targets.length > 0);
}

function inOrder(targets: readonly string[], labels: Labels): TargetGroup {
  return { targets: distinct(targets).sort(compareText), labels };
}

/** One group for each set of labels, in an order that follows from content alone. */
function* merged(groups: readonly TargetGroup[]): Steps<TargetGroup[]> {
  if (groups.length < 2) return groups.map(({ targets, labels }) => inOrder(targets, labels));
  const byLabels = yield* grouping(groups, ({ labels }) => JSON.stringify(labels));
  return yield* mapping(yield* sorting([...byLabels], ([a], [b]) => compareText(a, b)), ([, same]) =>
    inOrder(
      same.flatMap(({ targets }) => targets),
      (same[0] as TargetGroup).labels,
    ),
  );
}

/**
 * Gives the groups of an application. No group spans two, since its labels name the application: so a view is these
 * groups one after another, and a change costs only the applications that it touches.
 */
export function groupsByApplication(query: SdQuery): (application: Application) => Steps<TargetGroup[]> {
  // A host with many applications is listed once, not once for each.
  const listShared = memoise((namesakes: readonly Member[]) =>
    groupBy(listNamed(namesakes, query), ({ member }) => member.declaration.applicationId),
  );

  return function* (application) {
    const listed: Target[] = [];
    const shared = new Set<readonly Member[]>();
    yield* visiting(application.members.filter(query.filter.matches), (member) => {
      const namesakes = application.namesakes.get(hostKey(member.hostname));
      if (namesakes || member.verdict) shared.add(namesakes ?? [member]);
      else for (const each of listAt([member], query)) listed.push(each);
    });
    for (const namesakes of shared) {
      listed.push(...(listShared(namesakes).get(application.id) ?? []));
      yield;
    }
    const domains = query.view === 'probes' ? domainGroups(application, query) : [];
    return yield* merged([...domains, ...(yield* hostGroups(listed, query))]);
  };
}

/** The whole answer of a view. */
export function targetGroups(catalog: Catalog, query: SdQuery): TargetGroup[] {
  const groupsOf = groupsByApplication(query);
  return catalog.applications.flatMap((application) => atOnce(groupsOf(application)));
}
