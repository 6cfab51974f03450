// One state of 100 MB: the memory that it takes to load, change, compare, search and fetch it.
import { copyFileSync, mkdirSync, renameSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as pause } from 'node:timers/promises';
import type { SourceStatus } from '../core/model/status.js';
import { tempFolder } from '../test/support/files.js';
import { startKabang } from '../test/support/kabang.js';
import { succeed } from '../test/support/processes.js';
import { largeState } from './fleet.js';
import { print } from './report.js';
import { bytesAt, peakMemory, type Server } from './server.js';

const MACHINES = Number(process.env.MACHINES ?? 50_000);
const MOST_MB = 700;
const BUDGETED = 'sources: [{ name: lab, type: local, path: states }]\nlimits: { memory-mib: 1024 }';

const PARSE = `JSON.parse(fs.readFileSync(process.argv[1], 'utf8')); console.log(process.resourceUsage().maxRSS * 1024)`;

function expect(what: string, value: unknown, expected: unknown): void {
  if (value !== expected) throw new Error(`${what}: ${String(value)}, not ${String(expected)}`);
}

/** Each step checks its answer. */
function stepsOf(server: Server, write: (serial: number) => void): Record<string, () => Promise<void>> {
  const current = async (): Promise<{ serial: number; lineage_value: string; path: string }> =>
    (await server.get('/api/lineages/stats')).states[0];
  async function publish(serial: number): Promise<void> {
    write(serial);
    while ((await current())?.serial !== serial) {
      const { sources } = await server.get('/api/sync', { method: 'POST' }).then(() => server.get('/api/status'));
      if (sources[0].states[0]?.status === 'failed') throw new Error(sources[0].states[0].reason);
    }
  }
  return {
    'loading it': () => publish(1),
    'one change': () => publish(2),
    async 'a diff'() {
      const { states } = await server.get('/api/states');
      expect('changed', (await server.get(`/api/state/diff?id=${states[0].id}`)).counts.changed, 1);
    },
    async 'a search'() {
      expect('found', (await server.get('/api/search/attribute?value=m6i.xlarge')).total, MACHINES);
    },
    async '`/api/lineages/…`'() {
      const { modules } = await server.get(`/api/lineages/${(await current()).lineage_value}`);
      expect('resources', modules[0].resources.length, MACHINES + 2);
    },
  };
}

/** Three large states arrive at once. Each must be loaded or refused. */
async function withinBudget(file: string): Promise<void> {
  const folder = tempFolder({ 'kabang.yaml': BUDGETED });
  mkdirSync(join(folder, 'states'));
  for (const name of ['a', 'b']) copyFileSync(file, join(folder, `states/${name}.tfstate`));
  writeFileSync(join(folder, 'states/c.tfstate'), largeState(MACHINES * 2.5, 1));
  const server = await startKabang(['serve', '--config', join(folder, 'kabang.yaml')], { ready: false });
  while (!(await bytesAt(`${server.url}/http-sd`))) await pause(500);
  const { states } = (await server.get('/api/status')).sources[0] as SourceStatus;
  const loaded = states.filter(({ status }) => status === 'loaded').length;
  const refused = states.filter(({ reason }) => reason?.includes('limits.memory-mib')).length;
  expect('loaded or refused', loaded + refused, 3);
  expect('searched', (await server.get('/api/search/attribute?value=m6i.xlarge')).total >= 2 * MACHINES, true);
  const value = peakMemory(server);
  await server.stop();
  print({
    what: `Peak memory with two of them and one of 2.5 times the size (${loaded} loaded, ${refused} refused)`,
    unit: 'MB',
    value,
    baseline: { name: '`memory-mib: 1024`', value: 2 ** 30 / 1e6 },
    target: { most: 1 },
  });
}

export async function large(): Promise<void> {
  const folder = tempFolder();
  const file = join(folder, 'large.tfstate');
  function write(serial: number): void {
    writeFileSync(`${file}.tmp`, largeState(MACHINES, serial));
    renameSync(`${file}.tmp`, file);
  }
  const server = await startKabang(['serve', folder]);
  const peaks = new Map<string, number>();
  for (const [name, step] of Object.entries(stepsOf(server, write))) {
    await step();
    peaks.set(name, peakMemory(server));
  }
  await server.stop();

  const baseline = {
    name: 'a process that parses it once',
    value: Number(await succeed(process.execPath, ['-e', PARSE, file])) / 1e6,
  };
  const size = `a state of ${Math.round(statSync(file).size / 1e6)} MB`;
  const target = { most: MOST_MB / baseline.value };
  for (const [name, value] of peaks) {
    print({ what: `Peak memory with ${size}, after ${name}`, unit: 'MB', value, baseline, target });
  }
  await withinBudget(file);
}
