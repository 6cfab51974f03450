import { Option, type Command } from 'commander';
import type { HistoryFlags } from '../../inspect/history.js';
import { addApiOptions, openApi, type ApiOptions } from '../fleet-options.js';
import { printListing } from '../print.js';
import { repeated } from '../program.js';
import { timeOption } from '../time-option.js';

const HELP = `
A host's history has its runs too. An application's has the changes of its hosts. Exits 1 if nothing is known by that name.

  kabang history web01
  kabang history shop/web/api --filter environment=prod --from 7d`;

export function register(program: Command): void {
  const command = program
    .command('history')
    .description('list what changed in a host or an application, when, and by whom')
    .argument('<host|application>', 'a hostname, an IP address, an application, or PROJECT/SERVICE/APPLICATION');
  addApiOptions(command)
    .addOption(new Option('--csv', 'print CSV').conflicts('json'))
    .option('--filter <name=value>', 'a filter, such as environment=prod; repeatable', repeated)
    .addOption(timeOption('--from', 'only changes from this time on'))
    .addOption(timeOption('--to', 'only changes up to this time'))
    .option('--limit <count>', 'how many of the newest changes', '100')
    .addHelpText('after', HELP)
    .action(async (name: string, flags: HistoryFlags & ApiOptions) => {
      const { history } = await import('../../inspect/history.js');
      await printListing(flags, await history(name, flags, () => openApi(flags)));
    });
}
