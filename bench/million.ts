// How time and memory grow from 100,000 hosts to a million, on each store. Each is measured once.
import { readdirSync, writeFileSync } from 'node:fs';
import { tempFolder } from '../test/support/files.js';
import { startPostgres } from '../test/support/postgres.js';
import { HOSTS_PER_STATE, stateOf, statePath, writeFleet } from './fleet.js';
import { median, milliseconds, print } from './report.js';
import { change } from './scale.js';
import { bytesAt, peakMemory, serveUntilAnswer, type Server } from './server.js';

const SMALL = Number(process.env.HOSTS ?? 100_000);
const LARGE = SMALL * 10;

/** The flags of a new, empty store. */
const STORES: Record<string, () => Promise<string[]>> = {
  SQLite: async () => [],
  PostgreSQL: async () => ['--database-url', (await startPostgres({ fsync: 'on' })).url],
};

/** It keeps none of the answer, which is about a gigabyte. */
async function readInventory(server: Server): Promise<void> {
  const response = await fetch(`${server.url}/inventory`, { headers: { 'accept-encoding': 'identity' } });
  if (!response.ok) throw new Error(await response.text());
  await response.body?.pipeTo(new WritableStream());
}

async function measure(folder: string, hosts: number, flags: string[]): Promise<Record<string, number>> {
  const data = tempFolder();
  const { server, ms: cold } = await serveUntilAnswer(folder, hosts, data, flags);
  await bytesAt(`${server.url}/metrics`);
  const changed = [0, 1, 2, 3, 4].map((state) => state * HOSTS_PER_STATE);
  const changes: number[] = [];
  for (const first of changed) changes.push(await change(server, folder, first, 2));
  const sdMemory = peakMemory(server);
  const inventory = await milliseconds(() => readInventory(server));
  const inventoryMemory = peakMemory(server);
  await server.stop();

  const again = await serveUntilAnswer(folder, hosts, data, flags);
  await again.server.stop();
  for (const first of changed) writeFileSync(statePath(folder, first), stateOf(first));
  return {
    'cold start': cold,
    restart: again.ms,
    'one change': median(changes),
    '`/inventory`': inventory,
    'peak memory serving SD': sdMemory,
    'peak memory serving the inventory too': inventoryMemory,
  };
}

/** `MILLION` names a folder in which the large fleet is kept for the next run. */
export async function million(): Promise<void> {
  const [small, large] = [tempFolder(), process.env.MILLION ?? tempFolder()];
  writeFleet(small, SMALL);
  if (readdirSync(large).length === 0) writeFleet(large, LARGE);
  for (const [store, flagsOf] of Object.entries(STORES)) {
    const before = await measure(small, SMALL, await flagsOf());
    for (const [what, value] of Object.entries(await measure(large, LARGE, await flagsOf()))) {
      print({
        what: `${LARGE.toLocaleString('en')} hosts on ${store}: ${what}`,
        unit: what.includes('memory') ? 'MB' : 'ms',
        value,
        baseline: { name: `at ${SMALL.toLocaleString('en')} hosts`, value: before[what] as number },
        target: { most: 12 },
      });
    }
  }
}
