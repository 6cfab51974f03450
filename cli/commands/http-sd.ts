import type { Command } from 'commander';
import { addHttpSdOptions, type HttpSdFlags } from '../server-options.js';

export function register(program: Command): void {
  const command = program
    .command('http-sd')
    .description('run the Prometheus SD service alone; it keeps serving while the API is away');
  addHttpSdOptions(command).action(async (flags: HttpSdFlags) => {
    const { runHttpSd } = await import('../../server/http-sd.js');
    await runHttpSd(flags);
  });
}
