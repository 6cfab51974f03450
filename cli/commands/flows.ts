import { Option, type Command } from 'commander';
import { SIDES } from '../../core/model/dependencies.js';
import type { FlowsFlags } from '../../inspect/flows.js';
import { addFleetOptions, openFleet, type FleetOptions } from '../fleet-options.js';
import { printListing } from '../print.js';
import { repeated } from '../program.js';

const HELP = `
  kabang flows ./states --filter environment=prod --csv > rules.csv
  kabang flows --filter application=ledger --side callee`;

export function register(program: Command): void {
  addFleetOptions(program.command('flows').description('list the firewall rules that the outbounds imply'))
    .addOption(new Option('--csv', 'print CSV').conflicts('json'))
    .option('--filter <name=value>', 'a filter, such as environment=prod; repeatable', repeated)
    .addOption(
      new Option('--side <side>', 'the end of a flow that must pass the filters').choices(SIDES).default('either'),
    )
    .addHelpText('after', HELP)
    .action(async (paths: string[], flags: FlowsFlags & FleetOptions) => {
      const { flows } = await import('../../inspect/flows.js');
      await printListing(flags, await flows(flags, () => openFleet(flags, paths)));
    });
}
