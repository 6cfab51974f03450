// The runner against the stand-in for AWX, with the real Ansible of AWX's stock image behind it.
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { tempFolder } from '../../support/files.js';
import { describeWith } from '../../support/programs.js';
import { setUp, statuses } from './harness.js';

const play = (hosts: string, task: string, keys = '') =>
  `- { hosts: ${hosts}, gather_facts: false, ${keys} tasks: [${task}] }\n`;
const GREET = '{ name: Greet, debug: { msg: hello } }';
const BREAK_B = '{ name: Break, fail: { msg: no disk }, when: inventory_hostname == "b" }';

async function outcomeOf(playbook: string, ...names: string[]) {
  const { awx, store, touched } = await setUp({}, { poll: '50ms' });
  awx.addTemplate('Deploy', { playbook });
  const run = store(names);
  const outcome: any = await run.go();
  return { outcome, results: statuses(outcome), output: run.output, touched: touched().sort() };
}

describeWith(['ansible-playbook-2.15'], 'with real Ansible', () => {
  it("runs on the limit alone, and gives each host's result and the output", async () => {
    const { outcome, results, output, touched } = await outcomeOf(play('web', `${GREET}, ${BREAK_B}`), 'a', 'b', 'c');
    expect(results).toEqual({ a: 'configured', b: 'failed', c: 'skipped' });
    expect(outcome.hosts.get('b').error).toBe('Break: no disk');
    // Ansible works on the hosts at once, so either may report first.
    expect(output).toMatch(/TASK \[Greet]\n(ok: \[[ab]]\n){2}/);
    expect(touched).toEqual(['a', 'b']);
  });

  it.each([
    ['a play loses all of its hosts', play('all', GREET) + play('b', BREAK_B) + play('all', GREET)],
    ['any error is fatal', play('all', `${GREET}, ${BREAK_B}, ${GREET}`, 'any_errors_fatal: true,')],
    [
      'the failed task ran on one host alone and nothing followed, as after run_once in newer Ansible',
      play('all', `${GREET}, { meta: end_host, when: inventory_hostname == "a" }, ${BREAK_B}`),
    ],
  ])('does not call the other hosts configured when %s', async (_, playbook) => {
    const { results, touched } = await outcomeOf(playbook, 'a', 'b');
    expect(results).toEqual({ a: 'interrupted', b: 'failed' });
    expect(touched).toEqual(['a', 'b']);
  });

  it('calls a host configured that answers again after a lost connection, and no other', async () => {
    const lose =
      '{ ping: {}, ignore_unreachable: true, vars: { ansible_connection: ssh, ansible_ssh_executable: ./ssh } }';
    const tasks = `${lose}, ${GREET}, { ping: {}, when: inventory_hostname == "a" }`;
    // It fails as ssh does when it cannot connect.
    const ssh = join(tempFolder(), 'ssh');
    writeFileSync(ssh, '#!/bin/sh\nexit 255\n', { mode: 0o755 });
    const { results } = await outcomeOf(play('web', tasks.replace('./ssh', ssh)), 'a', 'b');
    expect(results).toEqual({ a: 'configured', b: 'unreachable' });
  });

  it('fails the hosts of a playbook that does not parse', async () => {
    const { results, output } = await outcomeOf(play('all', '{ no_such_module: {} }'), 'a');
    expect(results).toEqual({ a: 'failed' });
    expect(output).toContain('no_such_module');
  });
});
