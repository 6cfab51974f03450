import type { Command } from 'commander';

export function registerTerraboardImport(importCommand: Command): void {
  importCommand
    .command('terraboard')
    .description("print a Kabang configuration made from Terraboard's, with secrets left as ${VARIABLE} references")
    .argument('[file...]', "Terraboard's YAML file, or a file of NAME=value lines (default: this shell's variables)")
    .option('--json', 'print the configuration, the variables that it needs and the notes as JSON')
    .addHelpText('after', '\nExample:\n  kabang import terraboard terraboard.yml > kabang.yaml')
    .action(async (files: string[], { json }: { json?: boolean }) => {
      const { importTerraboard, toYaml } = await import('./terraboard/import.js');
      const imported = importTerraboard(files, process.env);
      if (json) {
        console.log(JSON.stringify(imported, null, 2));
        return;
      }
      process.stdout.write(toYaml(imported));
      for (const note of imported.notes) console.error(`note: ${note}`);
    });
}
