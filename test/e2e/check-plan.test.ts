// `kabang check --plan` on plans that Terraform made.
import { copyFileSync } from 'node:fs';
import { join } from 'node:path';
import { beforeAll, expect, it } from 'vitest';
import { tempFolder, writeFiles } from '../support/files.js';
import { KABANG, kabang, startKabang } from '../support/kabang.js';
import { start } from '../support/processes.js';
import { describeWith } from '../support/programs.js';
import { application, host, stateText } from '../support/states.js';
import { terraformWorkspace, type Workspace } from '../support/terraform.js';

const MAIN = `
variable "vms" {
  type    = map(string)
  default = { web01 = "10.0.0.1", web02 = "10.0.0.2" }
}

variable "port" { default = 9090 }

resource "terraform_data" "vm" {
  for_each         = var.vms
  input            = each.value
  triggers_replace = each.value
}

resource "kabang-resource_application" "api" {
  project     = "shop"
  service     = "web"
  application = "api"
  metrics     = { app = var.port }
}

resource "kabang-resource_host" "host" {
  for_each    = var.vms
  project     = "shop"
  service     = "web"
  application = "api"
  hostname    = each.key
  ip          = terraform_data.vm[each.key].output
  zone        = substr(each.key, 3, 2)
}

output "wait_flags" {
  value = join(" ", [for host in kabang-resource_host.host : "--host \${host.hostname}=\${host.ip}"])
}`;

const pay = { project: 'pay', service: 'card', application: 'gate' };

describeWith(['terraform'], 'check --plan', () => {
  const root = tempFolder({
    'fleet/pay.tfstate': stateText([
      application(pay),
      host('card01', { ...pay, ip: '10.1.0.1' }),
      host('borrower', { ip: '10.1.0.2' }),
      // An error that was there before any plan.
      host('orphan', { ip: '10.1.0.3', application: 'gone' }),
    ]),
  });
  let terraform: Workspace;
  let url: string;

  async function plan(name: string, ...args: string[]) {
    expect(await terraform.plan('-out=tfplan', ...args)).toMatchObject({ code: 2, stderr: '' });
    const json = await terraform.succeed(['show', '-json', 'tfplan']);
    writeFiles(root, { [name]: json });
    return json;
  }

  const check = (...args: string[]) => kabang(['check', '--terraboard-url', url, ...args], { cwd: root });

  async function preview(file: string, state = 'fleet/shop.tfstate') {
    const { code, stdout } = await check('--plan', file, '--state', state, '--json');
    return { code, ...JSON.parse(stdout) };
  }

  beforeAll(async () => {
    terraform = await terraformWorkspace('terraform', { 'main.tf': MAIN });
    await plan('first.json');
    await terraform.apply('tfplan');
    copyFileSync(terraform.statePath, join(root, 'fleet/shop.tfstate'));
    ({ url } = await startKabang(['serve', join(root, 'fleet')]));
  });

  it('is followed by a wait for the hosts that the apply names', async () => {
    const flags = (await terraform.succeed(['output', '-raw', 'wait_flags'])).split(' ');
    expect(await kabang(['wait', '--terraboard-url', url, ...flags])).toMatchObject({
      code: 0,
      stdout: 'Published: web01, web02.\n',
    });
  });

  it('shows hosts, targets and groups gained and lost, and passes in spite of an old error', async () => {
    await plan('change.json', '-var=port=9091', '-var=vms={web01="10.0.0.9",web03="10.0.0.3"}');
    const result = await preview('change.json');
    const endpoints = (lines: any[]) =>
      lines.filter(({ route }) => route === '/http-sd/endpoints').map(({ target }) => target);
    expect(result).toMatchObject({
      code: 0,
      findings: [],
      uncertain: [],
      notes: [],
      hosts: {
        gained: [{ hostname: 'web03', ip: '(known after apply)' }],
        lost: [{ hostname: 'web02', ip: '10.0.0.2' }],
      },
      groups: { gained: ['zone_03'], lost: ['zone_02'] },
      unknown: ['web01', 'web03'].map((key) => ({ address: `kabang-resource_host.host["${key}"]`, fields: ['ip'] })),
    });
    expect(endpoints(result.targets.gained)).toEqual(['borrower:9091', 'web01:9091', 'web03:9091']);
    expect(endpoints(result.targets.lost)).toEqual(['borrower:9090', 'web01:9090', 'web02:9090']);
    expect(result.groups.members).toContainEqual({ group: 'project_shop', gained: ['web03'], lost: ['web02'] });
    expect(result.hosts.changed[1].changes).toContainEqual({
      field: 'ip',
      before: '10.0.0.1',
      after: '(known after apply)',
    });
  });

  it('fails on the destruction of an application that hosts elsewhere use, read from a pipe with no server', async () => {
    const json = await plan('destroy.json', '-destroy');
    const args = [KABANG, 'check', 'fleet', '--plan', '-', '--state', 'fleet/shop.tfstate', '--format', 'markdown'];
    const checking = start(process.execPath, args, { cwd: root, stdio: 'pipe' });
    checking.child.stdin!.end(json);
    const { code, stdout } = await checking.exited;
    expect(code).toBe(1);
    expect(stdout).toMatch(/^### Kabang: 1 new error, 0 new warnings; hosts \+0 -2/);
    expect(stdout).toContain('error application-removed  fleet/shop.tfstate  kabang-resource_application.api');
    expect(stdout).toContain('```diff\n- web01  10.0.0.1  shop/web/api');
  });

  it('fails on the first apply of a new state that claims hostnames of another', async () => {
    const { code, findings, notes } = await preview('first.json', 'fleet/copy.tfstate');
    expect([code, notes]).toEqual([1, [expect.stringContaining('new state')]]);
    expect(findings[0]).toMatchObject({
      code: 'host-conflict',
      state: 'fleet/copy.tfstate',
      message: expect.stringMatching(/\(known after apply\).* and 10\.0\.0\.1 \(.* in fleet\/shop\.tfstate\)/),
    });
  });

  it('refuses a state that the fleet lacks, and offers the right one', async () => {
    const { code, stderr } = await check('--plan', 'change.json', '--state', 'shop');
    expect([code, stderr]).toEqual([2, expect.stringContaining('It may be for fleet/shop.tfstate.')]);
  });
});
