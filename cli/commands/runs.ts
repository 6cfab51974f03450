import { Option, type Command } from 'commander';
import type { RunsFlags } from '../../inspect/automation/runs.js';
import { addApiOptions, openApi, type ApiOptions } from '../fleet-options.js';
import { printAnswer, printListing } from '../print.js';

const HELP = `
A run's output takes a token with the scope read. The exit code says nothing of how a run ended.

  kabang runs --host web01
  kabang runs 12`;

export function register(program: Command): void {
  const command = program
    .command('runs')
    .description("list the automations' runs, or show one with its output")
    .argument('[id]', 'the run to show')
    .option('--automation <name>', 'only the runs of this automation')
    .option('--host <name>', 'only the runs on this host')
    .option('--limit <count>', 'how many of the newest runs (default: 20)');
  addApiOptions(command)
    .addOption(new Option('--csv', 'print CSV').conflicts('json'))
    .addHelpText('after', HELP)
    .action(async (id: string | undefined, flags: RunsFlags & ApiOptions) => {
      const { listRuns, showRun } = await import('../../inspect/automation/runs.js');
      if (id === undefined) await printListing(flags, await listRuns(flags, () => openApi(flags)));
      else await printAnswer(flags, await showRun(id, flags, () => openApi(flags)));
    });
}
