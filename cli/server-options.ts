// The flags that stand for configuration keys. None has a default here, or it would beat the file.
import type { Command } from 'commander';
import { repeated } from './program.js';

function addServerOptions(command: Command): Command {
  return command
    .option('--config <file>', 'YAML configuration file')
    .option('--listen <host:port>', 'address to listen on (default: 127.0.0.1:8080)')
    .option('--data-dir <dir>', 'folder for what is kept across restarts (default: .kabang)')
    .option('--base-url <url>', 'path prefix of every route, or the whole URL of a proxy in front')
    .option('--no-auth', 'allow listening beyond loopback without tokens')
    .addHelpText(
      'after',
      '\nEach flag is also a variable (--data-dir is KABANG_DATA_DIR) and a key of the file (data-dir).' +
        '\nFlags beat variables, which beat the file.',
    );
}

export function addServeOptions(command: Command): Command {
  return addServerOptions(command)
    .option('--database-url <url>', 'keep the store in PostgreSQL, not in the data folder')
    .option('--interval <duration>', 'how often each source is listed (default: 10s)')
    .option('--settle-timeout <duration>', 'how long to wait where nothing shows that a run has ended (default: 15m)')
    .option('--forget <source>', 'drop the hosts of a source that has left the configuration; repeatable', repeated)
    .option('--adopt-machines', 'publish running VMs that no host declares');
}

export function addHttpSdOptions(command: Command): Command {
  return addServerOptions(
    command
      .option('--terraboard-url <url>', 'where "kabang serve" is; its token is read from TERRABOARD_TOKEN')
      .option('--output <file>', 'also keep a file SD document current')
      .option('--output-view <path>', 'what --output holds, such as "/http-sd/hosts?port=9100" (default: /http-sd)'),
  );
}
