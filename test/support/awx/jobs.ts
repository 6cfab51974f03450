// What runs behind the stand-in for AWX: real Ansible, or a function of the test's that decides each host's result.
import { chmodSync, existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { ansible } from '../ansible.js';
import { tempFolder } from '../files.js';

export type Verdict = 'ok' | 'failed' | 'unreachable' | 'untouched';
export type HostVars = Record<string, any>;

export interface Inventory {
  hosts: Map<string, HostVars>;
  groups: Record<string, { hosts?: string[]; children?: string[]; vars?: HostVars }>;
}

export interface JobEvent {
  event: string;
  stdout: string;
  event_data: Record<string, any>;
}

export interface Played {
  code: number;
  events: JobEvent[];
}

export const addressOf = (vars: HostVars) => vars.ansible_host?.__ansible_unsafe ?? vars.ansible_host;

/** Like ansible-runner's callback, it records each event with the text that Ansible shows for it. */
const CALLBACK = `
import json, os
from ansible.plugins.callback import CallbackBase

class CallbackModule(CallbackBase):
    CALLBACK_VERSION = 2.0
    CALLBACK_TYPE = 'stdout'
    CALLBACK_NAME = 'events'

    def emit(self, event, stdout, **data):
        with open(os.environ['EVENTS'], 'a') as file:
            print(json.dumps(dict(event=event, stdout=stdout, event_data=data), default=str), file=file)

    def result(self, event, word, result, **data):
        host = result._host.get_name()
        self.emit(event, '\\x1b[0;32m%s: [%s]\\x1b[0m' % (word, host), host=host, task=result._task.get_name(), res=dict(result._result), **data)

    def v2_playbook_on_play_start(self, play):
        self.emit('playbook_on_play_start', '\\r\\nPLAY [%s]' % play.get_name())

    def v2_playbook_on_task_start(self, task, is_conditional):
        self.emit('playbook_on_task_start', '\\r\\nTASK [%s]' % task.get_name())

    def v2_runner_on_ok(self, result):
        self.result('runner_on_ok', 'ok', result)

    def v2_runner_on_skipped(self, result):
        self.result('runner_on_skipped', 'skipping', result)

    def v2_runner_on_failed(self, result, ignore_errors=False):
        self.result('runner_on_failed', 'fatal', result, ignore_errors=ignore_errors)

    def v2_runner_on_unreachable(self, result):
        self.result('runner_on_unreachable', 'fatal', result)

    def v2_playbook_on_no_hosts_remaining(self):
        self.emit('playbook_on_no_hosts_remaining', '\\r\\nNO MORE HOSTS LEFT')

    def v2_playbook_on_stats(self, stats):
        names = ('changed', 'dark', 'failures', 'ignored', 'ok', 'processed', 'rescued', 'skipped')
        self.emit('playbook_on_stats', '\\r\\nPLAY RECAP', **dict((name, getattr(stats, name)) for name in names))
`;

/** As in AWX, Ansible gets a script that prints the stored inventory, and `-l` only if the limit is not blank. */
export async function playWithAnsible(playbook: string, { hosts, groups }: Inventory, limit: string): Promise<Played> {
  const members = Object.entries(groups).map(([name, group]) => [
    name,
    { ...group, hosts: (group.hosts ?? []).filter((host) => hosts.has(host)) },
  ]);
  const all = { ...groups.all, hosts: [...hosts.keys()] };
  const stored = { ...Object.fromEntries(members), all, _meta: { hostvars: Object.fromEntries(hosts) } };
  const folder = tempFolder({
    'hosts.json': JSON.stringify(stored),
    hosts: "#!/usr/bin/env python3\nprint(open(__file__ + '.json').read())\n",
    'play.yml': playbook,
    'callback_plugins/events.py': CALLBACK,
  });
  const [script, file] = [join(folder, 'hosts'), join(folder, 'events')];
  chmodSync(script, 0o755);
  const env = { ANSIBLE_STDOUT_CALLBACK: 'events', EVENTS: file };
  const args = limit ? ['-l', limit] : [];
  const { code, stderr } = await ansible('ansible-playbook-2.15').play(script, join(folder, 'play.yml'), env, args);
  const lines = existsSync(file) ? readFileSync(file, 'utf8').trim().split('\n') : [];
  const warnings = stderr ? [{ event: 'verbose', stdout: stderr, event_data: {} }] : [];
  return { code: code ?? 1, events: [...warnings, ...lines.map((line) => JSON.parse(line))] };
}

/** Errs on the wide side: whatever is not a list of plain names reaches every host. */
function limited({ hosts, groups }: Inventory, limit: string) {
  const names = limit.split(',').filter(Boolean);
  const isWide = (name: string) => name === 'all' || Object.hasOwn(groups, name) || /[*?[\]:~&!@\s]/.test(name);
  return names.length === 0 || names.some(isWide) ? [...hosts.keys()] : names.filter((name) => hosts.has(name));
}

const RESULTS = {
  ok: { event: 'runner_on_ok', count: 'ok', msg: undefined },
  failed: { event: 'runner_on_failed', count: 'failures', msg: 'No package matching nginx' },
  unreachable: { event: 'runner_on_unreachable', count: 'dark', msg: 'Connection refused' },
} as const;

export function playByVerdicts(decide: (host: string) => Verdict, inventory: Inventory, limit: string): Played {
  const names = limited(inventory, limit);
  if (names.length === 0) return { code: 1, events: [{ event: 'error', stdout: 'ERROR! No hosts', event_data: {} }] };
  const stats: Record<string, Record<string, number>> = { ok: {}, failures: {}, dark: {}, processed: {} };
  const events = names.flatMap((host) => {
    const verdict = decide(host);
    if (verdict === 'untouched') return [];
    const { event, count, msg } = RESULTS[verdict];
    stats[count]![host] = stats.processed![host] = 1;
    return [{ event, stdout: `${verdict}: [${host}]`, event_data: { host, task: 'Install', res: { msg } } }];
  });
  const code = events.some(({ event }) => event !== 'runner_on_ok') ? 2 : 0;
  return { code, events: [...events, { event: 'playbook_on_stats', stdout: 'PLAY RECAP', event_data: stats }] };
}
