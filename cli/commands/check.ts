import { Option, type Command } from 'commander';
import type { CheckFlags } from '../../inspect/check.js';
import { addFleetOptions, openFleet, type FleetOptions } from '../fleet-options.js';
import { printAnswer } from '../print.js';

const HELP = `
Exits 1 if there is an error; with --plan, only if there is a new one.

  kabang check ./states
  terraform show -json tfplan | kabang check --plan - --state prod/web.tfstate --format markdown`;

export function register(program: Command): void {
  addFleetOptions(program.command('check').description("list the fleet's findings, or what a plan would change"))
    .option('--plan <file>', 'the output of "terraform show -json" for a plan, or - for standard input')
    .option('--state <id>', 'the state that the plan changes, as SOURCE/PATH')
    .addOption(
      new Option('--format <format>', 'markdown suits a pull request comment')
        .choices(['text', 'markdown'])
        .conflicts('json'),
    )
    .addHelpText('after', HELP)
    .action(async (paths: string[], flags: CheckFlags & FleetOptions) => {
      const { check } = await import('../../inspect/check.js');
      await printAnswer(flags, await check(flags, () => openFleet(flags, paths)));
    });
}
