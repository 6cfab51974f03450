// One server with a small heap is given an input past each limit. Each must cost only itself.
import { join } from 'node:path';
import { afterEach, beforeAll, expect, test } from 'vitest';
import { tempFolder, writeFiles } from '../support/files.js';
import { send } from '../support/http.js';
import { startKabang } from '../support/kabang.js';
import { application, host, stateText } from '../support/states.js';

const MIB = 2 ** 20;
const CONFIG = `
sources: [{ name: lab, type: local, path: states }]
limits: { max-state-mib: 12, max-plan-mib: 12, view-cache-mib: 1 }
`;

/** Each is JSON, with the reason for which a state or a plan that holds it is refused. */
const REFUSED = {
  'millions of levels': { value: '['.repeat(3 * MIB) + ']'.repeat(3 * MIB), reason: 'nested more than 200 deep' },
  'more values than the heap holds': { value: `[${'{},'.repeat(3 * MIB)}{}]`, reason: '--max-old-space-size' },
};

const folder = tempFolder({ 'kabang.yaml': CONFIG, 'states/bad.tfstate': stateText([application(), host('kept')]) });
let server: Awaited<ReturnType<typeof startKabang>>;
let round = 0;

async function writeState(name: string, text: string) {
  writeFiles(folder, { [`states/${name}.tfstate`]: text });
  await server.get('/api/sync', { method: 'POST' });
}

async function reasonForState(value: string) {
  await writeState('bad', stateText([], { outputs: { big: { value: '@' } } }).replace('"@"', value));
  const { states } = (await server.get('/api/status')).sources[0];
  expect(states[0]).toMatchObject({ path: 'bad.tfstate', status: 'failed' });
  return states[0].reason;
}

function submitPlan(value: string) {
  const body = `{"lineage":"lineage-1","plan_json":{"planned_values":{},"variables":{"big":{"value":${value}}}}}`;
  return send(`${server.url}/api/plans`, { method: 'POST', body });
}

beforeAll(async () => {
  const env = { NODE_OPTIONS: '--max-old-space-size=96' };
  server = await startKabang(['serve', '--config', join(folder, 'kabang.yaml')], { env });
});

// The refused state keeps its host, and other states and plans are still taken.
afterEach(async () => {
  const name = `new-${++round}`;
  await writeState('good', stateText([host(name)]));
  expect((await server.get('/http-sd'))[0].targets).toEqual(['kept', name]);
  expect((await submitPlan('1')).status).toBe(200);
});

test('a state past max-state-mib', async () => {
  expect(await reasonForState(`"${'x'.repeat(12 * MIB)}"`)).toContain('limit of 12 MiB (max-state-mib)');
});

test('a plan past max-plan-mib is refused before it is sent', async () => {
  const headers = { 'content-length': 12 * MIB + 1, connection: 'close' };
  const answer = await send(`${server.url}/api/plans`, { method: 'POST', headers });
  expect(answer).toMatchObject({ status: 413, body: expect.stringContaining('at most 12 MiB') });
});

test.each(Object.entries(REFUSED))('a state and a plan with %s', async (_, { value, reason }) => {
  expect(await reasonForState(value)).toContain(reason);
  expect(await submitPlan(value)).toMatchObject({ status: 400, body: expect.stringContaining(reason) });
});

test('an answer larger than view-cache-mib is served whole, each time', async () => {
  const labels = Object.fromEntries(Array.from({ length: 20 }, (_, index) => [`note_${index}`, 'x'.repeat(200)]));
  const hosts = Array.from({ length: 300 }, (_, index) => host(`many-${index}`, { labels }));
  await writeState('good', stateText(hosts));
  const ask = async () => (await send(`${server.url}/http-sd?per_host=true`)).body;
  const body = await ask();
  expect(body.length).toBeGreaterThan(MIB);
  expect(JSON.parse(body)).toHaveLength(301);
  expect(await ask()).toBe(body);
});
