import { CommanderError, type Command } from 'commander';
import { messageOf, UsageError } from '../core/model/errors.js';

function throwInsteadOfExiting(command: Command): void {
  command.exitOverride().commands.forEach(throwInsteadOfExiting);
}

/** Runs a command, and turns whatever it throws into a line on stderr and an exit code. */
export async function runProgram(program: Command): Promise<void> {
  throwInsteadOfExiting(program);
  try {
    await program.parseAsync();
  } catch (error) {
    if (error instanceof CommanderError) {
      process.exitCode = error.exitCode === 0 ? 0 : 2;
      return;
    }
    console.error(`${program.name()}: ${messageOf(error)}`);
    process.exitCode = error instanceof UsageError ? 2 : 1;
  }
}

/** Parses a flag that may be given several times. */
export function repeated(value: string, earlier: string[] = []): string[] {
  return [...earlier, value];
}
