// A real apply that fails after it has destroyed a host, and unlocks the state all the same.
import { expect, test } from 'vitest';
import { startKabang } from '../../support/kabang.js';
import { describeWith } from '../../support/programs.js';
import { terraformWorkspace } from '../../support/terraform.js';

const FLEET = `
variable "image" { type = string }
variable "hostname" { default = "web01" }

resource "terraform_data" "vm" {
  triggers_replace = var.image
  provisioner "local-exec" { command = "test \${var.image} != broken" }
}

resource "terraform_data" "host" {
  input            = { kabang_resource = "host", project = "shop", service = "web", application = "api", hostname = var.hostname }
  triggers_replace = terraform_data.vm.id
}`;

describeWith(['terraform'], 'an apply that fails', () => {
  test('keeps the host that it destroyed, through a plan and a second failure, until one succeeds', async () => {
    const terraform = await terraformWorkspace('terraform', { 'main.tf': FLEET });
    await terraform.apply('-var=image=good');
    const server = await startKabang(['serve', terraform.folder]);
    async function published() {
      await server.get('/api/sync', { method: 'POST' });
      const { findings } = await server.get('/api/findings');
      const hosts = Object.keys((await server.get('/inventory'))._meta.hostvars);
      return { hosts, held: findings.some(({ code }: any) => code === 'removal-held') };
    }

    for (let attempt = 0; attempt < 2; attempt++) {
      expect((await terraform.run(['apply', '-auto-approve', '-var=image=broken'])).code).toBe(1);
      expect(JSON.stringify(terraform.state().resources)).not.toContain('web01');
      expect((await terraform.plan('-var=image=broken')).code).toBe(2);
      await expect.poll(published).toEqual({ hosts: ['web01'], held: true });
    }
    await terraform.apply('-var=image=good', '-var=hostname=web02');
    await expect.poll(published).toEqual({ hosts: ['web02'], held: false });
  });
});
