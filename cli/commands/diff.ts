import type { Command } from 'commander';
import type { DiffFlags } from '../../migrate/diff/diff.js';
import { addFleetOptions, openFleet, type FleetOptions } from '../fleet-options.js';
import { repeated } from '../program.js';
import { printAnswer } from '../print.js';

const HELP = `
Exits 1 if a target, label, host, group, member or child is lost, or a job, an address, a variable or an order changes.
Where there is a group_vars/ or host_vars/, it runs ansible-inventory, which contacts no host.

  kabang diff hosts.ini targets/*.yml --playbook-dir fleet/ansible --terraboard-url http://127.0.0.1:8080
  kabang diff hosts.ini targets/*.yml ./states --sd 'environment=prod&address=ip' --inventory environment=prod`;

export function register(program: Command): void {
  const command = program
    .command('diff')
    .description('compare file SD and Ansible inventory files with what Kabang serves')
    .usage('[options] <file...> [path...]')
    .argument('<file>', 'Prometheus file SD or Ansible inventories, told apart by content')
    .option('--sd <query>', 'the query, route or URL that Prometheus will ask; repeat for several', repeated)
    .option('--inventory <query>', 'the options and filters that Ansible will use, as a query')
    .option('--playbook-dir <folder>', "where the group_vars/ and host_vars/ are that will apply beside Kabang's")
    .option('--old-playbook-dir <folder>', 'where those are that apply today, other than beside the inventory')
    .option('--job <name>', 'the job_name that scrapes the targets without a job label');
  addFleetOptions(command)
    .addHelpText('after', HELP)
    .action(async (first: string, others: string[], flags: DiffFlags & FleetOptions) => {
      const { diff } = await import('../../migrate/diff/diff.js');
      await printAnswer(flags, await diff([first, ...others], flags, (states) => openFleet(flags, states)));
    });
}
