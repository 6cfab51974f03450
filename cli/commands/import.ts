import type { Command } from 'commander';
import { registerTerraboardImport } from '../import/terraboard.js';

export function register(program: Command): void {
  registerTerraboardImport(program.command('import').description("Turn the files that you keep today into Kabang's"));
}
