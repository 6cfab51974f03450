// What AWX keeps of a sync, and gives to a job: awx/main/utils/mem_inventory.py, commands/inventory_import.py and
// Inventory.get_script_data at commit e21dd0a. No source here has an enabled variable.
import { chmodSync } from 'node:fs';
import { join } from 'node:path';
import { tempFolder } from '../files.js';

/** A script that prints an inventory. */
export function scriptOf(inventory: object | string) {
  const folder = tempFolder({
    'hosts.json': typeof inventory === 'string' ? inventory : JSON.stringify(inventory),
    hosts: '#!/bin/sh\nexec /bin/cat "$0.json"\n',
  });
  chmodSync(join(folder, 'hosts'), 0o755);
  return join(folder, 'hosts');
}

/** Members lose their order, `ungrouped` becomes `all`, and every group becomes a child of `all`. */
export function storedByAwx({ _meta, ...exported }: any) {
  const { all, ungrouped, ...groups } = exported;
  const mentioned: string[] = Object.values<any>(exported).flatMap(({ children = [] }) => children);
  const names = [...new Set([...Object.keys(groups), ...mentioned])].filter((name) => name !== 'ungrouped').sort();
  const stored = Object.entries<any>(groups).map(([name, { hosts = [], children = [], vars = {} }]) => [
    name,
    { hosts: hosts.toSorted(), children: children.toSorted(), vars },
  ]);
  const top = { hosts: ungrouped?.hosts ?? [], children: names, vars: { ...all.vars, ...ungrouped?.vars } };
  return { all: top, ...Object.fromEntries(stored), _meta: { hostvars: _meta.hostvars } };
}
