import type { Command } from 'commander';
import { UsageError } from '../../core/model/errors.js';
import type { ForgetAnswer } from '../../core/model/status.js';
import { addApiOptions, openApi, type ApiOptions } from '../fleet-options.js';
import { printAnswer } from '../print.js';

const HELP = `
A state that is missing or cannot be read goes with all that it declared. Of any other state, only the held
declarations go. It needs a token with the scope operate.

  kabang forget prod/old.tfstate --dry-run`;

export function register(program: Command): void {
  const command = program
    .command('forget')
    .description('let go of the hosts that are kept for a state or a source')
    .argument('[state]', 'the id of a state, as SOURCE/PATH')
    .option('--source <name>', 'every state of this source')
    .option('--dry-run', 'only say what would go');
  addApiOptions(command)
    .addHelpText('after', HELP)
    .action(async (state: string | undefined, flags: ApiOptions & { source?: string; dryRun?: boolean }) => {
      const { source, dryRun } = flags;
      if (!state === !source) throw new UsageError('give either the id of a state, or --source NAME');
      const { forgetReport } = await import('../../inspect/reports/forget.js');
      const call = { method: 'POST', query: { state, source, dry_run: dryRun } } as const;
      const data = (await (await openApi(flags)).request('/api/forget', call)) as ForgetAnswer;
      await printAnswer(flags, { data, report: forgetReport(data), ok: true });
    });
}
