import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { InventoryAnswer } from '../core/model/inventory.js';
import { ansible, KABANG_INVENTORY } from '../test/support/ansible.js';
import { scriptOf } from '../test/support/awx/stored.js';
import { tempFolder } from '../test/support/files.js';
import { kabang } from '../test/support/kabang.js';
import { succeed } from '../test/support/processes.js';
import { HOSTS_PER_STATE, statePath, writeFleet } from './fleet.js';
import { inTurn, print } from './report.js';
import { PLAIN_NODE, serveUntilAnswer } from './server.js';

const HOSTS = 10_000;
const MS_IN_TICK = 10;

/** Of the programs that this one has run to their end, and of theirs. */
function childrenCpuMs(): number {
  const [user, system] = readFileSync('/proc/self/stat', 'utf8').split(') ')[1]?.split(' ').slice(13, 15) ?? [];
  return (Number(user) + Number(system)) * MS_IN_TICK;
}

/** The least that Ansible could be given. */
function addressesAlone(json: string): object {
  const hosts = Object.entries((JSON.parse(json) as InventoryAnswer)._meta.hostvars);
  const hostvars = Object.fromEntries(hosts.map(([name, { ansible_host }]) => [name, { ansible_host }]));
  return { fleet: { hosts: Object.keys(hostvars) }, _meta: { hostvars } };
}

async function measure(folder: string, fleet: string, wanted: string[]): Promise<void> {
  const { server } = await serveUntilAnswer(folder, HOSTS);
  const env = { ...PLAIN_NODE, TERRABOARD_URL: server.url };
  const json = await succeed(KABANG_INVENTORY, ['--list'], { env });
  const project = tempFolder();
  await kabang(['awx', 'init', project]);

  const { sync } = ansible();
  const cpuOf = (source: string, KABANG_LAYOUT?: string) => async (): Promise<number> => {
    const before = childrenCpuMs();
    const { code, stderr } = await sync(source, { ...env, KABANG_LAYOUT });
    if (code !== 0) throw new Error(stderr);
    return childrenCpuMs() - before;
  };
  const layouts = [
    { layout: 'compact', name: 'hosts and addresses alone', ready: scriptOf(addressesAlone(json)), most: 2.5, runs: 3 },
    { layout: 'flat', name: 'ready-made JSON', ready: scriptOf(json), most: 1.2, runs: 1 },
  ];
  const forms = { 'kabang-inventory': KABANG_INVENTORY, 'inventory.py': join(project, 'inventory.py') };
  for (const { layout, name, ready, most, runs } of layouts.filter((each) => wanted.includes(each.layout))) {
    for (const [form, source] of Object.entries(forms)) {
      const [value, baseline] = await inTurn(runs, cpuOf(source, layout), cpuOf(ready));
      const what = `CPU of \`ansible-inventory --list --export\` with \`${form}\`, \`layout=${layout}\`, ${fleet}`;
      print({ what, unit: 'ms', value, baseline: { name, value: baseline }, target: { most } });
    }
  }
  await server.stop();
}

/** A group lists its hosts by name in both layouts, so only applications whose hosts sort together can be its children. */
export async function inventory(): Promise<void> {
  const folder = tempFolder();
  writeFleet(folder, HOSTS);
  await measure(folder, '10,000 hosts', ['compact', 'flat']);
  for (let first = 0; first < HOSTS; first += HOSTS_PER_STATE) {
    const file = statePath(folder, first);
    writeFileSync(
      file,
      readFileSync(file, 'utf8').replace(/(?<=host-)\d+/g, (number) => number.padStart(4, '0')),
    );
  }
  await measure(folder, '10,000 hosts that sort by application', ['compact']);
}
