import { resolve } from 'node:path';
import type { Command } from 'commander';
import { messageOf, UsageError } from '../../core/model/errors.js';
import { PROVIDER_SOURCE, PROVIDER_VERSION } from '../../provider/address.js';

const CLI_CONFIGURATION = 'your CLI configuration (~/.terraformrc or ~/.tofurc)';

function explained(error: unknown, mirror: string): unknown {
  if (!(error instanceof Error && 'syscall' in error)) return error;
  return new Error(`cannot install into ${mirror}: ${messageOf(error)}. Name a folder that you can write with --dir.`);
}

async function install({ dir }: { dir?: string }): Promise<void> {
  // An unset shell variable must not mean the current folder.
  if (dir === '') throw new UsageError('--dir is empty. Name a folder, or leave the flag out.');
  const { impliedMirror, installationStanza, installProvider } = await import('../../provider/install.js');
  const mirror = resolve(dir ?? impliedMirror());
  try {
    const { added } = installProvider(mirror);
    console.log(`${PROVIDER_SOURCE} ${PROVIDER_VERSION} is ${added ? 'now' : 'already'} installed in ${mirror}\n`);
  } catch (error) {
    throw explained(error, mirror);
  }
  console.log(
    mirror === impliedMirror()
      ? `Terraform and OpenTofu find it there, unless ${CLI_CONFIGURATION} has a\n` +
          'provider_installation block. If it has one, merge this into it:'
      : `Put this in ${CLI_CONFIGURATION}, or merge it into the block that is there:`,
  );
  console.log(`\n${installationStanza(mirror)}`);
}

export function register(program: Command): void {
  program
    .command('provider')
    .description('manage the Terraform provider')
    .command('install')
    .description('add the provider to a filesystem mirror, for Terraform and OpenTofu')
    .option('--dir <folder>', 'the mirror (default: ~/.terraform.d/plugins, where both look by themselves)')
    .action(install);
}
