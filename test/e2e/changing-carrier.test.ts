// What docs/declarations.md says of edits, and of going from one carrier to another.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import type { Carrier } from '../../provider/constructs/cdktf.js';
import { CARRIERS, LIBRARIES, synthesise } from '../support/constructs.js';
import { tempFolder } from '../support/files.js';
import { startKabang } from '../support/kabang.js';
import { describeWith } from '../support/programs.js';
import { NAMES } from '../support/states.js';
import { terraformWorkspace } from '../support/terraform.js';

const library = LIBRARIES.cdktf;

interface Declared {
  carrier: Carrier;
  zone: string;
  movedFrom?: string;
}

describeWith(['terraform', 'terraform-provider-null'], 'an edit', () => {
  test('replaces a null_resource, updates the other carriers, and can move to the provider', async () => {
    const folder = tempFolder();
    function configuration(applications: Record<string, Declared>) {
      // A move makes the library look for `terraform` on PATH, unless validation is skipped.
      const options = { skipValidation: true };
      const stacks = synthesise(
        library,
        'json',
        (app) => {
          const stack = new library.TerraformStack(app, 'main');
          new library.LocalBackend(stack, { path: join(folder, 'terraform.tfstate') });
          for (const [id, { movedFrom, ...props }] of Object.entries(applications)) {
            const application = new library.Application(stack, id, { ...NAMES, metrics: { app: 9090 }, ...props });
            if (movedFrom) application.resource.moveFromId(movedFrom);
          }
        },
        options,
      );
      return { 'cdk.tf.json': readFileSync(join(stacks, 'main/cdk.tf.json'), 'utf8') };
    }
    const onEach = (zone: string) =>
      Object.fromEntries(CARRIERS.map((carrier) => [`on_${carrier}`, { carrier, zone }]));

    const before = configuration({ ...onEach('a'), moving: { carrier: 'null_resource', zone: 'a' } });
    const workspace = await terraformWorkspace('terraform', before, { folder });
    await workspace.apply();
    const moving = { carrier: 'provider', zone: 'a', movedFrom: 'null_resource.moving' } as const;
    workspace.write(configuration({ ...onEach('b'), moving }));

    const { stdout } = await workspace.plan('-json');
    const changes = stdout
      .trim()
      .split('\n')
      .map((line) => JSON.parse(line))
      .filter(({ type }) => type === 'planned_change');
    expect(Object.fromEntries(changes.map(({ change }) => [change.resource.addr, change.action]))).toEqual({
      'null_resource.on_null_resource': 'replace',
      'terraform_data.on_terraform_data': 'update',
      'kabang-resource_application.on_provider': 'update',
      'kabang-resource_application.moving': 'move',
    });
  });
});

describeWith(['terraform', 'terraform-provider-null'], 'going from null_resource to the default carrier', () => {
  test('serves the same hosts before, in the middle of and after the apply', async () => {
    const folder = tempFolder();
    function configuration(carrier?: Carrier, dependsOn?: string[]) {
      const stacks = synthesise(library, 'json', (app) => {
        const stack = new library.TerraformStack(app, 'main');
        new library.LocalBackend(stack, { path: join(folder, 'terraform.tfstate') });
        const application = new library.Application(stack, 'api', { ...NAMES, metrics: { app: 9090 }, carrier });
        application
          .addHost('web', { hostname: 'web01', ip: '192.0.2.1' })
          .resource.addOverride('depends_on', dependsOn);
      });
      return { 'cdk.tf.json': readFileSync(join(stacks, 'main/cdk.tf.json'), 'utf8') };
    }
    const workspace = await terraformWorkspace('terraform', configuration('null_resource'), { folder });
    await workspace.apply();
    const server = await startKabang(['serve', workspace.statePath]);
    async function served() {
      await server.get('/api/sync', { method: 'POST' });
      const hosts = Object.keys((await server.get('/inventory'))._meta.hostvars);
      return { hosts, targets: (await server.get('/http-sd')).flatMap(({ targets }: any) => targets) };
    }
    const fleet = { hosts: ['web01'], targets: ['web01'] };
    expect(await served()).toEqual(fleet);

    // The pause stops the apply where the old declaration is gone and the new one is not yet made.
    const pause = `resource "terraform_data" "pause" {
      provisioner "local-exec" { command = "until test -e go; do sleep 0.05; done" }
    }`;
    workspace.write({ ...configuration(undefined, ['terraform_data.pause']), 'pause.tf': pause });
    await workspace.init();
    const apply = workspace.start(['apply', '-auto-approve']);
    try {
      await apply.until(() => !JSON.stringify(workspace.state().resources).includes('web01'));
      expect(await served()).toEqual(fleet);
    } finally {
      workspace.write({ go: '' });
    }
    expect((await apply.exited).code).toBe(0);
    expect(workspace.state().resources.map(({ type }: any) => type)).not.toContain('null_resource');
    await expect.poll(async () => JSON.stringify(await server.get('/api/resources'))).not.toContain('null_resource');
    expect(await served()).toEqual(fleet);
  });
});
