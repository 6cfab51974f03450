import type { Command } from 'commander';

export function register(program: Command): void {
  program
    .command('diff')
    .description('Compare file SD and Ansible inventory files with what Kabang serves')
    .action(() => {
      throw new Error('this build cannot compare files yet');
    });
}
