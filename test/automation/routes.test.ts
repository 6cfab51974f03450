// The routes of a real server, whose playbook runs in real Ansible with a local connection.
import { existsSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { beforeAll, expect, it } from 'vitest';
import { ansible, homeIn } from '../support/ansible.js';
import { tempFolder, writeFiles } from '../support/files.js';
import { startKabang } from '../support/kabang.js';
import { describeWith, program } from '../support/programs.js';
import { application, host, stateText } from '../support/states.js';

const TASKS = [
  { shell: 'echo $$ > pid; exec sleep 100', when: '(playbook_dir ~ "/slow") is exists' },
  { debug: { msg: 'hello {{ lookup("env", "DB_PASSWORD") }}' } },
  { name: 'Check', fail: { msg: 'no disk' }, when: 'kabang_project == "pay"' },
];

describeWith(['ansible-playbook'], 'the routes of automations', () => {
  let folder: string;
  let server: Awaited<ReturnType<typeof startKabang>>;
  const as = (token: string, method = 'GET') => ({ method, headers: { authorization: `Bearer ${token}` } });
  const get = (path: string, token = 'admin') => server.get(path, as(token));
  const post = (path: string, token = 'admin') => fetch(`${server.url}/api/automations/${path}`, as(token, 'POST'));
  const serve = () =>
    startKabang(['serve', '--config', join(folder, 'kabang.yaml'), '--data-dir', join(folder, 'data')]);
  const standing = async (name: string, token?: string) => (await get(`/api/hosts/${name}`, token)).automations[0];
  const settled = (name: string) => server.until(() => standing(name).then((each) => each.final && each));

  beforeAll(async () => {
    const args = ['--connection=local', `--extra-vars=ansible_python_interpreter=${ansible().python}`];
    const env = { ...homeIn(tempFolder()), DB_PASSWORD: 'plain words' };
    const config = {
      sources: [{ name: 'lab', type: 'local', path: 'states', 'allow-empty': true }],
      automations: [{ name: 'base', playbook: { path: 'site.yml', command: program('ansible-playbook'), args, env } }],
      auth: {
        tokens: [
          { name: 'admin', token: 'admin', scopes: ['read', 'operate'] },
          { name: 'viewer', token: 'viewer', scopes: ['discovery'] },
          { name: 'pay', token: 'pay', scopes: ['discovery', 'operate'], only: { project: 'pay' } },
        ],
      },
    };
    const plays = [{ hosts: 'all', gather_facts: false, tasks: TASKS }];
    folder = tempFolder({
      'kabang.yaml': JSON.stringify(config),
      'site.yml': JSON.stringify(plays),
      'states/.keep': '',
    });
    server = await serve();
    await post('base/resume');
    const pay = [application({ project: 'pay' }, { name: 'pay' }), host('b', { project: 'pay', ip: '127.0.0.2' })];
    writeFiles(folder, { 'states/a.tfstate': stateText([application(), host('a', { ip: '127.0.0.1' }), ...pay]) });
    await settled('b');
  });

  it('give statuses, runs, output, findings and metrics', async () => {
    expect(await standing('b')).toMatchObject({ status: 'failed', run: 2, error: 'Check: no disk' });
    expect((await get('/api/automations')).automations).toMatchObject([
      { counts: { configured: 1, failed: 1, due: 0 } },
    ]);
    expect(await get('/api/automations/base/hosts?status=failed')).toMatchObject({
      total: 1,
      hosts: [{ hostname: 'b' }],
    });
    expect(await get('/api/automations/base/hosts?limit=1')).toMatchObject({ total: 2, hosts: [{ hostname: 'a' }] });
    expect(await get('/api/runs?limit=1')).toMatchObject({ runs: [{ id: 2, status: 'failed' }], next: 2 });
    expect(await get('/api/runs?host=A')).toMatchObject({ runs: [{ id: 1, status: 'succeeded' }], next: null });
    const { output } = await get('/api/runs/1');
    expect(output).toContain('hello ');
    expect(output).not.toContain('plain words');
    expect((await get('/api/findings?code=automation-failed')).findings[0].message).toBe(
      'The automation base failed on 1 host: b.',
    );
    const metrics = await (await fetch(`${server.url}/metrics`, as('admin'))).text();
    expect(metrics).toContain('kabang_automation_troubled_hosts{automation="base",trouble="failed"} 1');
  });

  it('show a confined token its own hosts, and output to nobody without read', async () => {
    expect((await get('/api/automations', 'pay')).automations).toMatchObject([
      { target: null, counts: { configured: 0, failed: 1 } },
    ]);
    expect((await get('/api/runs', 'pay')).runs).toMatchObject([{ id: 2, hosts: [{ hostname: 'b', error: null }] }]);
    expect((await get('/api/runs?host=a', 'pay')).runs).toEqual([]);
    expect(await standing('b', 'pay')).toMatchObject({ status: 'failed', error: null });
    await expect(get('/api/runs/1', 'pay')).rejects.toThrow('404');
    expect((await get('/api/runs/1', 'viewer')).output).toBeNull();
  });

  it.each([
    ['base/run', 'viewer', 403],
    ['base/pause', 'pay', 403],
    ['base/run?host=a', 'pay', 404],
    ['base/run?host=a&host=typo', 'admin', 404],
    ['base/run?host=', 'admin', 400],
    ['base/run?hosts=a', 'admin', 400],
    ['typo/run', 'admin', 404],
  ])('refuse %s from %s', async (path, token, status) => {
    expect((await post(path, token)).status).toBe(status);
  });

  it.each([
    ['', 'admin', ['a', 'b']],
    ['', 'pay', ['b']],
    ['&failed=true', 'admin', ['b']],
    ['&project=shop', 'admin', ['a']],
  ])('choose hosts by "%s" for %s', async (query, token, hosts) => {
    expect(await (await post(`base/run?dry_run=true${query}`, token)).json()).toEqual({
      dry_run: true,
      done: true,
      hosts,
    });
  });

  it('pause, run and resume; and a play ends with a server that is killed, and is made again', async () => {
    await post('base/pause');
    await post('base/run?host=a');
    expect(await standing('a')).toMatchObject({
      reason: 'the token admin asked for it',
      waiting: 'the automation is paused',
    });
    writeFiles(folder, { slow: '' });
    await post('base/resume');
    const pid = await server.until(() => Number(readFileSync(join(folder, 'pid'), 'utf8')));
    await server.stop('SIGKILL');
    rmSync(join(folder, 'slow'));
    server = await serve();
    expect(await standing('a')).toMatchObject({ status: 'running', run: 3 });
    expect(!existsSync(`/proc/${pid}`) || readFileSync(`/proc/${pid}/stat`, 'utf8').includes(') Z ')).toBe(true);
    expect(await settled('a')).toMatchObject({ status: 'configured', run: 4 });
    expect((await get('/api/runs/3')).status).toBe('interrupted');
  });
});
