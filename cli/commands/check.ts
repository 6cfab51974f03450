import { Option, type Command } from 'commander';
import type { CheckFlags } from '../../inspect/check.js';
import type { CoverageFlags } from '../../inspect/coverage/check.js';
import { addFleetOptions, openFleet, type FleetOptions } from '../fleet-options.js';
import { printAnswer } from '../print.js';
import { repeated } from '../program.js';

const HELP = `
Exits 1 if there is an error; with --plan, only if there is a new one.
With --prometheus-url, if a target of an active host is not up. Prometheus is asked with PROMETHEUS_TOKEN and
PROMETHEUS_CA_FILE, if they are set.

  kabang check ./states
  kabang check --prometheus-url http://127.0.0.1:9090
  terraform show -json tfplan | kabang check --plan - --state prod/web.tfstate --format markdown`;

export function register(program: Command): void {
  addFleetOptions(program.command('check').description("list the fleet's findings, or what a plan would change"))
    .option('--plan <file>', 'the output of "terraform show -json" for a plan, or - for standard input')
    .option('--state <id>', 'the state that the plan changes, as SOURCE/PATH')
    .addOption(
      new Option('--format <format>', 'markdown suits a pull request comment')
        .choices(['text', 'markdown'])
        .conflicts('json'),
    )
    .addOption(
      new Option('--prometheus-url <url>', 'compare the declared targets with this Prometheus; repeat for shards')
        .argParser<string[] | undefined>(repeated)
        .conflicts(['plan', 'state']),
    )
    .option('--filter <name=value>', 'with --prometheus-url: a filter, such as environment=prod; repeatable', repeated)
    .addHelpText('after', HELP)
    .action(async (paths: string[], flags: CheckFlags & CoverageFlags & FleetOptions) => {
      const check =
        flags.prometheusUrl || flags.filter
          ? (await import('../../inspect/coverage/check.js')).checkCoverage
          : (await import('../../inspect/check.js')).check;
      await printAnswer(flags, await check(flags, () => openFleet(flags, paths)));
    });
}
