// A server whose one state has changed twice: web01 got another address under a lock, and then web02 went.
import { renameSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { tempFolder, writeFiles } from './files.js';
import { startKabang } from './kabang.js';
import { application, host, stateText, type Instance } from './states.js';

export const WHO = 'deploy@runner-7';

const api = application({ environment: 'prod' });
const web = (name: string, ip: string) => host(name, { ip, environment: 'prod' });
const orphan = host('orphan', { application: 'typo', ip: '10.0.0.2', zone: 'old-zone' });
const quiet = [application({ application: 'db' }), host('db01', { application: 'db', ip: '10.0.0.20' })];

export async function startIncident() {
  const first = stateText([api, web('web01', '10.0.0.1'), web('web02', '10.0.0.2'), orphan, ...quiet]);
  const folder = join(tempFolder({ 'lab/web.tfstate': first }), 'lab');
  const server = await startKabang(['serve', folder]);
  const sync = () => server.get('/api/sync', { method: 'POST' });

  async function apply(serial: number, instances: Instance[]) {
    const lock = { ID: `lock-${serial}`, Operation: 'OperationTypeApply', Who: WHO, Created: new Date() };
    writeFiles(folder, { '.web.tfstate.lock.info': JSON.stringify(lock) });
    await sync();
    writeFiles(folder, { next: stateText([...instances, ...quiet], { serial }) });
    renameSync(join(folder, 'next'), join(folder, 'web.tfstate'));
    await sync();
    rmSync(join(folder, '.web.tfstate.lock.info'));
    await sync();
  }

  await sync();
  /** Before both changes. */
  const before = new Date().toISOString();
  await apply(2, [api, web('web01', '10.0.0.9'), web('web02', '10.0.0.2')]);
  await apply(3, [api, web('web01', '10.0.0.9')]);
  await server.until(async () => (await server.get('/api/events?host=web02')).events.length > 0);
  return { ...server, folder, before, apply };
}
