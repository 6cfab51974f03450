// A catalog as a token with `only` sees it. Findings and contests are then judged within it, so they tell nothing more.
import type { Only } from '../core/model/access.js';
import { hostKey } from '../core/model/declaration.js';
import type { Application, Catalog, Member, DeclaredState } from './catalog.js';
import { distinct, memoise, remembered } from './collections.js';
import { maintenanceAmong } from './hosts.js';
import { joinedBy } from './join.js';
import { atOnce, flatMapping, stepwise, type Steps, type Stepwise } from './steps.js';
import { allows, allowsApplication, confineIncomplete, confineRecord, confineSyncFindings } from './visibility.js';

/** Remembers each part with the object that it came from, so that untouched parts keep their identity here too. */
function confiner(only: Only): Stepwise<Catalog, Catalog> {
  const isAllowed = ({ fields }: Member): boolean => allows(only, fields);
  const allowed = memoise((members: readonly Member[]) => members.filter(isAllowed));
  const several = (all: Member[][]): Member[][] => all.filter(({ length }) => length > 1);
  const record = memoise((whole: DeclaredState) => confineRecord(only, whole));

  const hiddenMaintenance = memoise((all: readonly Member[]) =>
    maintenanceAmong(all.filter((each) => !isAllowed(each))),
  );
  const inMaintenance = memoise((member: Member): Member => ({ ...member, verdict: member.verdict ?? 'maintenance' }));
  /** Of its hidden namesakes, a member keeps only whether they put its machine in maintenance. */
  const shown = (member: Member, namesakes: readonly Member[] | undefined): Member =>
    namesakes && hiddenMaintenance(namesakes)(member) ? inMaintenance(member) : member;
  const sharing = memoise((namesakes: readonly Member[]) => allowed(namesakes).map((each) => shown(each, namesakes)));

  const application = memoise((whole: Application): Application | undefined => {
    const members = whole.members
      .filter(isAllowed)
      .map((each) => shown(each, whole.namesakes.get(hostKey(each.hostname))));
    const joined = joinedBy(members);
    const declarations = whole.declarations.filter((each) =>
      joined.has(each) ? allowsApplication(only, each) : !each.removed && allows(only, each.fields),
    );
    const namesakes = new Map([...whole.namesakes].map(([name, all]) => [name, sharing(all)]));
    for (const [name, { length }] of namesakes) if (length < 2) namesakes.delete(name);
    return members.length + declarations.length > 0 ? { id: whole.id, declarations, members, namesakes } : undefined;
  });

  return stepwise(function* (catalog: Catalog): Steps<Catalog> {
    const records = yield* flatMapping(catalog.states.values(), (each) => [record(each)]);
    const states = new Map(distinct(records).map((each) => [each.state.id, each]));
    const stateOf = (id: string): DeclaredState | undefined => states.get(id);
    return {
      revision: catalog.revision,
      incomplete: confineIncomplete(catalog.incomplete, stateOf),
      syncFindings: confineSyncFindings(catalog.syncFindings, stateOf),
      applications: distinct(yield* flatMapping(catalog.applications, (each) => [application(each)])),
      policy: catalog.policy,
      states,
      membersNamed(hostname) {
        const all = catalog.membersNamed(hostname);
        return all.length > 1 ? sharing(all) : all.filter(isAllowed);
      },
      membersAt: (ip) => catalog.membersAt(ip).filter(isAllowed),
      sharedNames: () => several(catalog.sharedNames().map(sharing)),
      sharedIps: () => several(catalog.sharedIps().map(allowed)),
      undeclared: () => catalog.undeclared().filter(({ host }) => allows(only, host.fields)),
      prepare: () => catalog.prepare(),
    };
  });
}

/** One for each `only` in the configuration. */
const confiners = new Map<string, Stepwise<Catalog, Catalog>>();

export function keyOfOnly({ project, environment }: Only): string {
  return JSON.stringify([project, environment]);
}

/** The same catalog and `only` give the same object again. */
export function confine(catalog: Catalog, only: Only | undefined): Catalog {
  return atOnce(confining(catalog, only));
}

export function* confining(catalog: Catalog, only: Only | undefined): Steps<Catalog> {
  return only ? yield* remembered(confiners, keyOfOnly(only), () => confiner(only)).steps(catalog) : catalog;
}
