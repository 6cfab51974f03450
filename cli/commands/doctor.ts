import type { Command } from 'commander';
import { addServeOptions } from '../server-options.js';
import type { DoctorFlags } from '../../server/doctor.js';
import { asJson, print, type PrintFlags } from '../print.js';

const HELP = `
Give it what "kabang serve" is given, or --terraboard-url (with TERRABOARD_TOKEN and TERRABOARD_CA_FILE), or both.
It only reads, so it is safe beside a running server.

  kabang doctor --config kabang.yaml
  kabang doctor --terraboard-url http://127.0.0.1:8080`;

export function register(program: Command): void {
  const command = program
    .command('doctor')
    .description('try each layer, from the configuration to the inventory, and name the first that fails')
    .argument('[path...]', 'a folder of states, or one state')
    .option('--terraboard-url <url>', 'a running "kabang serve" (default: the address in the configuration)')
    .option('--json', 'print the report as JSON');
  addServeOptions(command)
    .addHelpText('after', HELP)
    .action(async (paths: string[], flags: DoctorFlags & PrintFlags) => {
      const { examine } = await import('../../server/doctor.js');
      const { formatReport } = await import('../../inspect/doctor/report.js');
      const report = await examine(flags, paths, process.env);
      await print(flags.json ? asJson(report) : `${formatReport(report)}\n`);
      if (!report.ok) process.exitCode = 1;
    });
}
