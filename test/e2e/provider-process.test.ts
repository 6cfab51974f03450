// What becomes of the provider's process when the CLI is interrupted, killed or oddly set up.
import { existsSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { tempFolder } from '../support/files.js';
import { describeWith } from '../support/programs.js';
import { CLIS, terraformWorkspace, type Cli } from '../support/terraform.js';

const NAMES = 'project = "shop"\nservice = "web"\napplication = "api"';
const APPLICATION = `resource "kabang-resource_application" "api" {\n${NAMES}\n}`;

/** The VM takes as long as the CLI lives, and the provider waits to declare its host. */
const SLOW_VM = `${APPLICATION}
resource "terraform_data" "vm" {
  input = kabang-resource_application.api.id
  provisioner "local-exec" { command = "touch waiting; while echo; do sleep 0.2; done" }
}
resource "kabang-resource_host" "host" {\n${NAMES}\nhostname = terraform_data.vm.id\n}`;

/** An apply in a process group of its own, as in a terminal. A provider has a folder in `sockets` until it exits. */
async function halfAnApply(cli: Cli) {
  const workspace = await terraformWorkspace(cli, { 'main.tf': SLOW_VM });
  const folder = tempFolder();
  await workspace.init();
  const apply = workspace.start(['apply', '-auto-approve'], { detached: true, env: { TMPDIR: folder } });
  await apply.until(() => existsSync(join(workspace.folder, 'waiting')));
  const sockets = () => readdirSync(folder).filter((name) => name.startsWith('kabang-'));
  expect(sockets()).toHaveLength(1);
  return { workspace, apply, sockets };
}

for (const cli of CLIS) {
  describeWith([cli], `the provider's process under ${cli}`, () => {
    it('lets the CLI stop in good order on Ctrl-C', async () => {
      const { workspace, apply, sockets } = await halfAnApply(cli);
      process.kill(-apply.child.pid!, 'SIGINT');
      const { stdout, stderr } = await apply.exited;
      expect(stdout).toContain('Gracefully shutting down');
      expect(stderr).not.toMatch(/plugin|rpc error/i);
      expect(workspace.state().resources.map(({ type }: any) => type)).toContain('kabang-resource_application');
      await expect.poll(sockets).toEqual([]);
    });

    it('leaves no orphan when the CLI is killed', async () => {
      const { apply, sockets } = await halfAnApply(cli);
      await apply.stop('SIGKILL');
      await expect.poll(sockets).toEqual([]);
    });

    it('works with a long TMPDIR and without TLS, and says when Node is missing', async () => {
      const workspace = await terraformWorkspace(cli, { 'main.tf': APPLICATION });
      const long = 'long'.repeat(40);
      await workspace.init();
      for (const env of [
        { TMPDIR: join(tempFolder({ [`${long}/file`]: '' }), long) },
        { TF_DISABLE_PLUGIN_TLS: '1' },
      ]) {
        expect(await workspace.succeed(['validate'], { env })).toContain('The configuration is valid');
      }
      const { stderr } = await workspace.run(['validate'], { env: { PATH: tempFolder() } });
      expect(stderr.replace(/\s+/g, ' ')).toContain('The Kabang provider needs Node.js');
    });
  });
}
