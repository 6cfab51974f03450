import { Option, type Command } from 'commander';
import type { HostsFlags } from '../../inspect/hosts.js';
import { addFleetOptions, openFleet, type FleetOptions } from '../fleet-options.js';
import { printListing } from '../print.js';
import { repeated } from '../program.js';
import { timeOption } from '../time-option.js';

const HELP = `
  kabang hosts --filter application=api --at "2026-12-22 03:00"
  kabang hosts ./states --csv > hosts.csv`;

export function register(program: Command): void {
  addFleetOptions(program.command('hosts').description('list the hosts, as they are or as they were'))
    .addOption(new Option('--csv', 'print CSV').conflicts('json'))
    .option('--filter <name=value>', 'a filter, such as environment=prod; repeatable', repeated)
    .addOption(timeOption('--at', 'the hosts that were served then'))
    .addHelpText('after', HELP)
    .action(async (paths: string[], flags: HostsFlags & FleetOptions) => {
      const { hosts } = await import('../../inspect/hosts.js');
      await printListing(flags, await hosts(flags, () => openFleet(flags, paths)));
    });
}
