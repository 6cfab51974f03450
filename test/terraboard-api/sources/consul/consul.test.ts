import { createHash } from 'node:crypto';
import { gzipSync } from 'node:zlib';
import { beforeAll, expect, it } from 'vitest';
import { failureOf, openWith } from '../../../support/backends/backend.js';
import { CONSUL_ROOT_TOKEN, startConsul } from '../../../support/backends/consul.js';
import { describeWith } from '../../../support/programs.js';
import { conformance, FIRST, SECOND } from '../conformance.js';
import { followsTerraform } from '../terraform.js';

/** 640 kB that do not compress below half. A state holds it twice, so it needs chunks either way. */
const LARGE = 'join("", flatten([for a in range(50) : [for b in range(100) : sha512("${a} ${b}")]]))';

describeWith(['consul', 'terraform'], 'consul source, on Consul', () => {
  let consul: Awaited<ReturnType<typeof startConsul>>;
  beforeAll(async () => {
    consul = await startConsul();
  });

  conformance(() => consul, { permission: 'key_prefix', versions: false, many: 70 });

  it.each([false, true])('follows real Terraform writing chunks, with gzip %s', async (gzip) => {
    const { settings, gateway } = await consul.area();
    const path = `${settings.prefix}web`;
    const backend = `backend "consul" {
      address = "${new URL(consul.url).host}"
      access_token = "${CONSUL_ROOT_TOKEN}"
      path = "${path}"
      gzip = ${gzip}
    }`;
    await followsTerraform({ backend, settings, paths: [path, `${path}-env:staging`], payload: LARGE });
    expect(gateway.requests).toContainEqual(expect.stringMatching(/\/tfstate\.\w{32}\/1$/));
  });

  it('makes one request when nothing has changed, and downloads only what has', async () => {
    const area = await consul.area();
    for (let index = 0; index < 70; index++) await area.put(`app${index}`, FIRST);
    const source = await openWith(area.settings);
    await source.list();
    area.gateway.requests.length = 0;
    const before = await source.list();
    expect(area.gateway.requests).toHaveLength(1);

    const changed = [await area.put('app1', SECOND), await area.put('app11', SECOND), await area.put('app9', SECOND)];
    const { states } = await source.list();
    expect(states.filter(({ token }, at) => token !== before.states[at]!.token).map(({ path }) => path)).toEqual(
      changed,
    );
    expect(area.gateway.requests.filter((request) => /\/app\d+$/.test(request))).toHaveLength(3);
  });

  it('takes the token after the lock, when an apply ends during a listing', async () => {
    const area = await consul.area();
    const path = await area.put('web', FIRST);
    const unlock = await area.lock(path);
    const source = await openWith(area.settings);
    const halfDone = await source.state(path);
    area.gateway.before = ({ url }) => url!.endsWith('.lock') && area.put('web', SECOND).then(unlock);
    const after = await source.state(path);
    expect(after!.lock).toBeUndefined();
    expect(after!.token).not.toBe(halfDone!.token);
  });

  it('hears of a change through a blocking query', async ({ signal, onTestFinished }) => {
    const area = await consul.area();
    await area.put('web', FIRST);
    const stop = new AbortController();
    onTestFinished(() => stop.abort(signal.reason));
    let calls = 0;
    (await openWith(area.settings)).source.watch!(() => calls++, stop.signal);
    await expect.poll(() => area.gateway.requests.at(-1)).toContain('wait=');
    expect(calls).toBe(0);
    await area.put('web', SECOND);
    await expect.poll(() => calls).toBe(1);
  });

  it('lists an empty prefix that it may read, without its folders', async () => {
    const area = await consul.area();
    const source = await openWith(area.settings);
    expect(await source.list()).toEqual({ states: [], gaps: [] });
    await area.put('folder/', '');
    const path = await area.put('web/', FIRST);
    await area.lock(path.slice(0, -1));
    expect((await source.list()).states).toMatchObject([{ path, lock: {} }]);
  });

  it('asks for the policy "list", since "read" cannot list under enable_key_list_policy', async () => {
    const { settings, readToken } = await consul.area();
    const source = await openWith({ ...settings, token: await readToken(settings.prefix, 'read') });
    await expect(source.list()).rejects.toThrow(/403.*the policy "list"/);
  });

  it('reports keys that Consul says it hides as a gap', async () => {
    const area = await consul.area();
    const headers = { 'x-consul-index': '7', 'x-consul-results-filtered-by-acls': 'true' };
    area.gateway.instead = (_, response) => response.writeHead(404, headers).end();
    expect((await (await openWith(area.settings)).list()).gaps).toEqual([
      expect.stringContaining('may not read some keys'),
    ]);
  });

  it('refuses missing or mixed chunks, damaged gzip, and gzip that unpacks beyond the limit', async () => {
    const area = await consul.area();
    const source = await openWith(area.settings, { maxBytes: 2 ** 20 });
    const hash = createHash('md5').update(FIRST).digest('hex');
    const chunk = `${area.settings.prefix}web/tfstate.${hash}/0`;
    const path = await area.put('web', JSON.stringify({ chunks: [chunk], 'current-hash': hash }));
    expect(await failureOf(source.read(path))).toMatchObject({
      message: expect.stringContaining('missing'),
      retry: {},
    });
    await area.write(chunk, SECOND);
    await expect(source.read(path)).rejects.toThrow('checksum');
    await area.write(chunk, FIRST);
    expect(await source.text(path)).toBe(FIRST);

    await area.write(path, gzipSync(FIRST));
    expect(await source.text(path)).toBe(FIRST);
    await area.write(path, gzipSync(FIRST).subarray(0, 50));
    await expect(source.read(path)).rejects.toThrow('cut off');
    await area.write(path, gzipSync(FIRST.padEnd(2 ** 21)));
    await expect(source.read(path)).rejects.toThrow('larger than the limit');
  });
});
