// Tokens and certificates are replaced on disk while both services run.
import { X509Certificate } from 'node:crypto';
import { renameSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { beforeAll, expect, test } from 'vitest';
import { tempFolder, writeFiles } from '../support/files.js';
import { bearer, selfSigned, send } from '../support/http.js';
import { startKabang } from '../support/kabang.js';
import { application, host, stateText } from '../support/states.js';

const [old, renewed] = [selfSigned(), selfSigned()];
const folder = tempFolder({
  'states/a.tfstate': stateText([application(), host('web01')]),
  'old/cert.pem': old.cert,
  'old/key.pem': old.key,
  'renewed/cert.pem': renewed.cert,
  'renewed/key.pem': renewed.key,
  'ca.pem': old.cert,
  token: 'first-token',
  'serve.yaml': `
tls: { cert-file: tls/cert.pem, key-file: tls/key.pem }
auth: { tokens: [{ name: sd, token-file: token, scopes: read }, { name: me, token: my-token, scopes: read }] }`,
  'sd.yaml': 'terraboard-token-file: token\nterraboard-ca-file: ca.pem',
});
symlinkSync('old', join(folder, 'tls'));

let serve: Awaited<ReturnType<typeof startKabang>>;
let sd: typeof serve;
const ask = (path: string, token = 'my-token', ca?: string) =>
  send(serve.url + path, { ca, rejectUnauthorized: ca !== undefined, headers: bearer(token), agent: false });
const statusWith = async (token: string) => (await ask('/http-sd', token)).status;
const metrics = async () => (await ask('/metrics')).body;

beforeAll(async () => {
  const options = { cwd: folder, ready: false };
  serve = await startKabang(['serve', 'states', '--config', 'serve.yaml', '--listen', 'localhost:0'], options);
  sd = await startKabang(['http-sd', '--config', 'sd.yaml', '--terraboard-url', serve.url], { cwd: folder });
});

test('a new token takes the place of the old one, and the SD service sends it', async () => {
  writeFiles(folder, { token: 'second-token\n' });
  await expect.poll(() => statusWith('second-token')).toBe(200);
  expect(await statusWith('first-token')).toBe(401);
  // The request that waits was let in with the old token, so it takes a second change to tell.
  for (const name of ['web02', 'web03']) {
    writeFiles(folder, { 'states/a.tfstate': stateText([application(), host(name)]) });
    await expect.poll(async () => JSON.stringify(await sd.get('/http-sd'))).toContain(name);
  }
});

test.each([
  ['', 'must not be empty'],
  ['my-token', 'it is the same as the token me'],
])('the token %j is refused with an alert, and the old one stays', async (token, cause) => {
  writeFiles(folder, { token });
  await expect
    .poll(() => serve.output.stderr)
    .toContain(`cannot reload the token sd, so the old one stays in use: ${cause}`);
  await expect.poll(metrics).toContain('kabang_reload_up{credential="token sd"} 0');
  expect(await statusWith('second-token')).toBe(200);
  writeFiles(folder, { token: 'second-token' });
  await expect.poll(metrics).toContain('kabang_reload_up{credential="token sd"} 1');
});

test('a certificate without its key is refused, and the pair is taken up through a swapped link', async () => {
  writeFiles(folder, { 'old/cert.pem': renewed.cert });
  await expect.poll(() => serve.output.stderr).toContain('key-file is not the key of the first certificate');
  expect((await ask('/metrics', 'my-token', old.cert)).body).toContain('kabang_reload_up{credential="certificate"} 0');

  symlinkSync('renewed', join(folder, 'next'));
  renameSync(join(folder, 'next'), join(folder, 'tls'));
  await expect.poll(metrics).toContain('kabang_reload_up{credential="certificate"} 1');
  const expiry = Date.parse(new X509Certificate(renewed.cert).validTo) / 1000;
  const { body } = await ask('/metrics', 'my-token', renewed.cert);
  expect(body).toContain(`kabang_certificate_expiry_timestamp_seconds ${expiry}`);
});

test('SIGHUP reloads, and ends neither service', async () => {
  writeFiles(folder, { token: 'third-token' });
  for (const { child } of [serve, sd]) child.kill('SIGHUP');
  await expect.poll(() => statusWith('third-token')).toBe(200);
  expect([await sd.stop(), await serve.stop()]).toEqual([0, 0]);
});
