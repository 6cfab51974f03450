import type { Command } from 'commander';
import type { ExplainFlags } from '../../inspect/explain.js';
import { addFleetOptions, openFleet, type FleetOptions } from '../fleet-options.js';
import { printAnswer } from '../print.js';
import { repeated } from '../program.js';
import { timeOption } from '../time-option.js';

const HELP = `Prometheus is asked with PROMETHEUS_TOKEN and PROMETHEUS_CA_FILE, if they are set.

Exits 1 if there is no such host or application, and says why.

  kabang explain web01 ./states
  kabang explain web01 --at 2h
  kabang explain shop/web/api
  kabang explain 10.0.0.7 --prometheus-url http://127.0.0.1:9090`;

export function register(program: Command): void {
  const command = program
    .command('explain')
    .description('trace a host to its targets and groups, or an application to its hosts and calls')
    .argument('<name>', 'a hostname, an IP address that a host has or had, or PROJECT/SERVICE/APPLICATION');
  addFleetOptions(command)
    .option('--prometheus-url <url>', 'also ask this Prometheus whether it scrapes each target; repeatable', repeated)
    .addOption(timeOption('--at', 'the host as it was served then').conflicts('prometheusUrl'))
    .addHelpText('after', HELP)
    .action(async (name: string, paths: string[], flags: ExplainFlags & FleetOptions) => {
      // No hostname has a slash.
      const explain = name.includes('/')
        ? (await import('../../inspect/explain-application.js')).explainById
        : (await import('../../inspect/explain.js')).explain;
      await printAnswer(flags, await explain(name, flags, () => openFleet(flags, paths)));
    });
}
