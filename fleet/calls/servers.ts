// Everything that answers at a name or an address: applications by their domains and virtual servers, and by their hosts.
import { hostKey } from '../../core/model/declaration.js';
import type { Via } from '../../core/model/dependencies.js';
import { canonicalIp } from '../../core/model/formats.js';
import type { Application, Catalog, Member } from '../catalog.js';
import { groupBy, memoise } from '../collections.js';
import { contestOf, ipOf } from '../hosts.js';
import { findApplication } from '../indexes.js';
import { flatMapping, grouping, stepwise } from '../steps.js';
import { readAddress, type NetworkAddress } from './addresses.js';
import { sitesOf, type Part, type Site } from './sites.js';

export interface Server extends Pick<Part, 'fields' | 'members'> {
  readonly site: Site;
  readonly via: Via;
  /** The entry of `domains` or `vservers`. */
  readonly entry?: NetworkAddress;
}

type Named = Required<Server>;

/** A path is looked up once for each of its prefixes. */
const DEEPEST_PATH = 16;

const namesOf = memoise((application: Application): readonly Named[] =>
  sitesOf(application).flatMap((site) =>
    site.parts.flatMap(({ fields, members }) => {
      const named = (via: Via, entries: readonly string[] = []): Named[] =>
        entries.map((text) => ({ site, via, fields, members, entry: readAddress(text) }));
      return [...named('domain', fields.domains), ...named('vserver', fields.vservers)];
    }),
  ),
);

export const namedIn = stepwise(function* ({ applications }: Catalog) {
  return yield* grouping(yield* flatMapping(applications, namesOf), ({ entry }) => entry.host);
});
const byPath = memoise((named: readonly Named[]) => groupBy(named, ({ entry }) => entry.path));
const byEnvironment = memoise(
  (application: Application) => new Map(sitesOf(application).map((site) => [site.environment, site])),
);

/** From the whole path down to none. */
function prefixesOf(path: string): string[] {
  const steps = path.split('/', DEEPEST_PATH + 1);
  return steps.map((_, dropped) => steps.slice(0, steps.length - dropped).join('/'));
}

/** Applications may share a domain and divide its paths. A caller that names no path may mean any of them. */
function onPath(named: readonly Named[] | undefined, path: string): readonly (readonly Named[])[] {
  if (!named) return [];
  const prefixes = prefixesOf(path).map((prefix) => byPath(named).get(prefix) ?? []);
  return path ? prefixes : [...prefixes, named];
}

/** As in a certificate, `*` stands for one label. */
function wildcardOf(host: string): string {
  return host.includes('.') ? `*${host.slice(host.indexOf('.'))}` : '';
}

/** Those that declare a name, the most specific first: by the longest path, and the name itself before a wildcard. */
export function serversNamed(catalog: Catalog, { host, path }: NetworkAddress): (readonly Server[])[] {
  const named = namedIn(catalog);
  return [...onPath(named.get(host), path), ...onPath(named.get(wildcardOf(host)), path)].filter(
    ({ length }) => length > 0,
  );
}

/** On a machine with several applications, one declaration's address will do for all. */
function membersAt(catalog: Catalog, ip: string): Member[] {
  const found = catalog.membersAt(ip);
  const machines = [...new Set(found.map(({ hostname }) => hostKey(hostname)))].map((name) =>
    catalog.membersNamed(name),
  );
  return [...found, ...machines.filter((all) => !contestOf(all)).flatMap((all) => all.filter((each) => !each.ip))];
}

/** The applications on the hosts with a name or an IP address. */
export function serversOn(catalog: Catalog, host: string): Server[] {
  const members = canonicalIp(host) ? membersAt(catalog, host) : catalog.membersNamed(host);
  return members.map((member) => {
    const application = findApplication(catalog.applications, member.declaration.applicationId) as Application;
    const site = byEnvironment(application).get(member.fields.environment) as Site;
    return { site, via: 'host', fields: member.fields, members: [member] };
  });
}

/** Tells the names and addresses at which other applications may answer in one fleet than in the other. */
export function changedHosts(before: readonly Application[], after: readonly Application[]): (host: string) => boolean {
  const changed = new Set(before);
  for (const application of after) if (!changed.delete(application)) changed.add(application);
  const hosts = new Set<string | undefined>();
  for (const application of changed) {
    for (const { entry } of namesOf(application)) hosts.add(entry.host);
    for (const member of application.members) hosts.add(hostKey(member.hostname)).add(ipOf(member));
  }
  return (host) => hosts.has(host) || hosts.has(wildcardOf(host));
}
