// Of the targets that HTTP SD lists for a host, those of one application.
import type { Catalog, Member } from '../../fleet/catalog.js';
import { endpointsOf } from '../../fleet/endpoints.js';
import { ipOf, type Host } from '../../fleet/hosts.js';
import { nameDifferentEnvironments } from '../../fleet/join.js';
import type { ApplicationHost } from '../../core/model/pages.js';
import { readSdQuery } from '../../http-sd/query.js';
import { targetsOfHost, type HostTarget } from '../../http-sd/targets.js';

type Listed = Pick<HostTarget, 'target' | 'member'>;

const ENDPOINTS = readSdQuery('endpoints');

/** A target has the labels of one declaration. Another that asks for its port shares it only if both mean one exporter. */
function standing(host: Host, { target, member: owner }: Listed, member: Member): 'has' | 'lost' | undefined {
  if (owner.declaration === member.declaration) return 'has';
  if (host.contested && ipOf(owner) !== ipOf(member)) return undefined;
  const isThis = ({ port }: { port: number }): boolean => target.endsWith(`:${port}`);
  if (!endpointsOf([member], 'hostname').some(isThis)) return undefined;
  const rivals = endpointsOf([owner, member], 'hostname').find(isThis)?.rivals ?? [];
  const differs = rivals.some((rival) => rival.member === member);
  return differs || (host.contested && nameDifferentEnvironments(owner.fields, member.fields)) ? 'lost' : 'has';
}

export function isOwnTarget(host: Host, listed: Listed, own: readonly Member[]): boolean {
  return own.some((member) => standing(host, listed, member) === 'has');
}

/** `own` are the application's members on that host. */
export function ownTargets(
  catalog: Catalog,
  host: Host,
  own: readonly Member[],
): Pick<ApplicationHost, 'targets' | 'lost'> {
  const found: Pick<ApplicationHost, 'targets' | 'lost'> = { targets: [], lost: [] };
  for (const listed of targetsOfHost(catalog, host.hostname, ENDPOINTS)) {
    const { target, labels, member: owner } = listed;
    const to = [owner.declaration.applicationId, owner.fields.environment].filter(Boolean).join(' in ');
    if (isOwnTarget(host, listed, own)) found.targets.push({ target, job: labels.job ?? '' });
    else if (own.some((member) => standing(host, listed, member) === 'lost')) found.lost.push({ target, to });
  }
  return found;
}
