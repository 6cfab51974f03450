// Start-up, change and memory, at two sizes of fleet.
import { writeFileSync } from 'node:fs';
import { tempFolder } from '../test/support/files.js';
import { hostname, HOSTS_PER_STATE, stateOf, statePath, writeFleet } from './fleet.js';
import { median, milliseconds, print, type Figure } from './report.js';
import { bytesAt, floorOf, peakMemory, serveUntilAnswer, type Server } from './server.js';
import { throughput } from './throughput.js';

const RUNS = 3;
const CHANGES = 15;
const [SMALL, LARGE] = [10_000, 100_000];

/** From the write to the last byte of an `/http-sd` that has the new host. A long poll says when to ask. */
async function change(server: Server, folder: string, first: number, serial: number): Promise<number> {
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
  floor: number;
  cold: number;
  restart: number;
  change: number;
  sdMemory: number;
  inventoryMemory: number;
}

async function run(folder: string, hosts: number, number: number): Promise<Run> {
  const data = tempFolder();
  const floor = await floorOf(folder);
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

  const again = await serveUntilAnswer(folder, hosts, data);
  if (number === 0) print(await throughput(again.server, `${hosts.toLocaleString('en')} hosts`));
  await again.server.stop();
  return { floor, cold, restart: again.ms, change: median(changes), sdMemory, inventoryMemory };
}

async function measure(hosts: number): Promise<Run> {
  const folder = tempFolder();
  const bytes = writeFleet(folder, hosts);
  const runs: Run[] = [];
  for (let number = 0; number < RUNS; number++) runs.push(await run(folder, hosts, number));
  const of = (key: keyof Run): number => median(runs.map((each) => each[key]));
  const result = Object.fromEntries(
    Object.keys(runs[0] as Run).map((key) => [key, of(key as keyof Run)]),
  ) as unknown as Run;

  const size = `${hosts.toLocaleString('en')} hosts`;
  const baseline = { name: 'the floor', value: result.floor };
  const atMost = (most: number): Figure['target'] => (hosts === LARGE ? { most } : undefined);
  print({ what: `States on disk, ${size}`, unit: 'MB', value: bytes / 1e6 });
  print({
    what: `Cold start to the first \`/http-sd\`, ${size}`,
    unit: 'ms',
    value: result.cold,
    baseline,
    target: { most: 4 },
  });
  print({
    what: `Restart to the first \`/http-sd\`, ${size}`,
    unit: 'ms',
    value: result.restart,
    baseline,
    target: { most: 0.75 },
  });
  print({
    what: `One state written, to a changed \`/http-sd\`, ${size}`,
    unit: 'ms',
    value: result.change,
    baseline,
    target: atMost(1 / 20),
  });
  print({ what: `Peak memory serving SD, ${size}`, unit: 'MB', value: result.sdMemory, target: atMost(450) });
  print({
    what: `Peak memory serving the inventory too, ${size}`,
    unit: 'MB',
    value: result.inventoryMemory,
    target: atMost(650),
  });
  return result;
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
