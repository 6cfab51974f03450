// `kabang http-sd` as a process, behind an API that fails in every way.
import { chmodSync, lstatSync, readdirSync, readFileSync, rmSync, statSync, symlinkSync, writeFileSync } from 'node:fs';
import type { ServerResponse } from 'node:http';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import type { Discovery } from '../../core/model/resources.js';
import { discoveryOf } from '../support/catalog.js';
import { ROOT, tempFolder } from '../support/files.js';
import { KABANG, kabang, startKabang } from '../support/kabang.js';
import { sendJson, startMock } from '../support/mock-api.js';
import { start } from '../support/processes.js';
import { application, host } from '../support/states.js';

type Fault = (response: ServerResponse) => void;

/** Holds a long poll until the test changes something. */
async function startApi(hostnames: string[]) {
  const held = new Set<ServerResponse>();
  let answer: Discovery;
  let fault: Fault | undefined;
  let revision = 0;
  const respond = (response: ServerResponse) => (fault ? fault(response) : sendJson(response, answer));
  const mock = await startMock(({ url }, response) => {
    const query = new URL(url!, 'http://localhost').searchParams;
    if (!fault && query.has('wait') && query.get('since') === answer.revision) held.add(response);
    else respond(response);
  });

  function failWith(next: Fault | undefined) {
    fault = next;
    held.forEach(respond);
    held.clear();
  }

  function publish(names: string[], same?: { sameRevision: true }) {
    const instances = [application(), ...names.map((name) => host(name))];
    answer = discoveryOf(instances, { revision: `r${same ? revision : ++revision}` });
    failWith(undefined);
  }

  publish(hostnames);
  return { ...mock, publish, failWith };
}

const targetsIn = (groups: { targets: string[] }[]) => groups.flatMap(({ targets }) => targets);
const targetsInFile = (file: string) => targetsIn(JSON.parse(readFileSync(file, 'utf8')));
const textAt = async (url: string) => (await fetch(url)).text();
const down: Fault = (response) => response.destroy();

it('keeps its targets and its output through every failure, and then follows again', async () => {
  const api = await startApi(['a', 'b']);
  const folder = tempFolder({ 'real.json': 'old' });
  const output = join(folder, 'link.json');
  symlinkSync('real.json', output);
  chmodSync(output, 0o640);
  const flags = ['--terraboard-url', api.url, '--output', output, '--output-view', '/http-sd/hosts?port=9100'];
  const sd = await startKabang(['http-sd', ...flags], { env: { TERRABOARD_TOKEN: 'token-for-the-api' } });
  await expect.poll(() => targetsInFile(output)).toEqual(['a:9100', 'b:9100']);
  expect(readFileSync(output, 'utf8')).toBe(await textAt(`${sd.url}/http-sd/hosts?port=9100`));
  expect(api.requests[0]?.headers.authorization).toBe('Bearer token-for-the-api');
  const written = statSync(output).ino;

  const faults: [Fault, string][] = [
    [down, 'Cannot reach'],
    [(response) => sendJson(response, { error: 'Not ready', details: 'lab is unread' }, 503), 'lab is unread'],
    [(response) => sendJson(response, []), 'not a JSON object'],
    [(response) => response.writeHead(200, { 'content-type': 'text/html' }).end('<form>'), 'text/html'],
  ];
  for (const [fault, logged] of faults) {
    api.failWith(fault);
    await expect.poll(() => sd.output.stderr).toContain(logged);
    expect(targetsIn(await sd.get('/http-sd'))).toEqual(['a', 'b']);
    expect(await textAt(`${sd.url}/metrics`)).toMatch(/^kabang_api_up 0$[^]*^kabang_hosts 2$/m);
    api.failWith(undefined);
    await expect.poll(() => textAt(`${sd.url}/metrics`)).toContain('kabang_api_up 1');
  }
  expect(statSync(output).ino).toBe(written);

  api.publish([]);
  await expect.poll(() => targetsInFile(output)).toEqual([]);
  expect(await sd.stop()).toBe(0);
  expect([lstatSync(output).isSymbolicLink(), statSync(output).mode & 0o777]).toEqual([true, 0o640]);
  expect(readdirSync(folder)).toEqual(['link.json', 'real.json']);
  expect(sd.output.stderr).not.toContain('token-for-the-api');
});

it('serves its saved data after a kill, until the API gives a whole answer in its place', async () => {
  const api = await startApi(['a']);
  const output = join(tempFolder(), 'new/targets.json');
  const args = ['http-sd', '--terraboard-url', api.url, '--data-dir', tempFolder(), '--output', output];
  const first = await startKabang(args);
  const before = await textAt(`${first.url}/http-sd`);
  await expect.poll(() => textAt(`${first.url}/metrics`)).toContain('kabang_write_up{file="data"} 1');
  await first.stop('SIGKILL');
  rmSync(output, { force: true });

  api.failWith(down);
  const second = await startKabang(args);
  expect(await textAt(`${second.url}/http-sd`)).toBe(before);
  await expect.poll(() => readFileSync(output, 'utf8')).toBe(before);
  // What a token with another confinement would see.
  api.publish(['b'], { sameRevision: true });
  await expect.poll(async () => targetsIn(await second.get('/http-sd'))).toEqual(['b']);
});

it('answers 503, and leaves its output alone, when what was saved is not for this API', async () => {
  const api = await startApi(['a']);
  api.failWith(down);
  const saved = readFileSync(join(ROOT, 'test/fixtures/http-sd/version-1.jsonl'));
  const folder = tempFolder({ 'http-sd.jsonl': saved, 'out.json': 'earlier' });
  const args = ['http-sd', '--terraboard-url', api.url, '--data-dir', folder, '--output', join(folder, 'out.json')];
  const sd = await startKabang(args, { ready: false });
  await expect.poll(() => textAt(`${sd.url}/http-sd`)).toContain(`Cannot reach ${api.url}`);
  expect((await fetch(`${sd.url}/http-sd`)).status).toBe(503);
  expect(sd.output.stderr).toContain('it was saved for another API');
  expect(readFileSync(join(folder, 'out.json'), 'utf8')).toBe('earlier');
  expect(readFileSync(join(folder, 'http-sd.jsonl'))).toEqual(saved);
});

it('goes on serving when its files cannot grow, and keeps them whole', async () => {
  const api = await startApi(['a']);
  const folder = tempFolder();
  const output = join(folder, 'out.json');
  const flags = ['--terraboard-url', api.url, '--listen', '127.0.0.1:0', '--data-dir', folder, '--output', output];
  // A limit on the size of files cuts a write short as a full disk does, and needs no privileges.
  const sd = start('sh', ['-c', 'ulimit -f 8 && exec "$@"', 'sh', process.execPath, KABANG, 'http-sd', ...flags]);
  const url = await sd.until(() => /listening on (\S+)/.exec(sd.output.stderr)?.[1]);
  const writes = async () => (await textAt(`${url}/metrics`)).match(/(?<=^kabang_write_up\S+ )\d/gm);
  await expect.poll(writes).toEqual(['1', '1']);
  const saved = readFileSync(join(folder, 'http-sd.jsonl'));

  api.publish(Array.from({ length: 400 }, (_, index) => `a-host-with-a-long-name-${index}`));
  await expect.poll(writes).toEqual(['0', '0']);
  expect(targetsIn(JSON.parse(await textAt(`${url}/http-sd`)))).toHaveLength(400);
  expect([targetsInFile(output), readFileSync(join(folder, 'http-sd.jsonl'))]).toEqual([['a'], saved]);
  expect(readdirSync(folder)).toEqual(['http-sd.jsonl', 'out.json']);

  api.publish(['b']);
  await expect.poll(writes).toEqual(['1', '1']);
  expect(targetsInFile(output)).toEqual(['b']);
});

it('refuses saved data of a newer format, and leaves it untouched', async () => {
  const api = await startApi(['a']);
  const file = join(tempFolder(), 'http-sd.jsonl');
  const newer = '{"format":"kabang-http-sd","version":2}\n';
  writeFileSync(file, newer);
  const flags = ['--terraboard-url', api.url, '--listen', '127.0.0.1:0', '--data-dir', join(file, '..')];
  expect(await kabang(['http-sd', ...flags])).toMatchObject({
    code: 1,
    stderr: expect.stringContaining('newer Kabang'),
  });
  expect(readFileSync(file, 'utf8')).toBe(newer);
});

it.each([
  [['--output-view', '/http-sd'], '--output-view needs --output'],
  [['--output', 'out.json', '--output-view', '/http-sd?projct=a'], '--output-view: projct is not a parameter'],
])('calls %j wrong usage', async (flags, message) => {
  const api = await startApi([]);
  const args = ['http-sd', '--terraboard-url', api.url, '--listen', '127.0.0.1:0', ...flags];
  expect(await kabang(args, { cwd: tempFolder() })).toMatchObject({
    code: 2,
    stderr: expect.stringContaining(message),
  });
});

it("refuses to take the API's own address", async () => {
  const { url, port } = await startApi([]);
  const ended = await kabang(['http-sd', '--terraboard-url', url, '--listen', `127.0.0.1:${port}`], {
    cwd: tempFolder(),
  });
  expect(ended).toMatchObject({ code: 2, stderr: expect.stringContaining('needs another address') });
});
