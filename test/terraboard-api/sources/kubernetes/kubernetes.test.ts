import { randomBytes } from 'node:crypto';
import { chmodSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { gzipSync } from 'node:zlib';
import { KubeConfig } from '@kubernetes/client-node';
import { beforeAll, describe, expect, it, onTestFinished, vi } from 'vitest';
import { NO_CONTENT } from '../../../../terraboard-api/sources/source.js';
import { failureOf, LOCK, openWith } from '../../../support/backends/backend.js';
import { startProxy } from '../../../support/backends/gateway.js';
import { startKubernetes, TOKENS } from '../../../support/backends/kubernetes.js';
import { tempFolder, writeFiles } from '../../../support/files.js';
import { selfSigned } from '../../../support/http.js';
import { describeWith } from '../../../support/programs.js';
import { conformance, FIRST, SECOND } from '../conformance.js';
import { followsTerraform } from '../terraform.js';

describeWith(['kube-apiserver', 'etcd', 'terraform'], 'kubernetes source, on kube-apiserver', () => {
  const client = selfSigned();
  let cluster: Awaited<ReturnType<typeof startKubernetes>>;
  beforeAll(async () => {
    cluster = await startKubernetes(client.cert);
  });

  conformance(() => cluster, {
    permission: 'list and watch on leases',
    versions: false,
    many: 10,
    names: ['web-part-1', 'a.b-2'],
  });

  it('follows real Terraform writing parts', async () => {
    const { settings, namespace, gateway } = await cluster.area();
    // It does not compress, and a state holds it twice, so it needs a second Secret. Printing it would take long.
    const noise = randomBytes(600_000).toString('base64');
    const folder = tempFolder({ config: cluster.kubeconfig({ token: TOKENS.admin }), noise });
    const backend = `backend "kubernetes" {
      config_path = "${folder}/config"
      namespace = "${namespace}"
      secret_suffix = "web"
    }`;
    const paths: [string, string] = [`${namespace}/tfstate-default-web`, `${namespace}/tfstate-staging-web`];
    const source = await followsTerraform({ backend, settings, paths, payload: `sensitive(file("${folder}/noise"))` });
    expect((await source.state(paths[0]))!.token!.split(',')).toHaveLength(2);

    const accepted: unknown[] = [];
    gateway.before = ({ url, headers }) => url!.includes('/secrets') && accepted.push(headers.accept);
    await source.list();
    expect(accepted).toEqual([expect.stringContaining('PartialObjectMetadataList')]);
  });

  it('joins parts by their numbers, and takes a gap or a mix for a write in progress', async () => {
    const area = await cluster.area();
    const source = await openWith(area.settings);
    const write = (part: number, content?: Buffer) =>
      area.write(`tfstate-default-web${part ? `-part-${part}` : ''}`, area.labelsOf('web'), content);
    const whole = gzipSync(FIRST);
    const piece = (part: number) => whole.subarray(part * 10, part === 11 ? undefined : part * 10 + 10);
    const passing = (cause: string) => ({ message: expect.stringContaining(cause), retry: {} });

    const path = await write(0);
    expect(await source.text(path)).toBe('');
    for (const part of [0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 11]) await write(part, piece(part));
    expect(await failureOf(source.read(path))).toMatchObject(passing('cut off'));
    await write(10, piece(1));
    expect(await failureOf(source.read(path))).toMatchObject(passing('damaged'));
    const before = await source.state(path);
    await write(10, piece(10));
    expect([await source.paths(), await source.text(path)]).toEqual([[path], FIRST]);
    expect((await source.state(path))!.token).not.toBe(before!.token);

    // Surplus parts are deleted last.
    await write(0, gzipSync(SECOND));
    expect(await source.text(path)).toBe(SECOND);
  });

  it('shows the lock of a first run, no other Secret, and a missing namespace as a gap', async () => {
    const area = await cluster.area();
    const other = await area.write('database-password', {}, Buffer.from('hunter2'));
    await area.lock(`${area.namespace}/tfstate-default-web`);
    const source = await openWith({ ...area.settings, namespaces: [area.namespace, 'misspelt', 'default'] });
    expect(await source.list()).toMatchObject({
      states: [{ token: NO_CONTENT, lock: { id: LOCK.ID, who: LOCK.Who } }],
      gaps: ['cannot list the namespace misspelt: it does not exist'],
    });
    expect(await source.read(other)).toBeUndefined();
    const nobody = await openWith({ ...area.settings, token: TOKENS.nobody, locks: false });
    await expect(nobody.list()).rejects.toThrow(/403.*list and watch on secrets/);
  });

  it('hears of writes, locks and deletions, and starts afresh when its version is too old', async () => {
    const area = await cluster.area();
    const heard = new Set<string>();
    const stop = new AbortController();
    onTestFinished(() => stop.abort());
    const watches = () => area.gateway.requests.filter((request) => request.includes('watch=1'));
    const expired = '{"type":"ERROR","object":{"kind":"Status","metadata":{},"code":410}}\n';
    area.gateway.instead = ({ url }, response) =>
      response.end(url!.includes('watch=1') ? expired : '{"metadata":{"resourceVersion":"too-old"},"items":null}');
    (await openWith(area.settings)).source.watch!((paths) => paths!.forEach((path) => heard.add(path)), stop.signal);
    await expect.poll(() => watches().length).toBeGreaterThanOrEqual(2);
    area.gateway.instead = undefined;
    const renewed = (resource: string) =>
      watches().some((each) => each.includes(resource) && !each.includes('too-old'));
    await expect.poll(() => renewed('/secrets') && renewed('/leases')).toBe(true);

    const pathOf = (suffix: string) => `${area.namespace}/tfstate-default-${suffix}`;
    await area.write('tfstate-default-web-part-1', area.labelsOf('web'));
    await area.lock(pathOf('db'));
    await area.put('old', FIRST);
    await expect.poll(() => [...heard].sort()).toEqual(['db', 'old', 'web'].map(pathOf));
    heard.clear();
    await area.remove(pathOf('old'));
    await expect.poll(() => [...heard]).toEqual([pathOf('old')]);
  });

  describe('signing in', () => {
    let settings: Record<string, unknown>;
    let path: string;
    beforeAll(async () => {
      const area = await cluster.area();
      path = await area.put('web', FIRST);
      settings = { type: 'kubernetes', namespaces: area.namespace };
    });

    async function withKubeconfig(config: string, files = {}, more = {}) {
      const folder = tempFolder({ 'kube/config': config, ...files });
      return { folder, source: await openWith({ ...settings, kubeconfig: 'kube/config', ...more }, { folder }) };
    }

    it.each([
      ['a token', { token: TOKENS.reader }],
      ['a token file', { tokenFile: 'token' }],
      ['a client certificate', { 'client-certificate': 'cert.pem', 'client-key-data': btoa(client.key) }],
    ])('takes %s from a kubeconfig', async (_, user) => {
      const files = { 'kube/token': `${TOKENS.reader}\n`, 'kube/cert.pem': client.cert };
      expect(await (await withKubeconfig(cluster.kubeconfig(user), files)).source.text(path)).toBe(FIRST);
    });

    it("heeds a kubeconfig's authority, server name and proxy, and reads it again after a refusal", async () => {
      const [user, proxy] = [{ token: TOKENS.reader }, await startProxy()];
      const listWith = async (more: object) => (await withKubeconfig(cluster.kubeconfig(user, more))).source.paths();
      const otherCa = { 'certificate-authority-data': btoa(client.cert) };
      await expect(listWith(otherCa)).rejects.toThrow('set ca-file');
      const trusting = await withKubeconfig(cluster.kubeconfig(user, otherCa), { ca: cluster.ca }, { 'ca-file': 'ca' });
      expect(await trusting.source.paths()).toEqual([path]);
      await expect(listWith({ 'tls-server-name': 'other' })).rejects.toThrow('altnames');
      expect(await listWith({ 'tls-server-name': 'kubernetes', 'proxy-url': `http://${proxy.host}` })).toEqual([path]);
      expect(proxy.seen).toContainEqual({ method: 'CONNECT' });

      const { folder, source } = await withKubeconfig(cluster.kubeconfig({ token: 'expired' }));
      await expect(source.list()).rejects.toThrow('401');
      writeFiles(folder, { 'kube/config': cluster.kubeconfig(user) });
      expect(await source.paths()).toEqual([path]);
    });

    async function withPlugin(more = {}) {
      const exec = { apiVersion: 'v1', command: './plugin', args: ['one'], env: [{ name: 'WHO', value: 'kim' }] };
      const { folder, source } = await withKubeconfig(cluster.kubeconfig({ exec }), {}, more);
      function running(script: string) {
        const note = 'echo "$1 $WHO $KUBERNETES_EXEC_INFO" >> "$0.runs"';
        writeFiles(folder, { 'kube/plugin': `#!/bin/sh\n${note}\n${script}\n` });
        chmodSync(join(folder, 'kube/plugin'), 0o755);
      }
      const printing = (status: object) => running(`printf %s '${JSON.stringify({ status })}'`);
      const runs = () => readFileSync(join(folder, 'kube/plugin.runs'), 'utf8').trim().split('\n');
      return { source, running, printing, runs };
    }

    it('runs a plugin once for many requests and again after a refusal, and quotes nothing that it prints', async () => {
      const { source, running, printing, runs } = await withPlugin();
      running(`echo ${TOKENS.reader}`);
      await expect(source.list()).rejects.toThrow(
        /^cannot sign in to Kubernetes: its plugin printed no ExecCredential$/,
      );
      printing({ token: 'revoked', expirationTimestamp: '2999-01-01T00:00:00Z' });
      await expect(source.list()).rejects.toThrow('401');
      printing({ clientCertificateData: client.cert, clientKeyData: client.key });
      expect(await Promise.all([source.paths(), source.text(path)])).toEqual([[path], FIRST]);
      const told = 'one kim {"apiVersion":"v1","kind":"ExecCredential","spec":{"interactive":false}}';
      expect(runs()).toEqual([told, told, told]);
    });

    it("takes a plugin's token, and waits for none that asks a question or hangs", async () => {
      const { source, running, printing } = await withPlugin();
      await expect(source.list()).rejects.toThrow(/plugin failed: ENOENT$/);
      running('echo Password: >&2; read password');
      await expect(source.list()).rejects.toThrow(/plugin failed: Password:$/);
      printing({ token: TOKENS.reader });
      expect(await source.paths()).toEqual([path]);

      const hanging = await withPlugin({ timeout: '100ms' });
      hanging.running('exec sleep 600');
      await expect(hanging.source.list()).rejects.toThrow('its plugin did not end within 100ms');
    });

    it("takes the pod's service account, and its token again once that is rotated", async () => {
      const account = 'var/run/secrets/kubernetes.io/serviceaccount';
      const root = tempFolder({ [`${account}/ca.crt`]: cluster.ca, [`${account}/token`]: 'expired' });
      // oxlint-disable-next-line typescript/unbound-method -- it is called with its object below
      const { loadFromCluster } = KubeConfig.prototype;
      const mount = vi.spyOn(KubeConfig.prototype, 'loadFromCluster').mockImplementation(function (this: KubeConfig) {
        loadFromCluster.call(this, root);
      });
      onTestFinished(() => void (mount.mockRestore(), vi.unstubAllEnvs()));
      vi.stubEnv('KUBERNETES_SERVICE_HOST', undefined);
      await expect(openWith(settings)).rejects.toThrow('needs kubeconfig or address');
      vi.stubEnv('KUBERNETES_SERVICE_HOST', '127.0.0.1').stubEnv('KUBERNETES_SERVICE_PORT', new URL(cluster.url).port);
      const source = await openWith(settings);
      await expect(source.list()).rejects.toThrow('401');
      writeFiles(root, { [`${account}/token`]: TOKENS.reader });
      expect(await source.paths()).toEqual([path]);
    });

    it('says at the start what is wrong with a kubeconfig, without quoting it', async () => {
      await expect(withKubeconfig(cluster.kubeconfig({}), {}, { context: 'prod' })).rejects.toThrow(
        /no context "prod".*one of: lab/,
      );
      expect((await failureOf(withKubeconfig('users: [{ token: "hunter2'))).message).toBe(
        'The kubeconfig of the source test is malformed; try kubectl config view on kube/config',
      );
    });
  });
});
