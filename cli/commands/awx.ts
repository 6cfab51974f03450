import type { Command } from 'commander';
import { VERSION } from '../../server/version.js';

const NEXT_STEPS = `
Commit these to the repository of an AWX project. Then, in AWX:
  1. Add the credential type in credential-type.yml, and a credential of that type with Kabang's URL and a token.
  2. Add an inventory source "Sourced from a Project", with that credential and the file kabang.yml or inventory.py.
  3. Tick Overwrite and Overwrite variables, and give it a schedule. Leave Update on launch and Enabled variable unset.
  4. For job templates, add the constructed inventory of docs/awx.md, which leaves out disabled hosts.`;

export function register(program: Command): void {
  program
    .command('awx')
    .description('set up AWX')
    .command('init')
    .description('write the inventory script, the plugin and the credential type into an AWX project, or upgrade them')
    .argument('<dir>', "the project's folder")
    .option('--force', 'replace files that were changed, except kabang.yml', false)
    .action(async (folder: string, { force }: { force: boolean }) => {
      const { initProject } = await import('../../awx-inventory/init.js');
      const files = initProject(folder, { version: VERSION, force });
      for (const { action, path } of files) console.log(`${action.padEnd(9)} ${path}`);
      if (files.every(({ action }) => action === 'created')) console.log(NEXT_STEPS);
    });
}
