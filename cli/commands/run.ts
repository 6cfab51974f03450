import { Option, type Command } from 'commander';
import type { RunFlags } from '../../inspect/automation/run.js';
import { addApiOptions, openApi, type ApiOptions } from '../fleet-options.js';
import { printAnswer, tell } from '../print.js';
import { repeated } from '../program.js';

const HELP = `
With no --host, --filter or --failed, it runs on all of the automation's hosts. It needs the scopes operate and discovery.

Exits 0 if every chosen host was configured, 1 if one was not or none was chosen, and 2 on a wrong flag. After the
time-out (3) or Ctrl-C (130) it only stops following: the runs go on. To launch no more of them, use --pause.

  kabang run base --filter environment=prod --dry-run
  kabang run base --host web01
  kabang run base --failed`;

const CHOICE = ['host', 'filter', 'failed', 'dryRun', 'timeout'];

export function register(program: Command): void {
  const command = program
    .command('run')
    .description("make an automation's hosts due and follow their runs, or pause or resume it")
    .argument('<automation>', 'its name in the configuration')
    .option('--host <name>', 'only this host; repeatable', repeated)
    .option('--filter <name=value>', 'only hosts that pass a filter, such as environment=prod; repeatable', repeated)
    .option('--failed', 'only hosts that failed, or were given up as unreachable; exits 0 if there are none')
    .option('--dry-run', 'only say which hosts would become due')
    .option('--timeout <duration>', 'how long to follow', '1h')
    .addOption(
      new Option('--pause', 'launch no more runs; one that is under way goes on').conflicts([...CHOICE, 'resume']),
    )
    .addOption(new Option('--resume', 'launch runs again, on all the hosts that are due').conflicts(CHOICE));
  addApiOptions(command)
    .addHelpText('after', HELP)
    .action(async (name: string, flags: RunFlags & ApiOptions) => {
      const { run } = await import('../../inspect/automation/run.js');
      const interrupted = new AbortController();
      function catchInterrupt(): AbortSignal {
        process.once('SIGINT', () => interrupted.abort());
        return interrupted.signal;
      }
      await printAnswer(flags, await run(name, flags, () => openApi(flags), { tell, catchInterrupt }));
      if (interrupted.signal.aborted) process.exitCode = 130;
    });
}
