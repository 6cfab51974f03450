// The provider's resources through their whole life, on both real CLIs.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { beforeAll, describe, expect, it } from 'vitest';
import { FIELDS } from '../../core/model/fields.js';
import { ROOT } from '../support/files.js';
import { describeWith } from '../support/programs.js';
import { CLIS, terraformWorkspace, type Workspace } from '../support/terraform.js';

const NAMES = 'project = "shop"\nservice = "web"\napplication = "api"';

const FLEET = `
variable "ip" { default = "127.0.0.2" }
variable "service" { default = "web" }
variable "port" { default = "9091" }

resource "terraform_data" "vm" {
  for_each = { a = var.ip, b = "::1" }
  input    = { name = each.key, ip = each.value }
}
resource "terraform_data" "late" { input = { port = 9100, path = "/late", owner = "team" } }

resource "kabang-resource_application" "api" {
  project     = "shop"
  service     = var.service
  application = "api"
  accounts    = ["nginx", "app", "nginx", terraform_data.late.output.owner]
  domains     = []
  description = "\\"q\\" \\\\ $\${x} {{ 1+1 }}\\n한글 "
  labels      = { "__proto__" = "kept", number = 7, unset = null }
  metrics     = { "a" : 9090, b = var.port, c = terraform_data.late.output.port, d = 1 }
  scrape = {
    a = { job = "j", path = "/m", scheme = "https" }
    b = { scheme = "http" }
    c = { path = terraform_data.late.output.path }
    d = {}
  }
  vars = { third = 1 / 3, tiny = 1e-7, wide = 9007199254740991, set = toset([2, 1]), late = [terraform_data.late.output.port] }
}

resource "kabang-resource_group" "web" {
  project = "shop"
  name    = "web"
  vars    = tomap({ ansible_user = terraform_data.late.output.owner })
}

resource "kabang-resource_host" "host" {
  for_each    = terraform_data.vm
  project     = kabang-resource_application.api.project
  service     = kabang-resource_application.api.service
  application = kabang-resource_application.api.application
  hostname    = "web-\${each.value.output.name}"
  ip          = each.value.output.ip
}`;

/** Each line marked `# bad` is wrong in one way. */
const MISTAKES = `
resource "kabang-resource_application" "api" {
  project     = "a/b" # bad
  service     = "" # bad
  application = "api"
  keys        = [file("key.pem")] # bad
  ports = [
    "http", # bad
    "80:nginx",
    "70000/udp", # bad
  ]
  metrics = {
    fine     = 9090
    large    = 65536 # bad
    fraction = 0.1 # bad
    huge     = 12345678901234567890123 # bad
  }
  scrape = {
    fine  = { pth = "/metrics" } # bad
    other = { job = "other" } # bad
  }
}
resource "kabang-resource_host" "host" {
  ${NAMES}
  hostname = "web 01" # bad
  ip       = "10.0.0.256" # bad
  status   = "retired" # bad
  groups   = ["web-1.x", "all"] # bad
  vars = {
    ansible_user               = "deploy"
    ansible_connection         = "local" # bad
    ansible_python_interpreter = "/bin/sh" # bad
    kabang_ip                  = "10.0.0.1" # bad
  }
}
resource "kabang-resource_group" "group" {
  project = "shop"
  name    = "kabang_conflict" # bad
  vars    = "text" # bad
}`;

const OTHER_CARRIERS = `
resource "null_resource" "api" {
  triggers = {
    kabang_resource = "application"
    ${NAMES}
    accounts = jsonencode(["nginx", "app"])
    metrics  = jsonencode({ a = "9090" })
    scrape   = jsonencode({ a = { path = "/m" } })
  }
}
resource "terraform_data" "host" {
  for_each = toset(["a", "b"])
  input = {
    kabang_resource = "host"
    ${NAMES}
    hostname = each.key
    ip       = null
    labels   = { rack = 7 }
    vars     = { ratio = 0.1, list = [true, null, { a = "1" }] }
  }
}`;

const AFTER_MOVE = `
moved {
  from = null_resource.api
  to   = kabang-resource_application.api
}
moved {
  from = terraform_data.host
  to   = kabang-resource_host.host
}
resource "kabang-resource_application" "api" {
  ${NAMES}
  accounts = ["nginx", "app"]
  metrics  = { a = 9090 }
  scrape   = { a = { path = "/m" } }
}
resource "kabang-resource_host" "host" {
  for_each = toset(["a", "b"])
  ${NAMES}
  hostname = each.key
  labels   = { rack = 7 }
  vars     = { ratio = 0.1, list = [true, null, { a = "1" }] }
}`;

function attributesOf(workspace: Workspace, kind: string): any[] {
  const resources = workspace.state().resources.filter(({ type }: any) => type === `kabang-resource_${kind}`);
  return resources.flatMap(({ instances }: any) => instances.map(({ attributes }: any) => attributes));
}

for (const cli of CLIS) {
  describeWith([cli, 'terraform-provider-null'], `the provider on ${cli}`, () => {
    describe('from first plan to destroy', () => {
      let fleet: Workspace;

      beforeAll(async () => {
        fleet = await terraformWorkspace(cli, { 'main.tf': FLEET });
        expect((await fleet.plan('-out=saved')).stdout).toMatch(/ip += \(known after apply\)/);
        await fleet.apply('saved');
      });

      it('stores every value as it was written, known at plan time or not', () => {
        const [application] = attributesOf(fleet, 'application');
        expect(application).toMatchObject({
          id: 'shop/web/api',
          accounts: ['nginx', 'app', 'nginx', 'team'],
          domains: [],
          ports: null,
          description: '"q" \\ ${x} {{ 1+1 }}\n한글 ',
          metrics: { a: 9090, b: 9091, c: 9100, d: 1 },
          scrape: { a: { job: 'j', path: '/m', scheme: 'https' }, b: { scheme: 'http' }, c: { path: '/late' }, d: {} },
        });
        expect(JSON.stringify(application.labels)).toBe('{"__proto__":"kept","number":"7","unset":null}');
        expect(attributesOf(fleet, 'host')).toMatchObject([
          { id: 'shop/web/api/web-a', hostname: 'web-a', ip: '127.0.0.2' },
          { id: 'shop/web/api/web-b', hostname: 'web-b', ip: '::1' },
        ]);
      });

      it('has the fields of the model, and no others', () => {
        for (const [kind, fields] of Object.entries(FIELDS)) {
          expect(Object.keys(attributesOf(fleet, kind)[0]).sort()).toEqual(['id', ...Object.keys(fields)].sort());
        }
      });

      it('plans no change', async () => {
        expect(await fleet.plan()).toMatchObject({ code: 0, stderr: '' });
      });

      it('updates in place, even a name', async () => {
        const output = await fleet.apply('-var=service=store', '-var=port=9999', '-var=ip=127.0.0.3');
        expect(output).toContain('0 added, 4 changed, 0 destroyed');
        expect(attributesOf(fleet, 'application')).toMatchObject([{ id: 'shop/store/api', metrics: { b: 9999 } }]);
        expect(attributesOf(fleet, 'host')[0]).toMatchObject({ id: 'shop/store/api/web-a', ip: '127.0.0.3' });
      });

      it('refuses a bad value that shows only during apply, and keeps the good one', async () => {
        const { code, stderr } = await fleet.run(['apply', '-auto-approve', '-var=ip=no address']);
        expect(code).toBe(1);
        expect(stderr).toMatch(/\d+: +ip += each.value.output.ip\s+ip is not an IPv4 or IPv6 address/);
        expect(attributesOf(fleet, 'host')[0].ip).toBe('127.0.0.3');
      });

      it('leaves alone a state that a later schema wrote', async () => {
        const state = fleet.state();
        state.resources.find(({ name }: any) => name === 'api').instances[0].schema_version = 1;
        const later = JSON.stringify(state);
        const copy = await terraformWorkspace(cli, { 'main.tf': FLEET, 'terraform.tfstate': later });
        expect((await copy.plan()).stderr).toMatch(/newer provider version[^]*kabang-resource_/);
        expect(readFileSync(copy.statePath, 'utf8')).toBe(later);
      });

      it('destroys', async () => {
        expect(await fleet.apply('-destroy')).toContain('7 destroyed');
        expect(fleet.state().resources).toEqual([]);
      });
    });

    it('plans no change to a state that the released provider wrote', async () => {
      const read = (name: string) => readFileSync(join(ROOT, 'test/fixtures/provider/0.1.0', name), 'utf8');
      const files = { 'main.tf': read('main.tf'), 'terraform.tfstate': read('written.tfstate') };
      const { code, stdout } = await (await terraformWorkspace(cli, files)).plan();
      expect([code, stdout]).toEqual([0, expect.stringContaining('No changes.')]);
    });

    it('reports each mistake on its own line', async () => {
      const key = '-----BEGIN PRIVATE KEY-----\nMADE-UP\n-----END PRIVATE KEY-----';
      const workspace = await terraformWorkspace(cli, { 'main.tf': MISTAKES, 'key.pem': key });
      await workspace.init();
      const { code, stdout } = await workspace.run(['validate', '-json']);
      const lines = JSON.parse(stdout).diagnostics.map(({ range }: any) => range.start.line);
      const marked = MISTAKES.split('\n').flatMap((line, index) => (line.endsWith('# bad') ? [index + 1] : []));
      expect(code).toBe(1);
      expect(lines.sort((a: number, b: number) => a - b)).toEqual(marked);
      expect(stdout).toContain('is not a field; the fields are job, path, scheme');
      expect(stdout).not.toContain('MADE-UP');
    });

    it('shows no sensitive value in a plan or an error', async () => {
      const workspace = await terraformWorkspace(cli, {
        'main.tf': `
          variable "secret" { sensitive = true }
          resource "kabang-resource_host" "host" {
            ${NAMES}
            hostname = var.secret
            labels   = { token = var.secret }
          }`,
      });
      const planned = await workspace.plan('-var=secret=hunter2');
      const refused = await workspace.plan('-var=secret=hunter2!');
      expect([planned.code, refused.code]).toEqual([2, 1]);
      expect(refused.stderr).toContain('Invalid hostname');
      expect(JSON.stringify([planned, refused])).not.toContain('hunter2');
    });

    it('imports by id, with the command and with a block', async () => {
      const workspace = await terraformWorkspace(cli, {
        'main.tf': `resource "kabang-resource_application" "api" {\n${NAMES}\nmetrics = { a = 9090 }\n}`,
      });
      await workspace.init();
      const refused = await workspace.run(['import', 'kabang-resource_application.api', 'shop/api']);
      expect(refused.stderr).toContain('is project/service/application.');
      await workspace.succeed(['import', 'kabang-resource_application.api', 'shop/web/api']);
      workspace.write({ 'import.tf': 'import {\nto = kabang-resource_host.host\nid = "shop/web/api/web01"\n}' });
      await workspace.plan('-generate-config-out=generated.tf', '-out=saved');
      expect(readFileSync(join(workspace.folder, 'generated.tf'), 'utf8')).toMatch(/hostname += "web01"/);
      expect(await workspace.apply('saved')).toContain('1 imported, 0 added, 1 changed, 0 destroyed');
      expect(attributesOf(workspace, 'application')).toMatchObject([{ id: 'shop/web/api', metrics: { a: 9090 } }]);
      expect(attributesOf(workspace, 'host')).toMatchObject([{ id: 'shop/web/api/web01', hostname: 'web01' }]);
    });

    it('takes over from both other carriers with nothing changed or destroyed', async () => {
      const workspace = await terraformWorkspace(cli, { 'main.tf': OTHER_CARRIERS });
      await workspace.apply();
      workspace.write({ 'main.tf': AFTER_MOVE });
      await workspace.init();
      expect(await workspace.apply()).toContain('0 added, 0 changed, 0 destroyed');
      expect(workspace.state().resources).toHaveLength(2);
      expect(attributesOf(workspace, 'application')).toMatchObject([{ id: 'shop/web/api', metrics: { a: 9090 } }]);
      expect(attributesOf(workspace, 'host').map(({ id }) => id)).toEqual(['shop/web/api/a', 'shop/web/api/b']);
      expect((await workspace.plan()).code).toBe(0);
    });
  });
}
