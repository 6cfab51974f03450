import type { Command } from 'commander';
import { addFleetOptions, openFleet, type FleetOptions } from '../fleet-options.js';
import type { WaitFlags } from '../../inspect/wait.js';
import { repeated } from '../program.js';
import { printAnswer } from '../print.js';

const HELP = `
On time-out it prints what it last saw, and exits 1.

  terraform apply && kabang wait --host web01=10.0.0.7 --host web02`;

export function register(program: Command): void {
  addFleetOptions(program.command('wait').description('block until hosts are published'))
    .requiredOption(
      '--host <name[=ip]>',
      'a host to wait for, and the IP address that it must have; repeatable',
      repeated,
    )
    .option('--timeout <duration>', 'how long to wait', '2m')
    .option('--filter <name=value>', "a filter of the inventory's, such as environment=prod; repeatable", repeated)
    .addHelpText('after', HELP)
    .action(async (paths: string[], flags: WaitFlags & FleetOptions) => {
      const { wait } = await import('../../inspect/wait.js');
      await printAnswer(flags, await wait(flags, () => openFleet(flags, paths)));
    });
}
