import type { Command } from 'commander';
import type { HttpSdFlags } from '../../server/config/http-sd.js';
import { addHttpSdOptions } from '../server-options.js';

export function register(program: Command): void {
  const command = program
    .command('http-sd')
    .description('run the Prometheus SD service alone; it keeps serving while the API is away');
  addHttpSdOptions(command).action(async (flags: HttpSdFlags) => {
    const { runHttpSd } = await import('../../server/http-sd.js');
    await runHttpSd(flags);
  });
}
