// Start-up, change and memory, at two sizes of fleet.
import { writeFileSync } from 'node:fs';
import { tempFolder } from '../test/support/files.js';
import { hostname, HOSTS_PER_STATE, stateOf, statePath, writeFleet } from './fleet.js';
import { median, milliseconds, print, typical, type Figure, type Pair } from './report.js';
import { bytesAt, floorOf, peakMemory, serveUntilAnswer, type Server } from './server.js';
import { throughput } from './throughput.js';

const RUNS = 3;
const CHANGES = 15;
const [SMALL, LARGE] = [10_000, 100_000];

/** From the write to the last byte of an `/http-sd` that has the new host. A long poll says when to ask. */
export async function change(server: Server, folder: string, first: number, serial: number): Promise<number> {
  const { revision } = (await server.get('/api/resources?source=none')) as { revision: string };
  const changed = server.get(`/api/resources?source=none&since=${revision}&wait=60`);
  const [text, name] = [stateOf(first, serial), `"${hostname(first, serial)}"`];
  return milliseconds(async () => {
    writeFileSync(statePath(folder, first), text);
    await changed;
    await server.until(async () => (await bytesAt(`${server.url}/http-sd`))?.includes(name));
  });
}

interface Run {
  cold: Pair;
  restart: Pair;
  change: Pair;
  sdMemory: number;
  inventoryMemory: number;
}

async function run(folder: string, hosts: number, number: number): Promise<Run> {
  const data = tempFolder();
  const floorBefore = await floorOf(folder);
  const { server, ms: cold } = await serveUntilAnswer(folder, hosts, data);
  const changes: number[] = [];
  for (let at = 0; at < CHANGES; at++)
    changes.push(await change(server, folder, at * 13 * HOSTS_PER_STATE, number + 2));
  // Whoever runs it also scrapes it, which makes it work out the findings.
  await bytesAt(`${server.url}/metrics`);
  const sdMemory = peakMemory(server);
  if (!(await bytesAt(`${server.url}/inventory`))) throw new Error('/inventory failed');
  const inventoryMemory = peakMemory(server);
  await server.stop();

  const floor = await floorOf(folder);
  const again = await serveUntilAnswer(folder, hosts, data);
  if (number === RUNS - 1) print(await throughput(again.server, `${hosts.toLocaleString('en')} hosts`));
  await again.server.stop();
  return {
    cold: [cold, (floorBefore + floor) / 2],
    restart: [again.ms, floor],
    change: [median(changes), floor],
    sdMemory,
    inventoryMemory,
  };
}

async function measure(hosts: number): Promise<Record<'cold' | 'restart' | 'inventoryMemory', number>> {
  const folder = tempFolder();
  const bytes = writeFleet(folder, hosts);
  const runs: Run[] = [];
  for (let number = 0; number < RUNS; number++) runs.push(await run(folder, hosts, number));

  const size = `${hosts.toLocaleString('en')} hosts`;
  const whenLarge = (most: number): Figure['target'] => (hosts === LARGE ? { most } : undefined);
  function time(what: string, key: 'cold' | 'restart' | 'change', target: Figure['target']): number {
    const [value, floor] = typical(runs.map((each) => each[key]));
    print({ what: `${what}, ${size}`, unit: 'ms', value, baseline: { name: 'the floor', value: floor }, target });
    return value;
  }
  function memory(what: string, key: 'sdMemory' | 'inventoryMemory', target: Figure['target']): number {
    const value = median(runs.map((each) => each[key]));
    print({ what: `${what}, ${size}`, unit: 'MB', value, target });
    return value;
  }

  print({ what: `States on disk, ${size}`, unit: 'MB', value: bytes / 1e6 });
  const cold = time('Cold start to the first `/http-sd`', 'cold', { most: hosts === LARGE ? 3 : 6 });
  const restart = time('Restart to the first `/http-sd`', 'restart', { most: hosts === LARGE ? 0.6 : 2 });
  time('One state written, to a changed `/http-sd`', 'change', whenLarge(1 / 20));
  memory('Peak memory serving SD', 'sdMemory', whenLarge(450));
  const inventoryMemory = memory('Peak memory serving the inventory too', 'inventoryMemory', whenLarge(650));
  return { cold, restart, inventoryMemory };
}

export async function scale(): Promise<void> {
  const [small, large] = [await measure(SMALL), await measure(LARGE)];
  const growth = {
    cold: ['cold start', 'ms'],
    restart: ['restart', 'ms'],
    inventoryMemory: ['peak memory', 'MB'],
  } as const;
  for (const key of ['cold', 'restart', 'inventoryMemory'] as const) {
    const [what, unit] = growth[key];
    const baseline = { name: 'at 10,000 hosts', value: small[key] };
    print({ what: `Ten times the fleet: ${what}`, unit, value: large[key], baseline, target: { most: 12 } });
  }
}
