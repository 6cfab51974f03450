// How long a poll of /http-sd waits while a large state is loaded and changed. That covers a blocked event loop, and a
// request that is kept back on purpose.
import { renameSync } from 'node:fs';
import { join } from 'node:path';
import { tempFolder } from '../test/support/files.js';
import { startKabang } from '../test/support/kabang.js';
import { largeState, stateOf } from './fleet.js';
import { inTurn, print } from './report.js';
import { bytesAt, floorOf, longestPoll } from './server.js';

/** By serial. */
const STATES: Record<string, (serial: number) => string> = {
  '10,000 hosts with their VMs': (serial) => stateOf(1000, serial, 10_000),
  '50,000 VMs': (serial) => largeState(50_000, serial),
};

async function longestWait(texts: string[]): Promise<number> {
  const arriving = Object.fromEntries(texts.map((text, at) => [`${at}.tmp`, text]));
  const folder = tempFolder({ ...arriving, 'small.tfstate': stateOf(0) });
  const server = await startKabang(['serve', folder]);
  async function poll(): Promise<void> {
    if (!(await bytesAt(`${server.url}/http-sd?application=app-0`))) throw new Error('/http-sd failed');
  }
  async function publishAll(): Promise<void> {
    for (const [at, name] of Object.keys(arriving).entries()) {
      renameSync(join(folder, name), join(folder, 'large.tfstate'));
      await server.get('/api/sync', { method: 'POST' });
      const states: { path: string; serial: number }[] = (await server.get('/api/lineages/stats')).states;
      const large = states.find(({ path }) => path === 'large.tfstate');
      if (large?.serial !== at + 1) throw new Error('the state was not published');
      // The events are the last thing that follows a change.
      await server.get('/api/events?limit=1');
    }
  }

  await poll();
  return longestPoll(poll, publishAll).finally(() => server.stop());
}

export async function stall(): Promise<void> {
  for (const [name, textOf] of Object.entries(STATES)) {
    const [first, second] = [textOf(1), textOf(2)];
    const copy = tempFolder({ 'large.tfstate': first });
    const [value, parse] = await inTurn(
      3,
      () => longestWait([first, second]),
      () => floorOf(copy),
    );
    print({
      what: `Longest \`/http-sd\` while ${name} (${Math.round(first.length / 1e6)} MB) are loaded and changed`,
      unit: 'ms',
      value,
      baseline: { name: 'reading and parsing it once', value: parse },
      target: { most: Math.max(1 / 4, 100 / parse) },
    });
  }
}
