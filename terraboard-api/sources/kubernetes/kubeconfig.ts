// Where the cluster is and who asks, from a kubeconfig or the pod's service account. The official client does that much.
// The requests are Kabang's own, so that proxies, size limits and failures are as for every other source.
import type { RequestOptions } from 'node:https';
import { dirname, resolve } from 'node:path';
import { KubeConfig, type Cluster } from '@kubernetes/client-node';
import { parse } from 'yaml';
import { messageOf } from '../../../core/model/errors.js';
import { basicAuthorization } from '../rest.js';
import { authoritiesOf, readSetting } from '../tls.js';
import { SIGN_IN_MS, type Access } from './api.js';
import type { KubernetesSettings } from './descriptor.js';
import { cannotSignIn, runPlugin, type Credential, type Plugin } from './plugin.js';

interface Users {
  users?: { name: string; user?: { tokenFile?: string; exec?: { command?: string } } }[];
}

function fromFile(text: string, folder: string): KubeConfig {
  const document = parse(text, { logLevel: 'error' }) as Users;
  // Unlike kubectl, the client overlooks `tokenFile`, and does not look for a plugin's path beside the file.
  for (const { user = {} } of document.users ?? []) {
    const { tokenFile, exec } = user;
    if (tokenFile) Object.assign(user, { 'auth-provider': { config: { tokenFile: resolve(folder, tokenFile) } } });
    if (exec?.command?.includes('/')) exec.command = resolve(folder, exec.command);
  }
  const config = new KubeConfig();
  config.loadFromString(JSON.stringify(document));
  config.makePathsAbsolute(folder);
  return config;
}

/** It never falls back on ~/.kube/config, whose current context is whichever cluster somebody last worked on. */
function load({ name, kubeconfig, context }: KubernetesSettings, folder: string, text: string): KubeConfig {
  if (!kubeconfig) {
    if (!process.env.KUBERNETES_SERVICE_HOST)
      throw new Error(`The source ${name} needs kubeconfig or address, since Kabang is not running in a pod`);
    const config = new KubeConfig();
    config.loadFromCluster();
    return config;
  }
  let config: KubeConfig;
  try {
    config = fromFile(text, dirname(resolve(folder, kubeconfig)));
  } catch {
    // The parser's message would quote a key or a token.
    throw new Error(`The kubeconfig of the source ${name} is malformed; try kubectl config view on ${kubeconfig}`);
  }
  if (context) config.setCurrentContext(context);
  if (config.getCurrentCluster() && config.getCurrentUser()) return config;
  const known = config.getContexts().map((each) => each.name);
  throw new Error(
    `The kubeconfig of the source ${name} has no context "${config.getCurrentContext() ?? ''}" with a cluster and a user; ` +
      `set context to one of: ${known.join(', ')}`,
  );
}

/** The same cluster, with what a plugin gave in place of the user who names that plugin. */
function withCredential(config: KubeConfig, { token, clientCertificateData, clientKeyData }: Credential): KubeConfig {
  const [certData, keyData] = [clientCertificateData, clientKeyData].map((text) => text && btoa(text));
  const given = new KubeConfig();
  given.loadFromClusterAndUser(config.getCurrentCluster() as Cluster, { name: 'plugin', token, certData, keyData });
  return given;
}

/** Whether it may expire before the next sign-in. One that names no time lasts until it is refused. */
function expiresSoon({ expirationTimestamp }: Credential): boolean {
  return Date.parse(expirationTimestamp ?? '') < Date.now() + SIGN_IN_MS;
}

async function accessOf(config: KubeConfig, authorities: string[] | undefined): Promise<Access> {
  const options: RequestOptions = {};
  await config.applyToHTTPSOptions(options).catch((error: unknown) => {
    throw cannotSignIn(messageOf(error));
  });
  const { server = '', proxyUrl } = config.getCurrentCluster() ?? {};
  const { cert, key, servername, rejectUnauthorized = true, auth } = options;
  const ca = authorities ? [...authorities, ...[options.ca ?? []].flat()] : options.ca;
  const given = Object.entries(options.headers ?? {}).map(([name, value]) => [
    name.toLowerCase(),
    String(value).trim(),
  ]);
  const headers = Object.fromEntries(given) as Record<string, string>;
  if (auth) headers.authorization = basicAuthorization(...(auth.split(/:(.*)/s) as [string, string]));
  return { server, proxy: proxyUrl, headers, tls: { ca, cert, key, servername, rejectUnauthorized } };
}

/** The file is read for each sign-in, since agents renew the credentials in it. `anew` drops what a plugin gave. */
export function signInWith(settings: KubernetesSettings, folder: string): (anew: boolean) => Promise<Access> {
  const { name, kubeconfig } = settings;
  const read = (): string => (kubeconfig ? readSetting(name, 'kubeconfig', kubeconfig, folder) : '');
  const authorities = authoritiesOf(settings, folder);
  let loaded = read();
  let config = load(settings, folder, loaded);
  let credential: Credential | undefined;
  return async (anew) => {
    const text = read();
    if (anew || text !== loaded) [config, loaded, credential] = [load(settings, folder, text), text, undefined];
    const plugin = config.getCurrentUser()?.exec as Plugin | undefined;
    if (plugin && (!credential || expiresSoon(credential))) credential = await runPlugin(plugin, settings.timeout);
    return accessOf(credential ? withCredential(config, credential) : config, authorities);
  };
}
