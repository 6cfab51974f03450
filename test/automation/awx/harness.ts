import { randomUUID } from 'node:crypto';
import { awxSettings } from '../../../automation/awx/settings.js';
import type { Outcome } from '../../../automation/runner.js';
import { startAwx, type AwxOptions } from '../../support/awx.js';
import { tempFolder } from '../../support/files.js';

const ADDRESSES: Record<string, string> = { a: '127.0.0.1', b: '127.0.0.2', c: '127.0.0.3', d: '127.0.0.4' };

export function statuses(outcome: Outcome) {
  if (outcome.kind !== 'ended') return outcome;
  return Object.fromEntries([...outcome.hosts].map(([name, { status }]) => [name, status]));
}

/** An AWX whose source gives the hosts a to d, with a and b in `web`, and a runner of its template `Deploy`. */
export async function setUp(options: Partial<AwxOptions> = {}, settings: object = {}) {
  const hosts = Object.entries(ADDRESSES).map(([name, address]) => [name, { ansible_host: address }]);
  const source: any = { web: { hosts: ['a', 'b'] }, _meta: { hostvars: Object.fromEntries(hosts) } };
  const awx = await startAwx({ inventory: () => structuredClone(source), ...options });
  const folder = tempFolder({ token: `${awx.access.token}\n` });
  const template = 'workflow-template' in settings ? {} : { 'job-template': 'Deploy' };
  const given = { url: awx.url, 'token-file': 'token', poll: '4ms', 'launch-wait': '300ms', ...template, ...settings };
  const runner = await awxSettings(folder).parse(given).open();

  /** A stored run. Each `go` is what the reconciler does with it, the first time or after a restart. */
  function store(names: string[], timeoutMs = 120_000) {
    const [key, startedAt] = [randomUUID(), Date.now()];
    const hosts = names.map((name) => ({ name, address: ADDRESSES[name] ?? '127.0.0.9' }));
    const stored = { key, note: undefined as unknown, url: undefined as string | undefined, output: '', go };
    function go({ signal = new AbortController().signal, ...overrides }: Record<string, any> = {}) {
      const save = async (note: unknown, url?: string) =>
        void Object.assign(stored, { note: JSON.parse(JSON.stringify(note)), url });
      const output = (text: string) => (stored.output += text);
      const run = { key, automation: 'deploy', hosts, startedAt, deadline: startedAt + timeoutMs, note: stored.note };
      return runner.run(run, {
        signal,
        objection: () => undefined,
        launching: save,
        save,
        output,
        inventory: undefined as never,
        ...overrides,
      });
    }
    return stored;
  }

  const run = (...names: string[]) => store(names).go();
  const touched = () => awx.launches.flatMap((launch) => launch.touched.map(({ host }) => host));
  return { awx, source, folder, runner, store, run, touched };
}
