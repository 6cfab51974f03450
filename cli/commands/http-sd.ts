import type { Command } from 'commander';
import type { HttpSdFlags } from '../../server/config/http-sd.js';
import { addHttpSdOptions } from '../server-options.js';

const HELP = `
  kabang http-sd --terraboard-url http://127.0.0.1:8080 --listen 127.0.0.1:8081`;

export function register(program: Command): void {
  const command = program
    .command('http-sd')
    .description('run the Prometheus SD service alone; it keeps serving while the API is away');
  addHttpSdOptions(command)
    .addHelpText('after', HELP)
    .action(async (flags: HttpSdFlags) => {
      const { runHttpSd } = await import('../../server/http-sd.js');
      await runHttpSd(flags);
    });
}
