import type { Command } from 'commander';
import { asText } from '../../inspect/reports/report.js';
import type { ImportFlags } from '../../migrate/import/choices.js';
import { repeated } from '../program.js';
import { asJson, print, type PrintFlags } from '../print.js';

const KINDS = {
  'file-sd': 'Prometheus file SD (YAML or JSON)',
  ansible: 'Ansible inventories (INI or YAML)',
};

const HELP = `
Either subcommand takes both kinds of file. Give them together, and each host is declared once.
With --out, it also writes the variables that may not be in a state. Without it, HCL goes to stdout.
What cannot be carried over is listed on stderr.

  kabang import ansible hosts.ini targets/*.yml --project shop --out fleet`;

function registerTerraboardImport(importCommand: Command): void {
  importCommand
    .command('terraboard')
    .description("print a Kabang configuration made from Terraboard's, with secrets left as ${VARIABLE} references")
    .argument('[file...]', "Terraboard's YAML file, or a file of NAME=value lines (default: this shell's variables)")
    .option('--json', 'print the configuration, the variables that it needs and the notes as JSON')
    .addHelpText('after', '\n  kabang import terraboard terraboard.yml > kabang.yaml')
    .action(async (files: string[], { json }: PrintFlags) => {
      const { importTerraboard, toYaml } = await import('../../migrate/terraboard/import.js');
      const { serveSchema } = await import('../../server/config/serve.js');
      const imported = importTerraboard(files, process.env, serveSchema('.'));
      await print(json ? asJson(imported) : toYaml(imported));
      if (!json) for (const note of imported.notes) console.error(`note: ${note}`);
    });
}

export function register(program: Command): void {
  const parent = program
    .command('import')
    .description('turn file SD, inventories or a Terraboard configuration into Kabang form');
  for (const [name, files] of Object.entries(KINDS)) {
    parent
      .command(name)
      .description(`make HCL declarations from ${files}`)
      .argument('<file...>', files)
      .option('--out <folder>', 'write the Terraform here, and group_vars/ and host_vars/ into its ansible/')
      .option('--project <name>', 'required, unless every target has a project label')
      .option('--service <name>', 'by default a service label, or else the project')
      .option('--environment <name>', 'by default an environment label, or none')
      .option('--zone <name>', 'by default a zone label, or none')
      .option(
        '--map <field=name>',
        'take a field from a label or variable, as in environment=env; repeat for several',
        repeated,
      )
      .option('--old-playbook-dir <folder>', 'also read the group_vars/ and host_vars/ beside the playbooks')
      .option(
        '--job <name>',
        'the job of host:port targets without a job label: the job_name that scrapes them today (default: metrics)',
      )
      .option('--json', 'print the declarations, the HCL and the notes as JSON')
      .addHelpText('after', HELP)
      .action(async (paths: string[], { json, ...flags }: ImportFlags & PrintFlags) => {
        const { importPaths } = await import('../../migrate/import/import.js');
        const { hcl, data, report } = importPaths(paths, flags);
        if (json || flags.out === undefined) await print(json ? asJson(data) : hcl);
        if (!json) process.stderr.write(asText(report));
      });
  }
  registerTerraboardImport(parent);
}
