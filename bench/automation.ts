// What five automations cost a large fleet: the delay before a run, idle work, and memory.
import { chmodSync, existsSync, readFileSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { lockName } from '../terraboard-api/sources/local/files.js';
import { tempFolder } from '../test/support/files.js';
import { startKabang } from '../test/support/kabang.js';
import { HOSTS_PER_STATE, hostname, stateOf, statePath, writeFleet } from './fleet.js';
import { median, print } from './report.js';
import type { Server } from './server.js';

const AUTOMATIONS = 5;
const IDLE_MS = 5000;
const MS_PER_CLOCK_TICK = 10;

/** In place of Ansible, so that no host is contacted. It notes when it starts, and reports success. */
export const PLAYBOOK_COMMAND = `#!/bin/sh
[ -e started ] || : > started
for word; do case $word in --limit=*) host=\${word#*=};; esac; done
echo '{"event":"recap","cut":false,"hosts":{"'$host'":{"ok":1,"failures":0,"unreachable":0}}}' >&3
`;

function cpuMs({ child }: Server): number {
  const [user, system] = readFileSync(`/proc/${child.pid}/stat`, 'utf8').split(' ').slice(13, 15);
  return (Number(user) + Number(system)) * MS_PER_CLOCK_TICK;
}

function residentMb({ child }: Server): number {
  return (Number(/VmRSS:\s*(\d+)/.exec(readFileSync(`/proc/${child.pid}/status`, 'utf8'))?.[1]) * 1024) / 1e6;
}

interface Measured {
  delayMs: number;
  idleMsPerSecond: number;
  memoryMb: number;
}

/** Each server sees the same three applies, each of which renames a host. */
async function measure(states: string, hosts: number, count: number): Promise<Measured> {
  const automations = Array.from({ length: count }, (_, at) => ({
    name: `a${at}`,
    playbook: { path: `${at}.yml`, command: './play' },
  }));
  const config = { interval: '1h', sources: [{ name: 'fleet', type: 'local', path: states }], automations };
  const folder = tempFolder({ 'kabang.yaml': JSON.stringify(config), play: PLAYBOOK_COMMAND });
  chmodSync(join(folder, 'play'), 0o755);
  const [state, started] = [statePath(states, 0), join(folder, 'started')];
  const lock = join(dirname(state), lockName(basename(state)));
  writeFileSync(state, stateOf(0));
  const server = await startKabang(['serve', '--config', join(folder, 'kabang.yaml')]);
  async function untilAll(status: string, wanted: number): Promise<void> {
    const all = async (): Promise<{ counts: Record<string, number> }[]> =>
      (await server.get('/api/automations')).automations;
    await server.until(async () => (await sleep(200), await all()).every(({ counts }) => counts[status] === wanted));
  }
  await untilAll('assumed', hosts);

  const delays: number[] = [];
  for (const serial of [2, 3, 4]) {
    rmSync(started, { force: true });
    writeFileSync(lock, '{"ID":"apply"}');
    writeFileSync(state, stateOf(0, serial));
    await server.until(async () => (await server.get(`/api/hosts?q=${hostname(0, serial)}`)).total);
    await sleep(500);
    const unlocked = Date.now();
    rmSync(lock);
    if (count > 0)
      delays.push(((await server.until(() => existsSync(started) && statSync(started).mtimeMs)) as number) - unlocked);
    await untilAll('configured', 1);
  }
  await sleep(IDLE_MS);
  const before = cpuMs(server);
  await sleep(IDLE_MS);
  const measured = {
    delayMs: median(delays),
    idleMsPerSecond: (cpuMs(server) - before) / (IDLE_MS / 1000),
    memoryMb: residentMb(server),
  };
  await server.stop();
  return measured;
}

export async function automation(hosts = Number(process.env.HOSTS ?? 100_000)): Promise<void> {
  const [large, small] = [tempFolder(), tempFolder()];
  writeFleet(large, hosts);
  writeFleet(small, HOSTS_PER_STATE);
  const busy = await measure(large, hosts, AUTOMATIONS);
  const without = await measure(large, hosts, 0);
  const few = await measure(small, HOSTS_PER_STATE, AUTOMATIONS);
  const size = `${hosts.toLocaleString('en')} hosts, ${AUTOMATIONS} automations`;
  print({
    what: `From a state's unlock to the start of the playbook command, ${size}`,
    unit: 'ms',
    value: busy.delayMs,
    target: { most: 3000 },
  });
  print({
    what: `Processor time while idle, ${size}`,
    unit: 'ms/s',
    value: busy.idleMsPerSecond,
    baseline: { name: `with ${HOSTS_PER_STATE} hosts`, value: few.idleMsPerSecond },
    target: { most: 2 },
  });
  print({ what: `Memory added, ${size}`, unit: 'MB', value: busy.memoryMb - without.memoryMb, target: { most: 60 } });
}
