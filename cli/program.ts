import { CommanderError, type Command } from 'commander';
import { messageOf, UsageError } from '../core/model/errors.js';

/** Each is a file in commands/ that declares its flags, and imports what it runs only when it runs. */
export const COMMANDS = [
  'serve',
  'http-sd',
  'inventory',
  'provider',
  'awx',
  'check',
  'hosts',
  'flows',
  'history',
  'explain',
  'wait',
  'run',
  'runs',
  'forget',
  'doctor',
  'import',
  'diff',
];

function throwInsteadOfExiting(command: Command): void {
  command.exitOverride().commands.forEach(throwInsteadOfExiting);
}

/** Runs a command, and turns whatever it throws into a line on stderr and an exit code. */
export async function runProgram(program: Command): Promise<void> {
  throwInsteadOfExiting(program);
  let reported: unknown;
  function fail(error: unknown): void {
    if (error !== reported) console.error(`${program.name()}: ${messageOf(error)}`);
    reported = error;
    process.exitCode = error instanceof UsageError ? 2 : 1;
  }
  // A reader that leaves early, such as `head`, is no failure. A full disk is.
  process.stdout.on('error', (error: NodeJS.ErrnoException) => error.code !== 'EPIPE' && fail(error));
  process.stderr.on('error', () => undefined);
  try {
    await program.parseAsync();
  } catch (error) {
    if (!(error instanceof CommanderError)) fail(error);
    else if (error.exitCode !== 0) process.exitCode = 2;
  }
}

/** It leaves stdout open. Ending a socket, as under systemd, would also end it for the script that ran the command. */
export function writeOut(output: string | Uint8Array): Promise<void> {
  return new Promise((resolve, reject) => process.stdout.write(output, (error) => (error ? reject(error) : resolve())));
}

/** Parses a flag that may be given several times. */
export function repeated(value: string, earlier: string[] = []): string[] {
  return [...earlier, value];
}
