// The server, its reconciler and the stand-in for AWX, which syncs from the server's own inventory.
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { startAwx } from '../support/awx.js';
import { tempFolder, writeFiles } from '../support/files.js';
import { startKabang } from '../support/kabang.js';
import { application, host, stateText } from '../support/states.js';

function state(...names: string[]) {
  const hosts = names.map((name, index) => host(name, { ip: `127.0.0.${index + 1}` }));
  return { 'states/web.tfstate': stateText([application(), ...hosts], { serial: names.length }) };
}

test('a new host gets one job, though the answer to its launch is lost and the server is killed', async () => {
  const awx = await startAwx({ inventory: () => server.get('/inventory'), gateway: true });
  awx.addTemplate('Deploy');
  const runner = { url: awx.url, 'token-file': 'token', 'job-template': 'Deploy++Default', poll: '20ms' };
  const config = {
    interval: '100ms',
    sources: [{ name: 'lab', type: 'local', path: 'states' }],
    automations: [{ name: 'deploy', awx: runner }],
  };
  const folder = tempFolder({ ...state('old'), token: awx.access.token, 'kabang.yaml': JSON.stringify(config) });
  const serve = () =>
    startKabang(['serve', '--config', join(folder, 'kabang.yaml'), '--data-dir', join(folder, 'data')]);
  let server = await serve();
  const counts = async () => (await server.get('/api/automations')).automations[0].counts;
  await expect.poll(counts).toMatchObject({ assumed: 1 });

  awx.faults.mishap = ({ isLaunch }) => {
    if (isLaunch) server.child.kill('SIGKILL');
    return isLaunch && 'lost';
  };
  writeFiles(folder, state('old', 'new'));
  await server.exited;
  server = await serve();

  await expect.poll(counts).toMatchObject({ assumed: 1, configured: 1 });
  expect(awx.launches).toMatchObject([{ limit: 'new', touched: [{ host: 'new', address: '127.0.0.2' }] }]);
  const run = await server.get('/api/runs/1');
  expect(run).toMatchObject({
    url: expect.stringContaining('/execution/jobs/'),
    output: expect.stringContaining('ok: [new]'),
  });
});
