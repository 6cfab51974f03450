// The package as users install it: with no checkout and no development dependency within reach.
import { cpSync, readFileSync, realpathSync, writeFileSync } from 'node:fs';
import { delimiter, dirname, join } from 'node:path';
import { beforeAll, expect, it } from 'vitest';
import { BUNDLE_NAME } from '../../provider/install.js';
import { homeIn } from '../support/ansible.js';
import { ROOT, tempFolder } from '../support/files.js';
import { installPackage } from '../support/package.js';
import { freePort, succeed } from '../support/processes.js';
import { describeWith, program } from '../support/programs.js';
import { terraformWorkspace } from '../support/terraform.js';
import { openTerminal, stepsOf } from '../support/tutorial.js';

/** A new user's: those commands on the PATH, a home of their own, and none of this machine's settings. */
function newUser(commands: string[]) {
  const inherited = Object.keys(process.env).filter((name) => /^(TF|XDG|ANSIBLE|KABANG|TERRABOARD)_/.test(name));
  // Kabang passes HOME on to a playbook, but none of Ansible's variables.
  const { HOME, ANSIBLE_REMOTE_TMP } = homeIn(tempFolder());
  writeFileSync(join(HOME, '.ansible.cfg'), `[defaults]\nremote_tmp = ${ANSIBLE_REMOTE_TMP}\n`);
  return {
    ...Object.fromEntries(inherited.map((name) => [name, undefined])),
    PATH: [...commands.map(dirname), '/usr/bin', '/bin'].join(delimiter),
    HOME,
    LC_ALL: 'C.UTF-8',
    CHECKPOINT_DISABLE: '1',
  };
}

describeWith(['terraform', 'prometheus', 'ansible-playbook'], 'the installed package', () => {
  let project: Awaited<ReturnType<typeof installPackage>>;

  beforeAll(async () => {
    project = await installPackage();
  }, 600_000);

  it('has the very provider of this checkout, so that lock files agree', () => {
    const bundleIn = (folder: string) => readFileSync(join(folder, 'dist/provider', BUNDLE_NAME));
    expect(bundleIn(join(project.folder, 'node_modules/kabang')).equals(bundleIn(ROOT))).toBe(true);
  });

  it('has the constructs too', async () => {
    const script = `for (const name of ['cdktf', 'cdktn']) console.log(require('kabang/' + name).Application.name)`;
    const options = { cwd: project.folder, env: { NODE_PATH: join(ROOT, 'node_modules') } };
    const printed = await succeed(process.execPath, ['--input-type=commonjs', '-e', script], options);
    expect(printed).toBe('Application\nApplication\n');
  });

  it('runs the module example on the module that it ships', async () => {
    const folder = join(project.folder, 'node_modules/kabang/examples/module');
    cpSync(join(ROOT, 'examples/module/main.tf'), join(folder, 'main.tf'));
    await (await terraformWorkspace('terraform', {}, { folder })).apply();
    expect(await succeed(project.bin('kabang'), ['hosts', folder])).toMatch(/shop-api-01[^]*shop-api-02/);
  });

  it('does what the tutorial says', { timeout: 400_000 }, async () => {
    // The page is followed as written, except that its two ports may be taken here.
    const ports: Record<string, number> = { 8080: await freePort(), 9090: await freePort() };
    const page = readFileSync(join(ROOT, 'docs/tutorial.md'), 'utf8').replace(/8080|9090/g, (port) => `${ports[port]}`);
    const steps = stepsOf(page);
    expect(steps.length + steps.filter(({ shown }) => shown).length).toBe(page.match(/^```$/gm)!.length);

    const programs = [realpathSync(program('ansible-playbook')), program('prometheus'), program('terraform')];
    const terminal = openTerminal(newUser([project.bin('kabang'), ...programs, process.execPath]));
    for (const step of steps) {
      // The automation leaves alone the hosts that it finds at its first look, a second after the start. No reader is
      // quick enough to be caught by that, but a test can be. This command succeeds only after that look.
      if (step.command.includes('terraform init')) {
        await expect.poll(() => terminal.type('kabang run base --resume')).not.toContain('FAILED');
      }
      await terminal.follow(step);
    }
    expect(await terminal.type('wait; cat kabang.log')).toContain('stopping on SIGTERM');
  });
});
