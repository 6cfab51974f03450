// Real Terraform and OpenTofu in temporary folders, with a filesystem mirror as their only source of providers.
import type { SpawnOptions } from 'node:child_process';
import { mkdirSync, readFileSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { PLATFORM } from '../../provider/install.js';
import { findProgram } from '../../scripts/programs.js';
import { tempFolder, writeFiles } from './files.js';
import { KABANG } from './kabang.js';
import { run, start, succeed } from './processes.js';
import { program } from './programs.js';

export const CLIS = ['terraform', 'tofu'] as const;
export type Cli = (typeof CLIS)[number];
export type Workspace = Awaited<ReturnType<typeof terraformWorkspace>>;

function addNullProvider(mirror: string) {
  const executable = findProgram('terraform-provider-null');
  if (!executable) return;
  for (const host of ['registry.terraform.io', 'registry.opentofu.org']) {
    const folder = join(mirror, host, 'hashicorp/null/3.3.0', PLATFORM);
    mkdirSync(folder, { recursive: true });
    symlinkSync(executable, join(folder, 'terraform-provider-null_v3.3.0'));
  }
}

let sharedMirror: Promise<string> | undefined;

/** Holds Kabang's provider, and the null provider 3.3.0 if it is installed. Made once for a test file. */
async function createMirror() {
  const mirror = tempFolder();
  await succeed(process.execPath, [KABANG, 'provider', 'install', '--dir', mirror]);
  addNullProvider(mirror);
  return mirror;
}

interface WorkspaceOptions {
  /** Where the configuration and its local state live. By default a new temporary folder. */
  folder?: string;
  /** A filesystem mirror to use in place of the shared one. */
  mirror?: string;
  env?: NodeJS.ProcessEnv;
}

/** A root module holding `files`. `apply` and `plan` initialise it if `init` has not been called. */
export async function terraformWorkspace(cli: Cli, files: Record<string, string> = {}, options: WorkspaceOptions = {}) {
  const { folder = tempFolder(), mirror = await (sharedMirror ??= createMirror()) } = options;
  const home = tempFolder({
    'cli.tfrc': `provider_installation {\n  filesystem_mirror {\n    path = ${JSON.stringify(mirror)}\n  }\n}\n`,
  });
  const inherited = Object.keys(process.env).filter((name) => /^(TF|XDG)_/.test(name));
  const env = {
    ...Object.fromEntries(inherited.map((name) => [name, undefined])),
    HOME: home,
    CHECKPOINT_DISABLE: '1',
    TF_CLI_CONFIG_FILE: join(home, 'cli.tfrc'),
    TF_CLI_ARGS: '-no-color',
    TF_IN_AUTOMATION: '1',
    TF_INPUT: '0',
    ...options.env,
  };
  const within = (more: SpawnOptions = {}) => ({ cwd: folder, ...more, env: { ...env, ...more.env } });
  const must = (args: string[], more?: SpawnOptions) => succeed(program(cli), args, within(more));
  let initialised: Promise<string> | undefined;
  const init = (...args: string[]) => (initialised = must(['init', ...args]));
  const statePath = join(folder, 'terraform.tfstate');
  writeFiles(folder, files);

  return {
    folder,
    env,
    statePath,
    init,
    write: (more: Record<string, string>) => writeFiles(folder, more),
    /** Runs a command that must succeed, and gives its standard output. */
    succeed: must,
    /** Runs a command to its end, whatever its exit code. */
    run: (args: string[], more?: SpawnOptions) => run(program(cli), args, within(more)),
    start: (args: string[], more?: SpawnOptions) => start(program(cli), args, within(more)),
    async apply(...args: string[]) {
      await (initialised ?? init());
      return must(['apply', '-auto-approve', ...args]);
    },
    /** The code is 0 for no change, 1 for an error and 2 for changes. */
    async plan(...args: string[]) {
      await (initialised ?? init());
      return run(program(cli), ['plan', '-detailed-exitcode', ...args], within());
    },
    /** The local state of the default workspace. */
    state: (): any => JSON.parse(readFileSync(statePath, 'utf8')),
  };
}
