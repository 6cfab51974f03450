import { Option, type Command } from 'commander';
import { addFleetOptions, openFleet, type FleetOptions } from '../fleet-options.js';
import type { WaitFlags } from '../../inspect/wait.js';
import { repeated } from '../program.js';
import { printAnswer, tell } from '../print.js';

const HELP = `
On time-out it prints what it last saw, and exits 1.
--configured passes a host that is configured or assumed. It exits 1 at once if a host failed, was skipped, was given up
as unreachable, is due in a paused automation, or is in no automation.

  terraform apply && kabang wait --host web01=10.0.0.7 --host web02
  terraform apply && kabang wait --host web01 --configured`;

export function register(program: Command): void {
  addFleetOptions(program.command('wait').description('block until hosts are published, or configured'))
    .requiredOption(
      '--host <name[=ip]>',
      'a host to wait for, and the IP address that it must have; repeatable',
      repeated,
    )
    .option('--configured', 'then wait for every automation that selects them')
    .addOption(
      new Option('--automation <name>', 'as --configured, but only for this one; repeatable')
        .argParser<string[] | undefined>(repeated)
        .implies({ configured: true }),
    )
    .option('--timeout <duration>', 'how long to wait in all (default: 2m to be published, and 1h to be configured)')
    .option('--filter <name=value>', "a filter of the inventory's, such as environment=prod; repeatable", repeated)
    .addHelpText('after', HELP)
    .action(async (paths: string[], flags: WaitFlags & FleetOptions) => {
      const { wait } = await import('../../inspect/wait.js');
      await printAnswer(flags, await wait(flags, () => openFleet(flags, paths), tell));
    });
}
