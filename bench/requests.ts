// How long a poll of /http-sd waits while others ask their first questions of a large fleet, and while all of it changes.
import { chmodSync } from 'node:fs';
import { readdir, rename } from 'node:fs/promises';
import { join } from 'node:path';
import { tempFolder, writeFiles } from '../test/support/files.js';
import { startKabang } from '../test/support/kabang.js';
import { PLAYBOOK_COMMAND } from './automation.js';
import { print, type Pair } from './report.js';
import { longestPoll, type Server } from './server.js';
import { everyFeature, manyZones, repeatedNetworks, type States } from './shapes.js';

const HOSTS = Number(process.env.HOSTS ?? 100_000);
const SHAPE_SIZE = HOSTS / 20;
const MOST_MS = 100;
const [WHOLE, CONFINED] = ['whole-token', 'confined-token'];

const EVENTS = '/api/events?limit=1';

const CONFIG = {
  interval: '1h',
  'adopt-machines': true,
  sources: [{ name: 'fleet', type: 'local', path: 'states' }],
  policy: { rules: [{ name: 'owned', require: 'labels.owner', severity: 'warning' }] },
  automations: [{ name: 'base', playbook: { path: 'base.yml', command: './play' } }],
  auth: {
    tokens: [
      { name: 'whole', token: WHOLE, scopes: ['read', 'discovery', 'sync'] },
      { name: 'confined', token: CONFINED, scopes: ['discovery'], only: { environment: 'prod' } },
    ],
  },
};

/** In this order, the first of each row pays for what the others reuse. */
const QUESTIONS: Record<string, string[]> = {
  'the first overview': ['/api/ui/pulse', '/api/ui/summary', '/api/findings?limit=20'],
  'lists and searches': [
    '/api/hosts',
    '/api/hosts?q=host-1&zone=seoul',
    '/api/applications',
    '/api/dependencies',
    '/api/ui/applications',
    '/api/ui/jump?q=host-77',
    '/api/ui/values?field=labels',
    '/api/ui/application?id=project-0/service-0/app-0',
    '/api/hosts/host-1',
    '/api/hosts/hots-1',
    '/api/ui/absence?name=hots-2',
    '/api/ui/groups',
    '/api/automations',
    '/api/status',
    '/api/findings',
  ],
  'other views': [
    '/http-sd/endpoints?per_host=true',
    '/inventory',
    '/inventory?layout=compact',
    '/api/ui/inventory',
    '/metrics',
    '/metrics/fleet',
    '/api/resources?view=discovery',
  ],
};
const CONFINED_QUESTIONS = ['/http-sd', '/api/ui/summary', '/api/hosts', '/api/resources?view=discovery'];

async function ask({ url }: Server, path: string, token = WHOLE, method = 'GET'): Promise<number> {
  const response = await fetch(url + path, {
    method,
    headers: { authorization: `Bearer ${token}`, 'accept-encoding': 'identity' },
  });
  if (![200, 202, 404, ...(path === EVENTS ? [503] : [])].includes(response.status))
    throw new Error(`${path}: ${await response.text()}`);
  await response.body?.pipeTo(new WritableStream());
  return response.status;
}

async function askAll(server: Server, paths: string[], token?: string): Promise<void> {
  for (const path of paths) await ask(server, path, token);
}

/** Until the events, which come last, have been worked out. Each other answer comes after a wait. */
async function sync(server: Server): Promise<void> {
  while ((await ask(server, '/api/sync', WHOLE, 'POST')) !== 200);
  while ((await ask(server, EVENTS)) !== 200);
}

/** By step: the longest poll, and the time that the step took. */
async function measure(statesOf: (serial: number) => States): Promise<Map<string, Pair>> {
  const folder = tempFolder({ 'kabang.yaml': JSON.stringify(CONFIG), play: PLAYBOOK_COMMAND });
  chmodSync(join(folder, 'play'), 0o755);
  writeFiles(join(folder, 'states'), statesOf(1));
  writeFiles(join(folder, 'changed'), statesOf(2));
  const server = await startKabang(['serve', '--config', join(folder, 'kabang.yaml')]);
  const steps = {
    ...Object.fromEntries(Object.entries(QUESTIONS).map(([name, paths]) => [name, () => askAll(server, paths)])),
    'a confined token': () => askAll(server, CONFINED_QUESTIONS, CONFINED),
    async 'a change of every host'() {
      for (const name of await readdir(join(folder, 'changed')))
        await rename(join(folder, 'changed', name), join(folder, 'states', name));
      await sync(server);
    },
  };
  const poll = (): Promise<number> => ask(server, '/http-sd?application=none');
  await poll();
  const measured = new Map<string, Pair>();
  for (const [name, step] of Object.entries(steps)) {
    const began = performance.now();
    measured.set(name, [await longestPoll(poll, step), performance.now() - began]);
  }
  await server.stop();
  return measured;
}

function printWait(during: string, [value, ms]: Pair): void {
  const baseline = { name: 'all that work', value: ms };
  print({
    what: `Longest \`/http-sd\` ${during}`,
    unit: 'ms',
    value,
    baseline,
    target: { most: MOST_MS, absolute: true },
  });
}

export async function requests(): Promise<void> {
  for (const [name, pair] of await measure((serial) => everyFeature(HOSTS, serial)))
    printWait(`during ${name}, ${HOSTS.toLocaleString('en')} hosts`, pair);
}

const SHAPES = { 'zones of one application': manyZones, 'machines that share ten names': repeatedNetworks };

/** The same steps on fleets in which much has one name, where work can grow with the square of the size. */
export async function shapes(): Promise<void> {
  for (const [name, statesOf] of Object.entries(SHAPES)) {
    const overall = async (size: number): Promise<Pair> => {
      const pairs = [...(await measure((serial) => statesOf(size, serial))).values()];
      return [Math.max(...pairs.map(([wait]) => wait)), pairs.reduce((sum, [, ms]) => sum + ms, 0)];
    };
    const [small, large] = [await overall(SHAPE_SIZE / 10), await overall(SHAPE_SIZE)];
    const shape = `${SHAPE_SIZE.toLocaleString('en')} ${name}`;
    const baseline = { name: 'with a tenth of them', value: small[1] };
    print({ what: `All those steps, ${shape}`, unit: 'ms', value: large[1], baseline, target: { most: 12 } });
    printWait(`meanwhile, ${shape}`, large);
  }
}
