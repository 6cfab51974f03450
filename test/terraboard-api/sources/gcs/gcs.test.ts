import { createHash } from 'node:crypto';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { failureOf, openWith } from '../../../support/backends/backend.js';
import { startProxy, startStandIn } from '../../../support/backends/gateway.js';
import { startGcs } from '../../../support/backends/gcs.js';
import { tempFolder } from '../../../support/files.js';
import { openSync } from '../../../support/sync.js';
import { conformance, FIRST, SECOND } from '../conformance.js';

describe('gcs source, on a stand-in', async () => {
  const gcs = await startGcs();

  conformance(() => gcs, { permission: 'Storage Object Viewer' });

  it('takes its prefix for a folder, as Terraform does', async () => {
    const area = await gcs.area();
    const [prod, old] = [await area.put('tf/prod', FIRST), await area.put('tf/prod-old', FIRST)];
    const pathsUnder = async (prefix: string) => (await openWith({ ...area.settings, prefix })).paths();
    for (const prefix of ['tf/prod', '/tf/prod', '//tf//prod/', './tf/prod'])
      expect(await pathsUnder(prefix)).toEqual([prod]);
    expect(await pathsUnder('/')).toEqual([old, prod]);
  });

  it('holds and reports the hosts of a state that its prefix once took in', async () => {
    const area = await gcs.area();
    await area.put('prod', FIRST);
    await area.put('prod-old', SECOND);
    const location = { type: 'sqlite', folder: tempFolder() } as const;
    const before = await openSync((await openWith(area.settings)).source, { location });
    await before.cycle();
    await before.close();
    const after = await openSync((await openWith({ ...area.settings, prefix: 'prod' })).source, { location });
    const { hosts, codes } = await after.cycle();
    await after.close();
    expect([new Set(hosts), codes]).toEqual([new Set(['web01', '(web02)']), ['state-missing']]);
  });

  it("shows the lock object's generation as its id, which is what force-unlock takes", async () => {
    const area = await gcs.area();
    const path = await area.put('web', FIRST);
    await area.lock(path);
    expect((await (await openWith(area.settings)).state(path))!.lock!.id).toBe(
      area.live('web/default.tflock')!.generation,
    );
  });

  it('signs in with a credentials file, through the proxy, once for many calls', async () => {
    const area = await gcs.area();
    const path = await area.put('web', FIRST);
    const sts = await startStandIn(({ url, body }) => {
      const expireTime = new Date(Date.now() + 3_600_000).toISOString();
      if (url.pathname === '/impersonate') return { body: { accessToken: 'gcs-access-token', expireTime } };
      if (new URLSearchParams(body).get('subject_token') !== 'workload-token')
        return { status: 400, body: { error: 'invalid_grant' } };
      return { body: { access_token: 'federated-token', token_type: 'Bearer', expires_in: 3600 } };
    });
    const proxy = await startProxy();
    const signedInWith = (token: string) => {
      const credentials = {
        type: 'external_account',
        audience: 'states',
        subject_token_type: 'urn:ietf:params:oauth:token-type:jwt',
        token_url: sts.url,
        service_account_impersonation_url: `${sts.url}/impersonate`,
        credential_source: { file: join(tempFolder({ token }), 'token') },
      };
      const folder = tempFolder({ 'key.json': JSON.stringify(credentials) });
      return openWith(
        { ...area.settings, 'access-token': undefined, 'credentials-file': 'key.json', proxy: `http://${proxy.host}` },
        { folder },
      );
    };

    const source = await signedInWith('workload-token');
    expect([await source.paths(), await source.text(path)]).toEqual([[path], FIRST]);
    expect(proxy.seen.map(({ method }) => method)).toEqual(['POST', 'GET', 'GET']);
    expect(sts.asked[1]!.body).toContain('devstorage.read_only');
    const { message } = await failureOf((await signedInWith('expired-token')).list());
    expect(message).toMatch(/^cannot sign in .*invalid_grant/);
    expect(message).not.toContain('expired-token');
  });

  it('does not quote a credentials file that is broken', async () => {
    const folder = tempFolder({ 'key.json': '{"private_key": secret' });
    const settings = { ...(await gcs.area()).settings, 'access-token': undefined, 'credentials-file': 'key.json' };
    expect((await failureOf(openWith(settings, { folder }))).message).toBe(
      'The credentials-file of the source test is not JSON: key.json',
    );
  });

  it("sends a customer's key for a state, and not for its lock", async () => {
    const area = await gcs.area();
    const path = await area.put('web', FIRST);
    await area.lock(path);
    const key = Buffer.alloc(32, 7);
    const source = await openWith({ ...area.settings, 'encryption-key': key.toString('base64') });
    await source.list();
    await source.read(path);
    const hashes = area.asked.map(({ headers }) => headers['x-goog-encryption-key-sha256']);
    expect(hashes).toEqual([undefined, undefined, createHash('sha256').update(key).digest('base64')]);
  });
});
