import type { Command } from 'commander';
import type { ExplainFlags } from '../../inspect/explain.js';
import { addFleetOptions, openFleet, type FleetOptions } from '../fleet-options.js';
import { printAnswer } from '../print.js';
import { repeated } from '../program.js';
import { timeOption } from '../time-option.js';

const HELP = `Prometheus is asked with PROMETHEUS_TOKEN and PROMETHEUS_CA_FILE, if they are set.

Exits 1 if there is no such host, and says why.

  kabang explain web01 ./states
  kabang explain web01 --at 2h
  kabang explain 10.0.0.7 --prometheus-url http://127.0.0.1:9090`;

export function register(program: Command): void {
  const command = program
    .command('explain')
    .description('trace one host from its declaration to its targets and groups')
    .argument('<host>', 'a hostname, or an IP address that the host has or had');
  addFleetOptions(command)
    .option('--prometheus-url <url>', 'also ask this Prometheus whether it scrapes each target; repeatable', repeated)
    .addOption(timeOption('--at', 'the host as it was served then').conflicts('prometheusUrl'))
    .addHelpText('after', HELP)
    .action(async (host: string, paths: string[], flags: ExplainFlags & FleetOptions) => {
      const { explain } = await import('../../inspect/explain.js');
      await printAnswer(flags, await explain(host, flags, () => openFleet(flags, paths)));
    });
}
