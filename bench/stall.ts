import { renameSync } from 'node:fs';
import { join } from 'node:path';
import { tempFolder } from '../test/support/files.js';
import { startKabang } from '../test/support/kabang.js';
import { stateOf } from './fleet.js';
import { inTurn, print } from './report.js';
import { floorOf, STALL_PROBE, stallSoFar } from './server.js';

/** With their VMs, they make a state of 50 MB. */
const HOSTS = 10_000;

async function longestStall(text: string): Promise<number> {
  const folder = tempFolder({ 'arriving.tmp': text });
  const server = await startKabang(['serve', folder], { env: STALL_PROBE });

  const { revision } = (await server.get('/api/resources')) as { revision: string };
  await stallSoFar(server);
  renameSync(join(folder, 'arriving.tmp'), join(folder, 'large.tfstate'));
  await server.get(`/api/resources?source=none&since=${revision}&wait=60`);
  // It answers once the catalog has the new hosts.
  const [group] = (await server.get('/http-sd?application=app-999')) as unknown[];
  if (!group) throw new Error('the state was not published');
  return stallSoFar(server).finally(() => server.stop());
}

export async function stall(): Promise<void> {
  const text = stateOf(0, 1, HOSTS);
  const copy = tempFolder({ 'large.tfstate': text });
  const [value, parse] = await inTurn(
    5,
    () => longestStall(text),
    () => floorOf(copy),
  );
  const what = `Longest event-loop stall while a state of ${Math.round(text.length / 1e6)} MB is ingested`;
  print({
    what,
    unit: 'ms',
    value,
    baseline: { name: 'reading and parsing it once', value: parse },
    target: { most: 1 / 3 },
  });
}
