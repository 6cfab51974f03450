// examples/automation, with real Terraform, sshd, Ansible, node_exporter and Prometheus.
import { cpSync, existsSync, readFileSync, realpathSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { expect, it, onTestFinished } from 'vitest';
import { parse } from 'yaml';
import { ROOT, tempFolder, writeFiles } from '../support/files.js';
import { startKabang } from '../support/kabang.js';
import { freePort } from '../support/processes.js';
import { describeWith, program } from '../support/programs.js';
import { sdJob, startPrometheus } from '../support/prometheus.js';
import { prepareSshd } from '../support/sshd.js';
import { terraformWorkspace } from '../support/terraform.js';

const BOOT_MS = 10_000;
const NEEDED = [
  'terraform',
  'sshd',
  'libnss_wrapper.so',
  'ansible-playbook',
  'prometheus-node-exporter',
  'prometheus',
] as const;

describeWith([...NEEDED], 'the automation example', () => {
  it('takes a host from terraform apply to up == 1 with no other command', { timeout: 240_000 }, async () => {
    const root = tempFolder();
    for (const part of ['examples/automation', 'provider/module'])
      cpSync(join(ROOT, part), join(root, part), { recursive: true });
    const folder = join(root, 'examples/automation');
    const ansible = dirname(realpathSync(program('ansible-playbook')));
    const machine = await prepareSshd([ansible, dirname(program('prometheus-node-exporter'))]);
    // Without a connection that is kept open, nothing outlives the test.
    writeFiles(folder, {
      ssh_config: machine.clientConfig,
      'ansible.cfg': '[ssh_connection]\nssh_args = -C\npipelining = true\n',
    });
    const pid = join(machine.home, 'kabang-example/exporter.pid');
    onTestFinished(() => {
      if (existsSync(pid)) process.kill(Number(readFileSync(pid, 'utf8')));
    });

    const env = { PATH: `${ansible}:${machine.bin}:/usr/bin:/bin`, HOME: tempFolder() };
    const server = await startKabang(['serve', '--config', join(folder, 'kabang.yaml')], { env });
    const [{ job_name, http_sd_configs }] = parse(readFileSync(join(folder, 'prometheus.yml'), 'utf8')).scrape_configs;
    const prometheus = await startPrometheus([
      sdJob(job_name, http_sd_configs[0].url.replace('http://127.0.0.1:8080', server.url)),
    ]);
    const terraform = await terraformWorkspace('terraform', {}, { folder });
    const port = `-var=exporter_port=${await freePort()}`;
    const standing = async () => (await server.get('/api/hosts/shop-api-01')).automations[0];
    const runs = async () => (await server.get('/api/runs')).runs.map(({ status }: any) => status).reverse();
    const accounts = async () => (await prometheus.query('declared_account')).map(({ labels }) => labels.name);
    async function expectConfigured(after = 0) {
      const final = await server.until(() => standing().then((each) => each.final && each.run > after && each));
      expect(final).toMatchObject({ status: 'configured', error: null });
      return final.run;
    }

    await terraform.apply(port);
    await Promise.all([sleep(BOOT_MS), server.until(async () => (await standing()).status === 'unreachable')]);
    await machine.start();
    const first = await expectConfigured();
    await prometheus.until(async () => (await prometheus.up()).length === 1);
    expect(await runs()).toEqual([...Array<string>(first - 1).fill('unreachable'), 'succeeded']);
    expect((await server.get(`/api/runs/${first}`)).output).toContain('TASK [Start node_exporter]');

    await terraform.apply(port);
    await server.get('/api/sync', { method: 'POST' });
    await terraform.apply(port, '-var=accounts=["app","backup"]');
    expect(await expectConfigured(first)).toBe(first + 1);
    await prometheus.until(async () => (await accounts()).includes('backup'));
    await terraform.apply(port, '-var=accounts=["app","backup"]');
    await server.get('/api/sync', { method: 'POST' });
    const [last, ...earlier] = (await server.get('/api/runs')).runs;
    expect(last.hosts).toMatchObject([{ reason: 'its accounts changed' }]);
    expect(earlier).toHaveLength(first);
    expect(await standing()).toMatchObject({ status: 'configured', run: first + 1 });
  });
});
