// Which of a plan's findings an unknown value may yet make go away.
import { applicationId } from '../../core/model/declaration.js';
import type { Finding } from '../../core/model/findings.js';
import type { Catalog, Place } from '../../fleet/catalog.js';
import { breachesOf } from '../../fleet/policy.js';
import type { Harm } from './harms.js';
import { hideStandIns, type Unknown } from './unknowns.js';

const NAMING = ['project', 'service', 'application', 'environment'];
const PLACING = [...NAMING, 'zone'];

/** An open host can change only its own join and whether an application is used; an open application can change any host's. */
export function hingesOnUnknown(
  { before, after }: { before: Catalog; after: Catalog },
  stateId: string,
  unknown: readonly Unknown[],
  harms: readonly Harm[],
): (finding: Finding) => boolean {
  const { applications = [], hosts = [] } = after.states.get(stateId) ?? {};
  const unknownAt = new Map<string | undefined, readonly string[]>(
    unknown.map(({ address, fields }) => [address, fields]),
  );
  const isOpenAt = (address: string | undefined, names: readonly string[]): boolean =>
    !!unknownAt.get(address)?.some((name) => names.includes(name));
  const isOpen = ({ state, address }: Place, names: readonly string[]): boolean =>
    state.id === stateId && isOpenAt(address, names);
  const anyOpen = (names: readonly string[]): boolean => unknown.some(({ address }) => isOpenAt(address, names));

  const [unplaced, unmatched] = [anyOpen(PLACING), anyOpen(['hostname', 'ip', 'instance_id'])];
  const anyApplication = applications.some((each) => isOpen(each, PLACING));
  const anyServer = anyApplication || anyOpen(['domains', 'vservers', 'ports', 'metrics']);

  // A harm stops a plan, so it is in doubt only if a new declaration of that very application may make up for it.
  const present = before.states.get(stateId);
  const known = new Set([...(present?.applications ?? []), ...(present?.hosts ?? [])].map(({ address }) => address));
  const openIds = new Set(
    [...applications, ...hosts]
      .filter((each) => !known.has(each.address) && isOpen(each, [...NAMING, 'metrics']))
      .map(({ fields }) => applicationId(fields)),
  );
  const anyName = [...openIds].some((id) => hideStandIns(id) !== id);
  const doubtful = new Set(
    [
      ...harms.filter((harm) => anyName || harm.applications.some((id) => openIds.has(id))),
      ...breachesOf(after).filter(
        ({ member: { declaration, join }, field }) =>
          [declaration, ...join.applications].some((place) => isOpen(place, [field])) ||
          (join.outcome !== 'joined' && (anyApplication || isOpen(declaration, PLACING))),
      ),
    ].map(({ finding }) => finding),
  );

  return (finding) => {
    const { code, state, address } = finding;
    const isOwn = state === stateId;
    switch (code) {
      case 'machine-undeclared':
        return isOwn && unmatched;
      case 'application-unused':
        return unplaced;
      case 'application-missing':
      case 'application-ambiguous':
        return anyApplication || (isOwn && isOpenAt(address, PLACING));
      case 'call-crosses-production':
      case 'port-undeclared':
      case 'callee-lost':
        return anyServer;
      default:
        return doubtful.has(finding);
    }
  };
}
