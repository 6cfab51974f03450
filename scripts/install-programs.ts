// Installs the programs that tests need and PATH lacks into .tools/. It never changes the system.
import { execFileSync } from 'node:child_process';
import { existsSync, mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { findProgram, installedPath, PROGRAMS, TOOLS, type ProgramName } from './programs.js';

function run(command: string, args: string[]): void {
  execFileSync(command, args, { stdio: ['ignore', 'ignore', 'inherit'] });
}

function installFromConda(folder: string, packages: string[]): void {
  const channel = ['--override-channels', '--channel', 'conda-forge'];
  run('micromamba', ['create', '--yes', '--quiet', '--prefix', join(TOOLS, folder), ...channel, ...packages]);
}

const APT = join(TOOLS, 'apt');
const DEBIAN_ROOT = join(TOOLS, 'debian');

function apt(...args: string[]): void {
  const own = [`Dir::State::lists=${APT}/lists`, `Dir::Cache=${APT}`, 'Debug::NoLocking=1', 'APT::Sandbox::User=root'];
  run('apt-get', ['-qq', ...own.flatMap((option) => ['-o', option]), ...args]);
}

/** Unpacks a package and the libraries that this machine lacks. */
function unpackFromDebian(name: string): void {
  const archives = join(APT, 'archives');
  for (const folder of ['lists', 'archives']) mkdirSync(join(APT, folder, 'partial'), { recursive: true });
  if (!readdirSync(join(APT, 'lists')).some((file) => file.includes('Packages'))) apt('update');
  apt('install', '--yes', '--download-only', '--reinstall', '--no-install-recommends', name);
  for (const file of readdirSync(archives).filter((entry) => entry.endsWith('.deb'))) {
    run('dpkg-deb', ['--extract', join(archives, file), DEBIAN_ROOT]);
    rmSync(join(archives, file));
  }
}

/** Makes an absolute path in an unpacked program relative. The length must stay, so the first slash moves to the end. */
function relocate(executable: string, folder: string): void {
  const file = join(DEBIAN_ROOT, executable);
  writeFileSync(file, readFileSync(file, 'latin1').replaceAll(folder, `${folder.slice(1)}/`), 'latin1');
}

function writeLauncher(file: string, executable: string, runsInRoot: boolean): void {
  const script = [
    '#!/bin/sh',
    'root="$(dirname "$0")/../debian"; lib="lib/$(uname -m)-linux-gnu"',
    'export LD_LIBRARY_PATH="$root/usr/$lib:$root/$lib:$root/usr/$lib/pulseaudio"',
    ...(runsInRoot ? ['cd "$root"'] : []),
    `exec "$root/${executable}" "$@"`,
  ];
  mkdirSync(dirname(file), { recursive: true });
  writeFileSync(file, script.join('\n') + '\n', { mode: 0o755 });
}

function install(name: ProgramName): void {
  const program = PROGRAMS[name];
  if (program.from === 'conda-forge') return installFromConda(program.folder, program.packages);
  if (!existsSync(join(DEBIAN_ROOT, program.executable))) unpackFromDebian(program.package);
  if (program.builtInFolder) relocate(program.executable, program.builtInFolder);
  writeLauncher(installedPath(name), program.executable, program.builtInFolder !== undefined);
}

for (const name of Object.keys(PROGRAMS) as ProgramName[]) {
  if (findProgram(name)) continue;
  console.error(`Installing ${name} from ${PROGRAMS[name].from} into .tools/`);
  try {
    install(name);
  } catch (error) {
    console.error(`Could not install ${name}: ${(error as Error).message}`);
  }
  if (findProgram(name)) continue;
  if (process.env.CI === 'true') process.exitCode = 1;
  console.error(`Missing program: ${name}. Suites that need it are skipped, or fail under CI=true.`);
}
