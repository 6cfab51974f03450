import type { Command } from 'commander';
import { registerTerraboardImport } from '../import/terraboard.js';

const KINDS = {
  'file-sd': 'Prometheus file SD (YAML or JSON)',
  ansible: 'Ansible inventories (INI or YAML)',
};

const HELP = `
Either subcommand takes both kinds of file. Give them together, and each host is declared once.
What cannot be carried over is listed on stderr.

  kabang import ansible hosts.ini targets/*.yml --project shop > declarations.tf`;

export function register(program: Command): void {
  const parent = program
    .command('import')
    .description('turn file SD, inventories or a Terraboard configuration into Kabang form');
  for (const [name, files] of Object.entries(KINDS)) {
    parent
      .command(name)
      .description(`print HCL declarations made from ${files}`)
      .argument('<file...>', files)
      .option('--project <name>', 'required, unless every target has a project label')
      .option('--service <name>', 'by default a service label, or else the project')
      .option('--environment <name>', 'by default an environment label, or none')
      .option('--zone <name>', 'by default a zone label, or none')
      .option('--job <name>', 'the job of host:port targets without a job label: the job_name that scrapes them today')
      .option('--json', 'print the declarations, the HCL and the notes as JSON')
      .addHelpText('after', HELP)
      .action(async (paths: string[], flags: object) =>
        (await import('../import/declarations/import.js')).runImport(paths, flags),
      );
  }
  registerTerraboardImport(parent);
}
