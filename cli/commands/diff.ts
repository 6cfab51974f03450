import type { Command } from 'commander';
import type { ConsumerFlags } from '../../migrate/diff/compare.js';
import { addFleetOptions, openFleet, type FleetOptions } from '../fleet-options.js';
import { repeated } from '../program.js';
import { printAnswer } from '../print.js';

const HELP = `
Exits 1 if a target, label, host, group or group member is lost, or an address changes.

  kabang diff hosts.ini targets/*.yml --terraboard-url http://127.0.0.1:8080
  kabang diff hosts.ini targets/*.yml ./states --sd 'environment=prod&address=ip' --inventory environment=prod`;

export function register(program: Command): void {
  const command = program
    .command('diff')
    .description('compare file SD and Ansible inventory files with what Kabang serves')
    .usage('[options] <file...> [path...]')
    .argument('<file>', 'Prometheus file SD or Ansible inventories, told apart by content')
    .option('--sd <query>', 'the query, route or URL that Prometheus will ask; repeat for several', repeated)
    .option('--inventory <query>', 'the options and filters that Ansible will use, as a query; group_names is both');
  addFleetOptions(command)
    .addHelpText('after', HELP)
    .action(async (first: string, others: string[], flags: ConsumerFlags & FleetOptions) => {
      const { diff } = await import('../../migrate/diff/diff.js');
      await printAnswer(flags, await diff([first, ...others], flags, (states) => openFleet(flags, states)));
    });
}
