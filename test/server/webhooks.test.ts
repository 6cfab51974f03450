// Webhooks and the doctor's check of runners and receivers, through the built commands.
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { SECRET, startReceiver } from '../automation/webhooks/harness.js';
import { startAwx } from '../support/awx.js';
import { tempFolder, writeFiles } from '../support/files.js';
import { kabang, startKabang } from '../support/kabang.js';
import { freePort } from '../support/processes.js';
import { application, host, stateText } from '../support/states.js';

const state = (...names: string[]) => ({
  'states/web.tfstate': stateText([application(), ...names.map((name) => host(name))], { serial: names.length }),
});

function configure(more: object, files = {}) {
  const config = { interval: '100ms', sources: [{ name: 'lab', type: 'local', path: 'states' }], ...more };
  const folder = tempFolder({ ...state('old'), secret: SECRET, 'kabang.yaml': JSON.stringify(config), ...files });
  return { folder, args: ['--config', join(folder, 'kabang.yaml'), '--data-dir', join(folder, 'data')] };
}

test('a dead receiver shows in the findings and metrics, and gets its events after the server was killed', async () => {
  const receiver = await startReceiver();
  receiver.answer = () => [503];
  const { folder, args } = configure({ webhooks: [{ name: 'cmdb', url: receiver.url, 'secret-file': 'secret' }] });
  let server = await startKabang(['serve', ...args]);
  const metrics = async () => (await fetch(`${server.url}/metrics`)).text();
  writeFiles(folder, state('old', 'a'));
  await expect.poll(metrics).toContain('kabang_webhook_up{webhook="cmdb"} 0');
  expect(await metrics()).toContain('kabang_findings{severity="error",code="webhook-failing"} 1');
  expect(await metrics()).toMatch(/kabang_webhook_attempts_total{webhook="cmdb",result="failed"} [3-9]/);
  expect(JSON.stringify(await server.get('/api/findings'))).toContain('The webhook cmdb has delivered nothing');
  expect((await server.get('/api/ui/pulse')).findings.error).toBe(1);
  expect((await server.get('/api/ui/summary')).findings[0]).toMatchObject({ code: 'webhook-failing', count: 1 });

  await server.stop('SIGKILL');
  writeFiles(folder, state('old', 'a', 'b'));
  receiver.answer = () => [200];
  server = await startKabang(['serve', ...args]);
  await expect.poll(receiver.lines).toEqual(['kabang.host.added a', 'kabang.host.added b']);
  await expect.poll(metrics).toContain('kabang_webhook_up{webhook="cmdb"} 1');
  expect(await server.stop()).toBe(0);
});

test('the doctor checks each runner and receiver, and neither runs nor delivers anything', async () => {
  const [receiver, awx] = [await startReceiver(), await startAwx({ inventory: () => ({}) })];
  awx.addTemplate('Deploy');
  awx.addTemplate('Wide', { asksLimit: false });
  const automation = (name: string) => ({ name, awx: { url: awx.url, 'token-file': 'token', 'job-template': name } });
  const webhook = (name: string, url: string) => ({ name, url, 'secret-file': 'secret', 'token-file': 'token' });
  const webhooks = [webhook('cmdb', `${receiver.url}/hook`), webhook('dead', `http://127.0.0.1:${await freePort()}`)];
  const more = { listen: '127.0.0.1:0', automations: ['Deploy', 'Wide'].map(automation), webhooks };
  const { code, stdout } = await kabang(['doctor', ...configure(more, { token: awx.access.token }).args]);

  expect(code).toBe(1);
  expect(stdout.split('\n').filter((line) => /^\w+ +automation/.test(line))).toEqual([
    'ok       automation, Deploy (awx): may sync 1 inventory source, and launch the job template "Deploy" with a limit',
    expect.stringMatching(/^FAILED +automation, Wide \(awx\): .* does not prompt for a limit/),
    expect.stringMatching(/^ok +automation, cmdb \(webhook\): http:\S+ answers/),
    expect.stringMatching(/^FAILED +automation, dead \(webhook\): Cannot reach .*ECONNREFUSED/),
  ]);
  expect(awx.jobs.size).toBe(0);
  expect(receiver.requests).toMatchObject([{ method: 'OPTIONS', path: '/', body: '' }]);
  expect(receiver.requests[0]!.headers.authorization).toBeUndefined();
});
