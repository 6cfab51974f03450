// The size of a history in which one instance changes from each version to the next.
import { readdirSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { openDatabase } from '../terraboard-api/store/database.js';
import { tempFolder } from '../test/support/files.js';
import { startKabang } from '../test/support/kabang.js';
import { randomId, resourceBlock, stateDocument } from './fleet.js';
import { print } from './report.js';

const [STATES, VERSIONS, INSTANCES, ATTRIBUTES] = [200, 20, 25, 30];

function versionOf(state: number, serial: number): string {
  const instances = Array.from({ length: INSTANCES }, (_, at): [string, Record<string, unknown>] => {
    const seed = `${state} ${at} ${at < serial ? 'changed' : ''}`;
    const values = Array.from({ length: ATTRIBUTES }, (_, key) => [`attribute_${key}`, randomId(`${seed} ${key}`, 12)]);
    return [`item-${at}`, Object.fromEntries(values)];
  });
  return stateDocument(`lineage ${state}`, serial, [resourceBlock('demo_item', 'item', instances)]);
}

export async function history(): Promise<void> {
  const [folder, data] = [tempFolder(), tempFolder()];
  const server = await startKabang(['serve', folder, '--data-dir', data]);
  for (let serial = 1; serial <= VERSIONS; serial++) {
    for (let state = 0; state < STATES; state++)
      writeFileSync(join(folder, `${state}.tfstate`), versionOf(state, serial));
    await server.get('/api/sync', { method: 'POST' });
  }
  await server.stop();

  const value = readdirSync(data).reduce((sum, file) => sum + statSync(join(data, file)).size, 0) / 1e6;
  const database = await openDatabase({ type: 'sqlite', folder: data }, 'read');
  const stored = (await database.db.selectFrom('versions').select('id').execute()).length;
  await database.close();
  if (stored !== STATES * VERSIONS) throw new Error(`the store has ${stored} of ${STATES * VERSIONS} versions`);
  print({
    what: 'Store of 200 states × 20 versions × 25 instances × 30 attributes',
    unit: 'MB',
    value,
    target: { most: 20 },
  });
}
