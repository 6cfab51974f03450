// Who calls whom: each outbound, joined to the application that serves it. Only declarations count, and never DNS.
import type { ApplicationFields } from '../../core/model/declaration.js';
import type { CallOutcome } from '../../core/model/dependencies.js';
import { parsePortEntry } from '../../core/model/formats.js';
import { compareText } from '../../core/model/values.js';
import type { Application, Catalog } from '../catalog.js';
import { distinct, gathered, memoise, remembered } from '../collections.js';
import { flatMapping, stepwise, type Steps } from '../steps.js';
import { onePerServer, readAddress, type NetworkAddress } from './addresses.js';
import { changedHosts, namedIn, serversNamed, serversOn, type Server } from './servers.js';
import { sitesOf, type Part, type Site } from './sites.js';

/** Where an outbound leads. Callers that ask alike share this object. */
export interface Destination {
  readonly outcome: CallOutcome;
  /** By id and environment. */
  readonly callees: readonly Site[];
  readonly servers: readonly Server[];
  /** False if the outbound has a port, and none of the servers declares it. */
  readonly declaresPort: boolean;
}

interface Outbound {
  readonly caller: Site;
  /** Those of the caller that declare it. */
  readonly parts: readonly Part[];
  /** As written, with only one server where it lists several. */
  readonly outbound: string;
  readonly address: NetworkAddress;
  /** All that decides where it leads, but for the path. */
  readonly question: string;
}

export interface Call extends Outbound {
  readonly destination: Destination;
}

const EXTERNAL: Destination = { outcome: 'external', callees: [], servers: [], declaresPort: true };

const outboundsOf = memoise((application: Application): readonly Outbound[] =>
  sitesOf(application).flatMap((caller) => {
    const declaring = new Map<string, Part[]>();
    for (const part of caller.parts) {
      const outbounds = new Set(gathered(part.fields.outbounds ?? [], onePerServer));
      for (const outbound of outbounds) remembered(declaring, outbound, () => []).push(part);
    }
    return [...declaring.keys()].sort().map((outbound) => {
      const address = readAddress(outbound);
      const question = [caller.environment, address.host, address.port, address.protocol].join('\0');
      return { caller, parts: declaring.get(outbound) as Part[], outbound, address, question };
    });
  }),
);

/** As `PORT/PROTOCOL`. An exporter's port is one that it listens on too. */
const portsOf = memoise(({ ports = [], metrics = {} }: ApplicationFields) => {
  const listed = distinct(ports.map(parsePortEntry)).map(({ port, protocol }) => `${port}/${protocol}`);
  return new Set([...listed, ...Object.values(metrics).map((port) => `${port}/tcp`)]);
});

/** Those that pass the first test that any of them passes, and else all. */
function preferring(servers: readonly Server[], tests: ((server: Server) => boolean)[]): readonly Server[] {
  const test = tests.find((each) => servers.some(each));
  return test ? servers.filter(test) : servers;
}

function destinationOf(
  { caller, address }: Outbound,
  named: readonly (readonly Server[])[],
  onHosts: readonly Server[],
): Destination {
  const { port, protocol } = address;
  if (named.length + onHosts.length === 0) return EXTERNAL;

  const nearness = [caller.environment, undefined].map(
    (name) =>
      ({ site }: Server) =>
        site.environment === name,
  );
  const isNear = nearness.find((test) => onHosts.some(test) || named.some((some) => some.some(test))) ?? (() => true);
  const near = [...(named.find((some) => some.some(isNear)) ?? []), ...onHosts].filter(isNear);

  const inEntry = ({ entry }: Server): boolean => entry?.port === port && entry?.protocol === protocol;
  const listens = ({ fields }: Server): boolean => portsOf(fields).has(`${port}/${protocol}`);
  // A balancer's port says nothing of the ports behind it, and an application that lists no ports may have any.
  const mayListen = ({ entry, fields }: Server): boolean => (entry ? entry.port === undefined : !fields.ports);
  const servers = preferring(near, port === undefined ? [({ entry }) => !!entry] : [inEntry, listens, mayListen]);

  const callees = distinct(servers.map(({ site }) => site)).sort((a, b) => compareText(a.key, b.key));
  const declaresPort = port === undefined || servers.some((each) => inEntry(each) || listens(each));
  return { outcome: callees.length > 1 ? 'ambiguous' : 'joined', callees, servers, declaresPort };
}

function joiner(catalog: Catalog): (outbound: Outbound) => Call {
  const answers = new Map<string, Destination>();
  return (each) => {
    const { caller, parts, outbound, address, question } = each;
    const named = serversNamed(catalog, address);
    // Paths that fall under the same declared ones lead to the same place.
    const paths = address.path ? named.map(([first]) => `${first?.entry?.host}${first?.entry?.path}`) : ['*'];
    const key = [question, ...paths].join('\0');
    const destination = remembered(answers, key, () => destinationOf(each, named, serversOn(catalog, address.host)));
    return { caller, parts, outbound, address, question, destination };
  };
}

/** Each application's calls as last joined, and among which applications. It changes no answer. */
const lastJoined = new WeakMap<Application, { among: Catalog['applications']; calls: readonly Call[] }>();

/**
 * By caller, then by outbound. It is worked out when first asked for, so serving a change never waits for it. Then only
 * the outbounds that the change can touch are joined again.
 */
export const callsOf = stepwise(function* (catalog: Catalog): Steps<readonly Call[]> {
  const { applications } = catalog;
  if ((yield* flatMapping(applications, outboundsOf)).length === 0) return [];
  yield* namedIn.steps(catalog);
  const join = joiner(catalog);
  const changedSince = memoise((among: Catalog['applications']) => changedHosts(among, applications));
  return yield* flatMapping(applications, (application) => {
    const outbounds = outboundsOf(application);
    if (outbounds.length === 0) return [];
    const last = lastJoined.get(application);
    const isChanged = last && changedSince(last.among);
    const calls =
      last?.calls.map((call) => (isChanged?.(call.address.host) ? join(call) : call)) ?? outbounds.map(join);
    lastJoined.set(application, { among: applications, calls });
    return calls;
  });
});
