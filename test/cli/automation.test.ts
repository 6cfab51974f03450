// run, runs, wait --configured, explain and history, against a server that runs real Ansible on a local connection.
import { renameSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { beforeAll, expect, it } from 'vitest';
import { ansible, ANSIBLES, homeIn } from '../support/ansible.js';
import { tempFolder, writeFiles } from '../support/files.js';
import { KABANG, kabang, startKabang } from '../support/kabang.js';
import { start } from '../support/processes.js';
import { describeWith, program } from '../support/programs.js';
import { application, host, stateText } from '../support/states.js';

const [ANSIBLE] = ANSIBLES;
const ERROR = 'the disk is full\u001b]0;title\u0007\r\u202e';

describeWith([ANSIBLE], 'steering automations', () => {
  const folder = tempFolder();
  const hosts = new Map<string, object>([
    ['old01', {}],
    ['lab01', { environment: 'lab' }],
  ]);
  let serial = 0;
  let server: Awaited<ReturnType<typeof startKabang>>;
  const run = (...args: string[]) => kabang(args, { env: { TERRABOARD_URL: server.url } });
  const waitFor = (name: string, ...more: string[]) => run('wait', '--host', name, '--configured', ...more);
  const said = (code: number, text: RegExp) => ({ code, stdout: expect.stringMatching(text) });

  const instances = () =>
    [...hosts].map(([name, fields], at) => host(name, { ip: `127.0.0.${at + 2}`, environment: 'prod', ...fields }));

  function apply(changes: Record<string, object> = {}) {
    for (const [name, fields] of Object.entries(changes)) hosts.set(name, fields);
    writeFiles(folder, { next: stateText(instances(), { serial: ++serial }), 'lab/.keep': '' });
    renameSync(join(folder, 'next'), join(folder, 'lab/web.tfstate'));
  }

  beforeAll(async () => {
    const args = ['-c', 'local', '-e', `ansible_python_interpreter=${ansible(ANSIBLE).python}`];
    const playbook = { path: 'site.yml', command: program(ANSIBLE), args, env: homeIn(folder) };
    const tasks = [{ fail: { msg: ERROR }, when: "'broken' is exists" }, { debug: { msg: 'all is well' } }];
    const automations = [
      { name: 'base', hosts: { environment: 'prod' }, playbook },
      { name: 'deploy', hosts: { zone: 'edge' }, after: 'base', playbook },
    ];
    writeFiles(folder, {
      'site.yml': JSON.stringify([{ hosts: 'all:!aside01', gather_facts: false, tasks }]),
      // Only the commands make the server read the state.
      'kabang.yaml': JSON.stringify({
        interval: '1h',
        sources: [{ name: 'lab', type: 'local', path: 'lab' }],
        automations,
      }),
    });
    writeFiles(folder, { 'lab/api.tfstate': stateText([application()], { lineage: 'api' }) });
    apply();
    server = await startKabang(['serve', '--config', join(folder, 'kabang.yaml')], { cwd: folder });
  });

  it('passes an assumed host and says so, but no host that nothing will configure', async () => {
    expect(await waitFor('old01')).toMatchObject(said(0, /Nothing was run on it.*Done: 1 assumed/s));
    expect(await waitFor('lab01')).toMatchObject(said(1, /No automation selects these.*lab01/s));
    expect(await waitFor('old01', '--automation', 'deploy')).toMatchObject(said(1, /among deploy/));
    expect(await waitFor('old01', join(folder, 'lab'))).toMatchObject({
      code: 2,
      stderr: expect.stringContaining('needs a server'),
    });
  });

  it('foretells the runs of a plan, with a server and without', async () => {
    const { type, name, attributes } = host('new01', { ip: '127.0.0.9', environment: 'prod', zone: 'edge' });
    const create = { mode: 'managed', type, name, change: { actions: ['create'], after: attributes } };
    const prior = instances().map(({ attributes: values, ...block }) => ({ mode: 'managed', ...block, values }));
    const plan = {
      format_version: '1.2',
      prior_state: { values: { root_module: { resources: prior } } },
      planned_values: {},
      resource_changes: [create],
    };
    writeFiles(folder, { 'plan.json': JSON.stringify(plan) });
    const check = (...more: string[]) =>
      run('check', '--plan', join(folder, 'plan.json'), '--state', 'lab/web.tfstate', ...more);
    expect(await check('--format', 'markdown')).toMatchObject(
      said(0, /\*\*Automations\*\*\n\n```diff\nbase would run on 1 host\n\+ new01 {2}it is new\ndeploy would/),
    );
    const due = { hosts: [{ hostname: 'new01', reason: 'it is new' }], uncertain: [], pauses: false, paused: null };
    expect(JSON.parse((await check('--json', '--config', join(folder, 'kabang.yaml'))).stdout).automations).toEqual([
      { automation: 'base', ...due },
      { automation: 'deploy', ...due },
    ]);
  });

  it("waits for the apply's own run, and fails with the task's error, as text", { timeout: 120_000 }, async () => {
    apply({ web01: {} });
    expect(await waitFor('web01')).toMatchObject(said(0, /^Done: 1 configured/));
    writeFiles(folder, { broken: '' });
    apply({ web01: { zone: 'edge' } });
    const failed = await waitFor('web01');
    expect(failed).toMatchObject(said(1, /base: failed.*the disk is full.*kabang runs 2/s));
    expect(await run('run', 'deploy')).toMatchObject(said(1, /base comes first, and is failed/));

    const [shown, explained, history] = [
      await run('runs', '2'),
      await run('explain', 'web01'),
      await run('history', 'web01'),
    ];
    expect(shown).toMatchObject(said(0, /PLAY RECAP.*Run 2 of base on 1 host: failed/s));
    expect(explained).toMatchObject(said(0, /base: failed since.*disk is full.*deploy: due.*base comes first/s));
    expect(history).toMatchObject(said(0, /host.added.*run 1: configured.*host.changed.*run 2: failed/s));
    for (const { stdout, stderr } of [failed, shown, explained, history, await run('runs')]) {
      expect(stdout).toContain('the disk is full');
      expect((stdout + stderr).replaceAll('\n', '')).not.toMatch(/[\p{Cc}\u202e]/u);
    }
  });

  it('runs the failed hosts again, and no others', { timeout: 120_000 }, async () => {
    rmSync(join(folder, 'broken'));
    expect(await run('run', 'base', '--dry-run')).toMatchObject(said(0, /old01\n {2}web01.*Nothing was run/s));
    const { code, stdout, stderr } = await run('run', 'base', '--failed', '--json');
    expect([code, stderr]).toEqual([0, expect.stringMatching(/\[1\/1\] Run 3 ended after \w+: web01 configured/)]);
    expect(JSON.parse(stdout).results).toMatchObject([{ hostname: 'web01', standing: { run: 3 } }]);
    expect(await waitFor('web01')).toMatchObject(said(0, /Done: 2 configured/));
    expect(await run('run', 'base', '--failed')).toMatchObject(said(0, /has failed. Nothing was run/));
  });

  it('never takes a mistyped name for success', async () => {
    expect(await run('run', 'base', '--filter', 'environment=prd')).toMatchObject(said(1, /No host of base/));
    expect(await run('run', 'bsae')).toMatchObject({ code: 2, stderr: expect.stringContaining('base, deploy') });
    for (const args of [
      ['run', 'base', '--host', ''],
      ['run', 'base', '--host', 'lab01'],
      ['runs', '--host', 'web1'],
      ['runs', '--automation', 'bsae'],
    ]) {
      expect(await run(...args), args.join(' ')).toMatchObject({ code: 1, stdout: '' });
    }
  });

  it("waits for a change that comes from the application's own state", { timeout: 120_000 }, async () => {
    writeFiles(folder, {
      'lab/api.tfstate': stateText([application({ accounts: ['app'] })], { lineage: 'api', serial: 2 }),
    });
    const { automations } = JSON.parse((await waitFor('old01', '--json')).stdout);
    expect(automations).toMatchObject([{ outcome: 'passed', standing: { status: 'configured' } }]);
    expect(await waitFor('web01')).toMatchObject({ code: 0 });
  });

  it('fails at once in a paused automation, and for a host that the play skips', { timeout: 120_000 }, async () => {
    expect(await run('run', 'base', '--pause')).toMatchObject(said(0, /base is paused/));
    apply({ aside01: {} });
    expect(await waitFor('aside01')).toMatchObject(said(1, /base is paused.*--resume/));
    expect(await waitFor('old01')).toMatchObject({ code: 0 });
    expect(await run('run', 'base', '--resume')).toMatchObject(said(0, /base is not paused/));
    expect(await waitFor('aside01')).toMatchObject(said(1, /skipped: no task of the play ran/));
  });

  it('only stops following at the time-out and on Ctrl-C', { timeout: 120_000 }, async () => {
    apply({ old01: { status: 'maintenance' } });
    await server.get('/api/sync', { method: 'POST' });
    const args = ['run', 'base', '--host', 'old01'];
    expect(await run(...args, '--timeout', '1s')).toMatchObject(said(3, /Timed out after 1s.*The runs go on/));
    const following = start(process.execPath, [KABANG, ...args], { env: { TERRABOARD_URL: server.url } });
    await following.until(() => following.output.stderr.includes('maintenance'));
    await following.stop('SIGINT');
    expect(await following.exited).toMatchObject(said(130, /Stopped following: 1 due/));
    apply({ old01: {} });
    expect(await waitFor('old01')).toMatchObject(said(0, /Done: 1 configured/));
  });
});
