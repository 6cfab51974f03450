import { join } from 'node:path';
import { tempFolder } from '../files.js';
import { freePort, start } from '../processes.js';
import { program } from '../programs.js';
import { areaName, LOCK } from './backend.js';
import { gatewayTo, type Gateway } from './gateway.js';

export const CONSUL_ROOT_TOKEN = '5e1f0c52-0000-4000-8000-00000000c0de';

/** With access control on. Each area is a prefix, with a token that may only read it. */
export async function startConsul() {
  const [http, server, serf] = [await freePort(), await freePort(), await freePort()];
  const configuration = {
    node_name: 'test',
    bind_addr: '127.0.0.1',
    client_addr: '127.0.0.1',
    disable_update_check: true,
    disable_host_node_id: true,
    connect: { enabled: false },
    log_level: 'warn',
    ports: { http, server, serf_lan: serf, serf_wan: -1, dns: -1, grpc: -1 },
    acl: {
      enabled: true,
      default_policy: 'deny',
      enable_key_list_policy: true,
      tokens: { master: CONSUL_ROOT_TOKEN, agent: CONSUL_ROOT_TOKEN },
    },
  };
  const file = join(tempFolder({ 'consul.json': JSON.stringify(configuration) }), 'consul.json');
  const agent = start(program('consul'), ['agent', '-dev', '-config-file', file]);
  const url = `http://127.0.0.1:${http}`;

  async function call(method: string, path: string, body?: string | Uint8Array<ArrayBuffer>): Promise<any> {
    const response = await fetch(`${url}/v1/${path}`, {
      method,
      body,
      headers: { 'x-consul-token': CONSUL_ROOT_TOKEN },
    });
    if (!response.ok) throw new Error(`Consul answered ${response.status}: ${await response.text()}`);
    return response.json();
  }

  const keyPath = (key: string) => `kv/${key.split('/').map(encodeURIComponent).join('/')}`;
  const write = (key: string, value: string | Uint8Array<ArrayBuffer>) => call('PUT', keyPath(key), value);
  const remove = (key: string) => call('DELETE', keyPath(key));
  const session = async () => (await call('PUT', 'session/create', '{"LockDelay":"1ms"}')).ID as string;

  async function readToken(prefix: string, policy = 'list'): Promise<string> {
    const Name = areaName();
    await call('PUT', 'acl/policy', JSON.stringify({ Name, Rules: `key_prefix "${prefix}" { policy = "${policy}" }` }));
    return (await call('PUT', 'acl/token', JSON.stringify({ Policies: [{ Name }] }))).SecretID;
  }

  await agent.until(session);
  await agent.until(() => readToken('ready/'));

  async function area(given?: Gateway) {
    const gateway = await gatewayTo(url, given);
    const prefix = `${areaName()}/`;
    return {
      settings: { type: 'consul', address: gateway.url, prefix, token: await readToken(prefix) },
      wrongCredentials: { token: 'wrong-credential' },
      elsewhere: { prefix: 'not-mine/' },
      gateway,
      stop: gateway.stop,
      write,
      remove,
      readToken,
      async put(name: string, content: string, workspace?: string) {
        const key = prefix + name + (workspace ? `-env:${workspace}` : '');
        await write(key, content);
        return key;
      },
      /** Unlocks as a killed Terraform does: the session ends, and the keys stay. */
      async lock(key: string) {
        const id = await session();
        await call('PUT', `${keyPath(key)}/.lock?acquire=${id}`);
        await write(`${key}/.lockinfo`, JSON.stringify(LOCK));
        return () => call('PUT', `session/destroy/${id}`);
      },
    };
  }

  return { url, area };
}
