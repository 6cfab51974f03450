// The files against what a catalog gives the consumers, by the route that loses least.
import { REDACTED } from '../../core/model/formats.js';
import type { Catalog } from '../../fleet/catalog.js';
import { distinct } from '../../fleet/collections.js';
import type { Estate } from '../ansible/estate.js';
import type { Layer } from '../ansible/layers.js';
import { isSameValue, spelled, type Variables } from '../ansible/values.js';
import type { Files } from '../files/read.js';
import { secretsAmong, type SecretTest } from '../files/secrets.js';
import { compareGroups, type GroupChanges } from './groups.js';
import { compareHosts, type HostChanges, type Show } from './hosts.js';
import { withTargetLabels, type Consumers, type SdRoute } from './routes.js';
import { servedInventory, type Served } from './served.js';
import { compareTargets, type RelabelRule, type TargetChanges } from './targets.js';

type Changes = TargetChanges & HostChanges & GroupChanges;

export interface Comparison extends Pick<Changes, 'lost' | 'gained'> {
  /** Those that were compared. */
  readonly routes: readonly string[];
  readonly relabel_configs: readonly RelabelRule[];
}

/** Stands in for the served inventory where the files have none. */
const NOTHING = { groups: [], hostvars: {} };

/** A group counts once if it is gone, and otherwise once for each member that it lost. */
export function countLosses({ lost }: { lost: Partial<Comparison['lost']> }): number {
  const { members = [], ...others } = lost;
  return [...Object.values(others), ...members.map(({ hosts }) => hosts)].reduce((sum, { length }) => sum + length, 0);
}

function leastLossy<Route, Result>(
  routes: readonly Route[],
  ask: (route: Route) => Result,
  losses: (result: Result) => number,
): Result {
  let best: { result: Result; count: number } | undefined;
  for (const route of routes) {
    const result = ask(route);
    const count = losses(result);
    if (!best || count < best.count) best = { result, count };
    if (count === 0) break;
  }
  return best?.result as Result;
}

function variableSets({ hosts }: Estate): Variables[] {
  return distinct([...hosts.values()].map(({ variables }) => variables));
}

export function variableNames(estate: Estate): Set<string> {
  const names = new Set<string>();
  for (const variables of variableSets(estate)) for (const name of variables.keys()) names.add(name);
  return names;
}

/** Shows only what Kabang has itself read in the clear. Ansible also gives what it has decrypted, under any name. */
function showing(estates: readonly Estate[]): Show {
  let isSecret: SecretTest | undefined;
  return (host, name, value) => {
    isSecret ??= secretsAmong(estates.flatMap(variableSets));
    const read = estates
      .map(({ hosts }) => hosts.get(host)?.variables.get(name))
      .find((each) => isSameValue(each, value));
    return read && !isSecret(name, read) ? spelled(value) : REDACTED;
  };
}

function compareEstates(before: Estate, after: Estate, show: Show): HostChanges & GroupChanges {
  const [hosts, groups] = [compareHosts(before, after, show), compareGroups(before, after)];
  return { lost: { ...hosts.lost, ...groups.lost }, gained: { ...hosts.gained, ...groups.gained } };
}

/** What the consumers will get. */
export interface Answers {
  readonly routes: readonly string[];
  readonly targets: TargetChanges;
  readonly served: Served;
}

function askPrometheus(wanted: Files['targets'], catalog: Catalog, { sd, job }: Consumers): Omit<Answers, 'served'> {
  const isNeeded = ({ forPorts }: SdRoute): boolean =>
    wanted.some(({ port }) => forPorts === undefined || forPorts === (port !== undefined));
  const answerOf = (asked: readonly SdRoute[]): { asked: readonly SdRoute[]; targets: TargetChanges } => ({
    asked,
    targets: compareTargets(
      wanted,
      catalog,
      asked.map(({ query }) => query),
      job,
    ),
  });
  const best = leastLossy(
    sd,
    (all) => answerOf(all.filter(isNeeded)),
    ({ targets }) => targets.lost.targets.length,
  );
  const keys = best.targets.mappedKeys;
  const { asked, targets } = keys.length > 0 ? answerOf(best.asked.map((each) => withTargetLabels(each, keys))) : best;
  return { routes: asked.map(({ route }) => route), targets };
}

/** `layers` are the variables beside the playbooks. */
export function ask(
  { targets, estate }: Files,
  catalog: Catalog,
  consumers: Consumers,
  layers: readonly Layer[],
): Answers {
  const sd = askPrometheus(targets, catalog, consumers);
  if (estate.hosts.size === 0) return { ...sd, served: { listing: NOTHING, estate } };

  const used = variableNames(estate);
  const { route, served } = leastLossy(
    consumers.inventory,
    (each) => ({ route: each.route, served: servedInventory(catalog, each.options, layers, used) }),
    // No route changes a variable or an order for the better.
    (result) =>
      countLosses({
        lost: { ...compareEstates(estate, result.served.estate, () => '').lost, variables: [], order: [] },
      }),
  );
  return { ...sd, routes: [...sd.routes, route], served };
}

/** `judged` are the same two inventories with the variables that real Ansible found. */
export function compare(
  { estate }: Files,
  { routes, targets, served }: Answers,
  judged: readonly [Estate, Estate] = [estate, served.estate],
): Comparison {
  const { lost, gained } = compareEstates(...judged, showing([estate, served.estate]));
  return {
    routes,
    relabel_configs: targets.rules,
    lost: { ...targets.lost, ...lost },
    gained: { ...targets.gained, ...gained },
  };
}
