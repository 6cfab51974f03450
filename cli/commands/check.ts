import { Option, type Command } from 'commander';
import type { CheckFlags } from '../../inspect/check.js';
import type { CoverageFlags } from '../../inspect/coverage/check.js';
import { addFleetOptions, openFleet, type FleetOptions } from '../fleet-options.js';
import { printAnswer } from '../print.js';
import { repeated } from '../program.js';

const HELP = `
Exits 1 if there is an error. With --plan, if there is a new one, or if the plan destroys a production application or
leaves hosts with nothing to scrape.
With --prometheus-url, if a target of an active host is not up. Prometheus is asked with PROMETHEUS_TOKEN and
PROMETHEUS_CA_FILE, if they are set.

  kabang check ./states
  kabang check --prometheus-url http://127.0.0.1:9090
  terraform show -json tfplan | kabang check --plan - --state prod/web.tfstate --format markdown
  kabang check --plan plan.json --state prod/web.tfstate --fail-on lost-hosts,warnings --ignore ip-reused`;

function listOption(flags: string, description: string): Option {
  return new Option(flags, description).argParser<string[] | undefined>(repeated).conflicts('prometheusUrl');
}

export function register(program: Command): void {
  addFleetOptions(program.command('check').description("list the fleet's findings, or what a plan would change"))
    .option(
      '--plan <file>',
      'the output of "terraform show -json" for a plan, of at most 500 MiB; "-" is standard input',
    )
    .option('--state <id>', 'the state that the plan changes, as SOURCE/PATH')
    .addOption(listOption('--fail-on <list>', 'also fail on any of lost-hosts, lost-targets and warnings'))
    .addOption(listOption('--ignore <codes>', 'findings of these codes fail nothing'))
    .addOption(
      new Option('--format <format>', 'how to print; markdown suits a pull request comment')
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
