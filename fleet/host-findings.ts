// Findings that follow from declarations that share a hostname or an IP address.
import { hostKey } from '../core/model/declaration.js';
import { DISABLED_TEXTS, type DisabledReason } from '../core/model/disabled.js';
import { finding, type Finding } from '../core/model/findings.js';
import type { Application, Member, StateInfo } from './catalog.js';
import { groupBy, memoise } from './collections.js';
import { endpointsOf, type Claim, type Endpoint } from './endpoints.js';
import { ansibleHostOf, declaredIp, declaredVars, mergeVars } from './host-vars.js';
import { claimedIp, contestOf, hostOf, type Host } from './hosts.js';
import { compareMembers } from './order.js';
import { at, placeText, someOf } from './phrases.js';

const BY_NAME_ALONE = 'Prometheus scrapes the one machine that the name leads to.';

const CONTESTS = {
  addresses: {
    problem: 'is declared with different IP addresses',
    scraped: 'Prometheus gets the targets of each, but they lead to one machine unless its job has address=ip.',
    claim: claimedIp,
    fix: 'Rename one of the hosts, correct its ip, or remove the declaration that is out of date.',
  },
  routes: {
    problem: 'is declared with different values of ansible_host',
    claim: (member: Member) => ansibleHostOf(member) ?? claimedIp(member),
    scraped: BY_NAME_ALONE,
    fix: 'Rename one of the hosts, correct its ansible_host, or remove the declaration that is out of date.',
  },
  environments: {
    problem: 'is declared in several environments, and not with one IP address in each',
    claim: ({ fields }: Member) => fields.environment,
    scraped: BY_NAME_ALONE,
    fix: 'Rename one of the hosts or, if they are one machine, give each its ip.',
  },
  machines: {
    problem: 'is the name of different machines',
    claim: ({ declaration }: Member) => declaration.fields.instance_id ?? 'no instance_id',
    scraped: BY_NAME_ALONE,
    fix: 'Rename one of the machines, or declare a host with its instance_id.',
  },
};

const UNPLAYED = 'In an inventory that has them all it is disabled, and no play reaches it.';
const BY_ENVIRONMENT = 'An inventory for each environment works as it is.';

/** Contests are judged after a request's filter. */
function environmentsTellApart(namesakes: readonly Member[]): boolean {
  const environments = groupBy(namesakes, ({ fields }) => fields.environment);
  return !environments.has(undefined) && [...environments.values()].every((own) => !contestOf(own));
}

/** Each claimant hears of it, since each may be another team. */
function hostConflicts(namesakes: readonly Member[]): Finding[] {
  const contest = contestOf(namesakes);
  if (!contest) return [];
  const { problem, claim, scraped, fix } = CONTESTS[contest];
  const claimants = namesakes.filter(claim).sort(compareMembers);
  const firsts = [...groupBy(claimants, claim).values()].map(([first]) => first as Member);
  const claims = someOf(firsts, (each) => `${claim(each)} (${placeText(each.declaration)})`);
  const remedy = environmentsTellApart(namesakes) ? `${fix} ${BY_ENVIRONMENT}` : fix;
  return claimants.map(({ hostname, declaration }) =>
    finding('host-conflict', {
      message: `Host ${hostname} ${problem}: ${claims}. ${UNPLAYED} ${scraped}`,
      fix: remedy,
      ...at(declaration),
    }),
  );
}

function portConflict(endpoint: Endpoint, rival: Claim): Finding {
  const claim = ({ member, key }: Claim): string => `${key} of ${member.declaration.applicationId}`;
  const how = rival.key === endpoint.key ? ', with different scrape settings' : '';
  return finding('port-conflict', {
    message: `Port ${rival.port} of host ${rival.member.hostname} is claimed by ${claim(endpoint)} and by ${claim(rival)}${how}. Only the first is an endpoint.`,
    fix: 'Move one to another port, or give both the same metrics key and scrape if they mean one exporter.',
    ...at(rival.member.declaration),
  });
}

function portConflicts({ members, contested }: Host): Finding[] {
  // A contested name is several machines, and each has its own ports.
  return endpointsOf(members, contested ? 'ip' : 'hostname').flatMap((endpoint) =>
    endpoint.rivals.filter(({ member }) => member !== endpoint.member).map((rival) => portConflict(endpoint, rival)),
  );
}

function variableConflicts({ hostname, members, contested }: Host): Finding[] {
  const { disputed } = mergeVars(contested ? [] : declaredVars(members));
  const claimants = members
    .map(({ declaration }) => declaration)
    .filter(({ fields: { vars } }) => vars && disputed.some((name) => name in vars));
  return claimants.map((declaration) =>
    finding('variable-conflict', {
      message: `Host ${hostname} is given different values of ${someOf(disputed)} by ${someOf(claimants, placeText)}. It gets none of them.`,
      fix: 'Make them agree, or set each variable in one declaration only.',
      ...at(declaration),
    }),
  );
}

export const namesakeFindings = memoise((namesakes: readonly Member[]): readonly Finding[] => {
  const host = hostOf(namesakes);
  if (!host) return [];
  return [...hostConflicts(namesakes), ...portConflicts(host), ...variableConflicts(host)];
});

function isReachedByName(member: Member): boolean {
  return !!ansibleHostOf(member) || member.fields.labels?.addressed_by === 'dns';
}

function withoutIp({ hostname, declaration }: Member): Finding {
  return finding('host-without-ip', {
    message: `Host ${hostname} is declared with no IP address. Unless another declaration gives one, Ansible must resolve its name, and address=ip leaves it out of Prometheus.`,
    fix: declaration.adopted
      ? 'Apply again once the machine has an address.'
      : 'Set ip, or apply again once it is known. If its name is its address, give it the label addressed_by = "dns".',
    ...at(declaration),
  });
}

/** It does not name the other host, which may be another team's. */
function addressTaken({ hostname, declaration }: Member, reason: DisabledReason): Finding {
  return finding('address-taken', {
    message: `Host ${hostname} is disabled: ${DISABLED_TEXTS[reason]}, ${declaration.fields.ip ?? declaredIp(declaration)}. No play reaches it.`,
    fix: 'Let Kabang read a state that declares it with its present ip. If it is gone, run kabang forget.',
    ...at(declaration),
  });
}

export const addressFindings = memoise(({ members }: Application): readonly Finding[] => {
  const findings: Finding[] = [];
  for (const member of members) {
    const { ip, verdict, declaration } = member;
    if (verdict && verdict !== 'maintenance') findings.push(addressTaken(member, verdict));
    else if (!ip && !declaration.held && !declaration.implied && !isReachedByName(member))
      findings.push(withoutIp(member));
  }
  return findings;
});

export const sharedIpFindings = memoise((members: readonly Member[]): readonly Finding[] => {
  // An address that passes from a host on its way out to a new one is not reused.
  const live = members.filter(({ declaration }) => !declaration.held).sort(compareMembers);
  const firsts = [...groupBy(live, ({ hostname }) => hostKey(hostname)).values()].map(([first]) => first as Member);
  if (firsts.length < 2) return [];
  const hosts = someOf(firsts, ({ hostname, declaration }) => `${hostname} (${declaration.state.id})`);
  return firsts.map(({ ip, declaration }) =>
    finding('ip-reused', {
      message: `IP address ${ip} is given to different hosts: ${hosts}. A play for one may configure another.`,
      fix: 'Correct the ip, remove the host that is gone, or use one hostname if they are one machine.',
      ...at(declaration),
    }),
  );
});

/** A state that repeats a host of another with the same lineage. */
export interface Copy {
  readonly state: StateInfo;
  readonly original: StateInfo;
}

export const copiesAmong = memoise((namesakes: readonly Member[]): readonly Copy[] => {
  const comparable = namesakes.filter(({ declaration }) => !declaration.held && declaration.state.lineage);
  const groups = groupBy(comparable.sort(compareMembers), ({ declaration }) =>
    JSON.stringify([declaration.state.lineage, declaration.applicationId]),
  );
  return [...groups.values()].flatMap((members) => {
    const [original, ...copies] = new Set(members.map(({ declaration }) => declaration.state));
    return original ? copies.map((state) => ({ state, original })) : [];
  });
});

export function duplicateFindings(copies: readonly Copy[]): Finding[] {
  const pairs = groupBy(copies, ({ state, original }) => `${state.id}\0${original.id}`);
  return [...pairs.values()].map((repeats) => {
    const { state, original } = repeats[0] as Copy;
    const hosts = repeats.length === 1 ? 'one host' : `${repeats.length} hosts`;
    return finding('state-duplicate', {
      message: `${state.id} and ${original.id} have the same lineage and ${hosts} in common: one is a copy of the other.`,
      fix: 'Delete the copy that Terraform no longer uses, or exclude it from its source. It keeps destroyed hosts alive.',
      state: state.id,
    });
  });
}
