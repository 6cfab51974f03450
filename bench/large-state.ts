// One state of 100 MB: the memory that it takes to load, change, compare, search and fetch it.
import { renameSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { tempFolder } from '../test/support/files.js';
import { startKabang } from '../test/support/kabang.js';
import { succeed } from '../test/support/processes.js';
import { largeState } from './fleet.js';
import { print } from './report.js';
import { peakMemory, type Server } from './server.js';

const MACHINES = Number(process.env.MACHINES ?? 50_000);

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
  for (const [name, value] of peaks) {
    print({ what: `Peak memory with ${size}, after ${name}`, unit: 'MB', value, baseline });
  }
  print({
    what: `Peak memory with ${size}, over all that`,
    unit: 'MB',
    value: Math.max(...peaks.values()),
    target: { most: 700 },
  });
}
