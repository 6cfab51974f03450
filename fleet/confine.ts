// A catalog as a token with `only` sees it. Findings and contests are then judged within it, so they tell nothing more.
import type { Only } from '../core/model/access.js';
import { ownerOf } from './adopt.js';
import type { Application, Catalog, Member, DeclaredState } from './catalog.js';
import { distinct, memoise, remembered } from './collections.js';
import { allows, allowsApplication, confineIncomplete, confineRecord, confineSyncFindings } from './visibility.js';

/** Remembers each part with the object that it came from, so that untouched parts keep their identity here too. */
function confiner(only: Only): (catalog: Catalog) => Catalog {
  const allowed = (members: readonly Member[]): Member[] => members.filter(({ fields }) => allows(only, fields));
  const crowd = memoise(allowed);
  const crowds = (all: readonly (readonly Member[])[]): Member[][] => all.map(crowd).filter(({ length }) => length > 1);
  const record = memoise((whole: DeclaredState) => confineRecord(only, whole));

  const application = memoise((whole: Application): Application | undefined => {
    const members = allowed(whole.members);
    const joined = new Set(distinct(members.map(({ join }) => join)).flatMap((join) => join.applications));
    const declarations = whole.declarations.filter(
      (each) => allows(only, each.fields) || (allowsApplication(only, each) && joined.has(each)),
    );
    return members.length + declarations.length > 0 ? { id: whole.id, declarations, members } : undefined;
  });

  return memoise((catalog: Catalog): Catalog => {
    const states = new Map(distinct([...catalog.states.values()].map(record)).map((each) => [each.state.id, each]));
    const shown = (id: string): DeclaredState | undefined => states.get(id);
    return {
      revision: catalog.revision,
      incomplete: confineIncomplete(catalog.incomplete, shown),
      syncFindings: confineSyncFindings(catalog.syncFindings, shown),
      applications: distinct(catalog.applications.map(application)),
      states,
      membersNamed: (hostname) => allowed(catalog.membersNamed(hostname)),
      membersAt: (ip) => allowed(catalog.membersAt(ip)),
      sharedNames: () => crowds(catalog.sharedNames()),
      sharedIps: () => crowds(catalog.sharedIps()),
      undeclared: () => catalog.undeclared().filter((each) => allows(only, ownerOf(each))),
    };
  });
}

/** One for each `only` in the configuration. */
const confiners = new Map<string, (catalog: Catalog) => Catalog>();

export function keyOfOnly({ project, environment }: Only): string {
  return JSON.stringify([project, environment]);
}

/** The same catalog and `only` give the same object again. */
export function confine(catalog: Catalog, only: Only | undefined): Catalog {
  return only ? remembered(confiners, keyOfOnly(only), () => confiner(only))(catalog) : catalog;
}
