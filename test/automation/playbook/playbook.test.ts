import { randomUUID } from 'node:crypto';
import { existsSync, readFileSync } from 'node:fs';
import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { describe, expect, it, vi } from 'vitest';
import { openPlaybook } from '../../../automation/playbook/playbook.js';
import { ansible, ANSIBLES, homeIn } from '../../support/ansible.js';
import { tempFolder } from '../../support/files.js';
import { describeWith, program } from '../../support/programs.js';

const NAMES = ['good', 'bad', 'down', 'aside', 'other'];
/** Nothing listens on port 1 of loopback. */
const DOWN = {
  ansible_connection: 'ssh',
  ansible_host: '127.0.0.1',
  ansible_port: 1,
  ansible_ssh_args: '-F /dev/null',
};

describeWith([...ANSIBLES, 'ssh-keygen'], 'the playbook runner', () => {
  describe.each(ANSIBLES)('with %s', (name) => {
    function prepare(plays: object[] | string, files = {}) {
      const text =
        typeof plays === 'string' ? plays : JSON.stringify(plays.map((play) => ({ gather_facts: false, ...play })));
      const folder = tempFolder({ 'site.yml': text, ...files });
      const local = { ansible_connection: 'local', ansible_python_interpreter: ansible(name).python };
      const hostvars = Object.fromEntries(NAMES.map((host) => [host, host === 'down' ? DOWN : local]));
      const inventory = {
        web: { hosts: NAMES.filter((host) => host !== 'aside') },
        db: { hosts: ['aside'] },
        _meta: { hostvars },
      };
      const env = { ...homeIn(folder), NAMED: 'given', PATH: `${join(program('ssh-keygen'), '..')}:/usr/bin:/bin` };
      const runner = openPlaybook({ folder, path: join(folder, 'site.yml'), command: program(name), args: [], env });
      const said = { output: '' };
      function run(names: string[], limitMs = 60_000, signal = new AbortController().signal) {
        const hosts = names.map((host) => ({ name: host, address: '127.0.0.1' }));
        const startedAt = Date.now();
        return runner.run(
          { key: randomUUID(), automation: 'base', hosts, startedAt, deadline: startedAt + limitMs },
          {
            signal,
            launching: async () => {},
            objection: () => undefined,
            save: async () => {},
            output: (more) => (said.output += more),
            writeInventory: (path) => writeFile(path, JSON.stringify(inventory)),
          },
        );
      }
      return { folder, runner, run, said };
    }
    const fail = { name: 'Break', fail: { msg: 'it broke' }, when: 'inventory_hostname == "bad"' };

    it('judges each host, touches no other, and shows the play the inventory but not the environment', async () => {
      vi.stubEnv('KABANG_TOKEN', 'of-the-server');
      const tell = {
        debug: { msg: '{{ groups.web | length }} [{{ lookup("env", "KABANG_TOKEN") }}] {{ lookup("env", "NAMED") }}' },
      };
      const rescued = { block: [{ fail: null }], rescue: [tell] };
      const { run, said } = prepare([{ hosts: 'web', tasks: [{ ping: null }, rescued, fail] }]);
      const { hosts, error } = (await run(['good', 'bad', 'down', 'aside'])) as any;
      expect(error).toBeUndefined();
      expect(Object.fromEntries(hosts)).toEqual({
        good: { status: 'configured' },
        bad: { status: 'failed', error: 'Break: it broke' },
        down: { status: 'unreachable', error: expect.stringContaining('Connection refused') },
      });
      expect(said.output).toContain('4 [] given');
      expect(said.output).not.toContain('[other]');
    });

    it.each([
      [
        'a play lost all its hosts',
        [
          { hosts: 'all', tasks: [{ debug: null }] },
          { hosts: 'bad', tasks: [fail] },
          { hosts: 'all', tasks: [{ debug: null }] },
        ],
      ],
      [
        'any error is fatal',
        [{ hosts: 'all', any_errors_fatal: true, tasks: [{ debug: null }, fail, { debug: null }] }],
      ],
      [
        'a task that runs once failed',
        [{ hosts: 'bad,good', tasks: [{ debug: null }, { ...fail, run_once: true }, { debug: null }] }],
      ],
    ])('does not call a host configured when Ansible gave up because %s', async (_, plays) => {
      const { hosts } = (await prepare(plays).run(['good', 'bad'])) as any;
      expect([hosts.get('good').status, hosts.get('bad').status]).toEqual(['interrupted', 'failed']);
    });

    it('calls a host configured that answers again after a lost connection, and no other', async () => {
      const lose = { ping: null, ignore_unreachable: true, vars: DOWN };
      const tasks = [lose, { debug: null }, { ping: null, when: 'inventory_hostname == "good"' }];
      const { hosts } = (await prepare([{ hosts: 'all', tasks }]).run(['good', 'bad'])) as any;
      expect([hosts.get('good').status, hosts.get('bad').status]).toEqual(['configured', 'unreachable']);
    });

    it("keeps the callback plugins of the user's ansible.cfg", async () => {
      const plugin = [
        'from ansible.plugins.callback import CallbackBase',
        'class CallbackModule(CallbackBase):',
        '    CALLBACK_VERSION, CALLBACK_TYPE, CALLBACK_NAME = 2.0, "stdout", "audit"',
        '    def v2_playbook_on_stats(self, stats): print("audited")',
      ].join('\n');
      const { run, said } = prepare([{ hosts: 'all', tasks: [{ debug: null }] }], {
        'ansible.cfg': '[defaults]\ncallback_plugins = own\nstdout_callback = audit\n',
        'own/audit.py': plugin,
      });
      expect(await run(['good'])).toEqual({ kind: 'ended', hosts: new Map([['good', { status: 'configured' }]]) });
      expect(said.output).toBe('audited\n');
    });

    it('refuses a playbook that does not parse, as its check does', async () => {
      const { run, runner } = prepare('- hosts: all\n  tasks: [{ no_such_module: {} }]\n');
      expect(await run(['good'])).toEqual({ kind: 'refused', error: expect.stringContaining('no_such_module') });
      expect(await runner.check(new AbortController().signal)).toMatchObject([{ status: 'failed' }]);
    });

    it('ends the play and its tasks when the line to the server closes', async () => {
      const { run, folder } = prepare([{ hosts: 'all', tasks: [{ shell: 'echo $$ > ~/pid; exec sleep 60' }] }]);
      const stopping = new AbortController();
      const running = run(['good'], 60_000, stopping.signal);
      const pid = await vi.waitUntil(
        () => Number(existsSync(join(folder, 'pid')) && readFileSync(join(folder, 'pid'), 'utf8')),
        60_000,
      );
      stopping.abort();
      await expect(running).rejects.toThrow('aborted');
      await vi.waitUntil(
        () => !existsSync(`/proc/${pid}`) || readFileSync(`/proc/${pid}/stat`, 'utf8').includes(') Z '),
        50_000,
      );
    });

    it('gives a time-out as the error of the run', async () => {
      const outcome = await prepare([{ hosts: 'all', tasks: [{ command: 'sleep 60' }] }]).run(['good'], 100);
      expect(outcome).toMatchObject({ error: 'it did not end within 100ms (timeout)' });
    });
  });
});
