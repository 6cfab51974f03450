// The flags of commands that look at the fleet, through a server or straight in its states.
import type { Command } from 'commander';
import type { Api } from '../core/client/request.js';
import type { FleetAccess } from '../inspect/access.js';
import type { FleetFlags } from '../server/open-fleet.js';
import type { PrintFlags } from './print.js';

export type FleetOptions = FleetFlags & PrintFlags;

export async function openFleet(flags: FleetFlags, paths: readonly string[]): Promise<FleetAccess> {
  return (await import('../server/open-fleet.js')).openFleet(flags, paths);
}

export function addFleetOptions(command: Command): Command {
  return command
    .argument('[path...]', 'folders or files of states, to read with no server')
    .option('--terraboard-url <url>', 'where "kabang serve" is')
    .option('--config <file>', 'read the sources of this configuration file, with no server')
    .option('--adopt-machines', 'with no server: count running VMs that no host declares as hosts')
    .option('--json', 'print JSON')
    .addHelpText(
      'after',
      '\nWith no path and no --config, the server is TERRABOARD_URL, with TERRABOARD_TOKEN and TERRABOARD_CA_FILE.',
    );
}

/** For commands that only a server can answer. */
export type ApiOptions = Pick<FleetFlags, 'terraboardUrl'> & PrintFlags;

export async function openApi({ terraboardUrl }: ApiOptions): Promise<Api> {
  return (await import('../server/open-fleet.js')).openApi(terraboardUrl);
}

export function addApiOptions(command: Command): Command {
  return command
    .option('--terraboard-url <url>', 'where "kabang serve" is (default: TERRABOARD_URL)')
    .option('--json', 'print JSON')
    .addHelpText('after', '\nThe server is asked with TERRABOARD_TOKEN and TERRABOARD_CA_FILE.');
}
