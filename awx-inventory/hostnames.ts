// The hosts that no inventory may list.
import { canonicalIp } from '../core/model/formats.js';
import { isMarker } from '../core/model/variables.js';
import type { Address } from '../fleet/filter.js';
import type { Host } from '../fleet/hosts.js';
import { CONTROL_NODE } from '../fleet/group-names.js';
import { ansibleHost } from './variables.js';

function isLoopback(address: string): boolean {
  return address === 'localhost' || /^(?:127\.|::1$)/.test(canonicalIp(address) ?? '');
}

/** Why a host is left out, if it is. */
export function hostnameProblem(host: Host, address: Address = 'ip'): string | undefined {
  if (isMarker(host.hostname)) return 'Ansible reserves names that start "__ansible_"';
  if (!CONTROL_NODE.has(host.hostname)) return undefined;
  const isMachine = host.members.some(({ declaration }) => declaration.adopted);
  const addresses = [host.ip, ansibleHost(host, address)];
  const isElsewhere = isMachine || !host.reachable || addresses.some((each) => each && !isLoopback(each));
  return isElsewhere
    ? 'it is another machine, and would get the tasks that plays mean for the control node'
    : undefined;
}
