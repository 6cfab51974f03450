// The three forms of the inventory, and a server for them.
import { join } from 'node:path';
import { inventoryRoutes } from '../../awx-inventory/routes.js';
import { buildCatalog } from '../../fleet/snapshot.js';
import type { Discovery } from '../../core/model/resources.js';
import { listen } from '../../core/server/listen.js';
import { createServer } from '../../core/server/server.js';
import type { ServerSettings } from '../../core/server/settings.js';
import { KABANG_INVENTORY } from './ansible.js';
import { afterFile } from './cleanup.js';
import { tempFolder } from './files.js';
import { KABANG } from './kabang.js';
import { startMock } from './mock-api.js';
import { succeed } from './processes.js';

/** What `kabang awx init` writes, beside some files of the test's own. */
export async function awxProject(files: Record<string, string> = {}) {
  const folder = tempFolder(files);
  await succeed(process.execPath, [KABANG, 'awx', 'init', folder]);
  const sources = { node: KABANG_INVENTORY, script: join(folder, 'inventory.py'), plugin: join(folder, 'kabang.yml') };
  return { folder, sources };
}

/** The real /inventory beside a discovery view, both of whatever `discovery` gives or throws. */
export async function serveDiscovery(discovery: () => Discovery, settings: ServerSettings = {}) {
  const app = await createServer(settings);
  inventoryRoutes(app, { catalog: () => buildCatalog(discovery()) });
  app.get('/api/resources', { config: { scope: 'discovery' } }, discovery);
  afterFile(() => app.close());
  return listen(app, { ...settings, listen: { host: '127.0.0.1', port: 0 } });
}

/** Promises the whole of another server's answer, and drops the connection before its last byte. */
export async function cutShort(url: string) {
  const mock = await startMock((request, response) => {
    void fetch(url + request.url).then(async (answer) => {
      const body = Buffer.from(await answer.arrayBuffer());
      response.writeHead(200, { 'content-type': 'application/json', 'content-length': body.length });
      response.write(body.subarray(0, -1), () => response.destroy());
    });
  });
  return mock.url;
}

/** It accepts a connection and drops it. A closed port could be given to another test meanwhile. */
export async function deadServer() {
  return (await startMock((request) => request.socket.destroy())).url;
}
