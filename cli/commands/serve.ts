import type { Command } from 'commander';
import type { ServeFlags } from '../../server/config/serve.js';
import { addServeOptions } from '../server-options.js';

const HELP = `
  kabang serve ./states
  kabang serve --config kabang.yaml`;

export function register(program: Command): void {
  const command = program
    .command('serve')
    .description('read states, and serve the API, the web pages, HTTP SD and the inventory on one port')
    .argument('[path...]', 'a folder of states, or one state; each folder is a source named after it');
  addServeOptions(command)
    .addHelpText('after', HELP)
    .action(async (paths: string[], flags: ServeFlags) => {
      const threads = (await import('../../terraboard-api/service-threads.js')).openServiceThreads();
      try {
        const { loadForServing } = await import('../../server/config/absent-paths.js');
        const config = await loadForServing(flags, paths);
        await (await import('../../server/serve.js')).serve(config, threads);
      } finally {
        await threads.close();
      }
    });
}
