// A play on `localhost` gets the variables of `all` even where no inventory lists that host. A declared `all` does not
// reach it, since that is for the hosts of one project.
import { CONTROL_NODE } from '../../fleet/group-names.js';
import { PRIORITY, type Estate } from './estate.js';
import { NONE, type Layer } from './layers.js';
import type { Variables } from './values.js';

export const LOCALHOST = 'localhost';

/** Its connection is local whatever `all` says. */
const UNUSED = new Set([PRIORITY, 'ansible_connection', 'ansible_user', 'ansible_port']);

/** Empty if the inventory lists the control node, which is then a host like any other. */
export function controlNodeVariables({ hosts, groups }: Estate, folders: Layer): Variables {
  if ([...CONTROL_NODE].some((name) => hosts.has(name))) return NONE;
  const sources = [groups.get('all')?.variables ?? NONE, folders('group_vars', 'all'), folders('host_vars', LOCALHOST)];
  return new Map(sources.flatMap((variables) => [...variables]).filter(([name]) => !UNUSED.has(name)));
}
