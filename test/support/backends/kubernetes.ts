// A real API server on etcd, with no node and no controller. Each area is a namespace, read with the rights that the manual names.
import { generateKeyPairSync } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { gzipSync } from 'node:zlib';
import { tempFolder } from '../files.js';
import { bearer, send } from '../http.js';
import { freePort, start } from '../processes.js';
import { program } from '../programs.js';
import { areaName, LOCK } from './backend.js';
import { gatewayTo, type Gateway } from './gateway.js';

export const TOKENS = { admin: 'admin-token', reader: 'reader-token', nobody: 'nobody-token' };

const flags = (all: Record<string, unknown>) =>
  Object.entries(all).map(([name, value]) => `--${name}=${String(value)}`);

export async function startKubernetes(clientCa: string) {
  const { privateKey } = generateKeyPairSync('ec', { namedCurve: 'P-256' });
  const folder = tempFolder({
    'tokens.csv': `${TOKENS.admin},admin,1,system:masters\n${TOKENS.reader},reader,2\n${TOKENS.nobody},nobody,3\n`,
    'accounts.key': privateKey.export({ type: 'sec1', format: 'pem' }) as string,
    'clients.crt': clientCa,
  });
  const [clients, peers] = [`http://127.0.0.1:${await freePort()}`, `http://127.0.0.1:${await freePort()}`];
  const etcdFlags = flags({
    'data-dir': 'etcd',
    'listen-client-urls': clients,
    'advertise-client-urls': clients,
    'listen-peer-urls': peers,
    'initial-advertise-peer-urls': peers,
    'initial-cluster': `default=${peers}`,
    'unsafe-no-fsync': true,
  });
  const etcd = start(program('etcd'), etcdFlags, { cwd: folder });
  await etcd.until(async () => (await fetch(`${clients}/health`)).ok);

  const port = await freePort();
  const serverFlags = flags({
    'etcd-servers': clients,
    'bind-address': '127.0.0.1',
    'advertise-address': '127.0.0.1',
    'endpoint-reconciler-type': 'none',
    'secure-port': port,
    'cert-dir': folder,
    'service-cluster-ip-range': '10.0.0.0/24',
    'token-auth-file': 'tokens.csv',
    'client-ca-file': 'clients.crt',
    'authorization-mode': 'RBAC',
    'service-account-key-file': 'accounts.key',
    'service-account-signing-key-file': 'accounts.key',
    'service-account-issuer': 'https://localhost',
    // The cache needs a newer etcd than conda-forge has.
    'watch-cache': false,
    'enable-priority-and-fairness': false,
  });
  const server = start(program('kube-apiserver'), serverFlags, { cwd: folder });
  const url = `https://127.0.0.1:${port}`;
  const ca = (await server.until(async () => {
    const certificate = readFileSync(join(folder, 'apiserver.crt'), 'utf8');
    return (
      (await send(`${url}/readyz`, { ca: certificate, headers: bearer(TOKENS.admin) })).status === 200 && certificate
    );
  })) as string;

  async function call(method: string, path: string, body?: object, token = TOKENS.admin) {
    const type = method === 'PATCH' ? 'application/apply-patch+yaml' : 'application/json';
    const headers = { ...bearer(token), 'content-type': type };
    const answer = await send(url + path, { method, ca, headers, body: body && JSON.stringify(body) });
    if (answer.status! >= 300) throw new Error(`Kubernetes answered ${answer.status}: ${answer.body}`);
  }

  function apply(path: string, apiVersion: string, kind: string, fields: any) {
    const metadata = { name: path.split('/').at(-1), ...fields.metadata };
    const group = `/${apiVersion === 'v1' ? 'api' : 'apis'}/${apiVersion}`;
    return call('PATCH', `${group}/${path}?fieldManager=test`, { apiVersion, kind, ...fields, metadata });
  }

  // The rights are granted everywhere at once, since a new grant takes a moment to apply.
  const rbac = 'rbac.authorization.k8s.io';
  const rules = [
    { apiGroups: [''], resources: ['secrets'], verbs: ['list', 'watch'] },
    { apiGroups: ['coordination.k8s.io'], resources: ['leases'], verbs: ['list', 'watch'] },
    { apiGroups: [''], resources: ['namespaces'], verbs: ['get'] },
  ];
  await apply('clusterroles/reader', `${rbac}/v1`, 'ClusterRole', { rules });
  await apply('clusterrolebindings/reader', `${rbac}/v1`, 'ClusterRoleBinding', {
    roleRef: { apiGroup: rbac, kind: 'ClusterRole', name: 'reader' },
    subjects: ['reader', 'localhost'].map((name) => ({ apiGroup: rbac, kind: 'User', name })),
  });
  await server.until(() =>
    call('GET', '/api/v1/namespaces/default/secrets', undefined, TOKENS.reader).then(() => true),
  );

  /** As JSON, which is YAML too. */
  function kubeconfig(user: object, cluster: object = {}) {
    return JSON.stringify({
      apiVersion: 'v1',
      kind: 'Config',
      'current-context': 'lab',
      contexts: [{ name: 'lab', context: { cluster: 'lab', user: 'kim' } }],
      clusters: [{ name: 'lab', cluster: { server: url, 'certificate-authority-data': btoa(ca), ...cluster } }],
      users: [{ name: 'kim', user }],
    });
  }

  async function area(given?: Gateway) {
    const gateway = Object.assign(await gatewayTo(url, given), { ca });
    const namespace = areaName();
    await apply(`namespaces/${namespace}`, 'v1', 'Namespace', {});
    const labelsOf = (suffix: string, workspace = 'default') => ({
      tfstate: 'true',
      tfstateSecretSuffix: suffix,
      tfstateWorkspace: workspace,
    });

    /** Without content, it is a Secret that Terraform has yet to fill. */
    async function write(name: string, labels: object, content?: Buffer) {
      const data = content && { tfstate: content.toString('base64') };
      await apply(`namespaces/${namespace}/secrets/${name}`, 'v1', 'Secret', { metadata: { labels }, data });
      return `${namespace}/${name}`;
    }

    return {
      settings: { type: 'kubernetes', namespaces: namespace, address: gateway.url, token: TOKENS.reader },
      wrongCredentials: { token: 'wrong-credential' },
      elsewhere: { namespaces: 'no-such-namespace' },
      gateway,
      stop: gateway.stop,
      namespace,
      labelsOf,
      write,
      async shortenPages() {
        gateway.before = (request) => (request.url = request.url!.replace('limit=500', 'limit=7'));
        return {};
      },
      put: (suffix: string, content: string, workspace = 'default') =>
        write(`tfstate-${workspace}-${suffix}`, labelsOf(suffix, workspace), gzipSync(content)),
      remove: (path: string) => call('DELETE', `/api/v1/namespaces/${path.replace('/', '/secrets/')}`),
      async lock(path: string) {
        const lease = (spec: object, annotations?: object) =>
          apply(`namespaces/${path.replace('/', '/leases/lock-')}`, 'coordination.k8s.io/v1', 'Lease', {
            metadata: { labels: { tfstate: 'true' }, annotations },
            spec,
          });
        await lease({ holderIdentity: LOCK.ID }, { 'app.terraform.io/lock-info': JSON.stringify(LOCK) });
        return () => lease({});
      },
    };
  }

  return { url, ca, kubeconfig, area };
}
