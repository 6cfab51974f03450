// The commands, from what gives them their --help.
import { Command, type Option } from 'commander';
import { COMMANDS } from '../../cli/program.js';
import { blocks, choicesBeside, code, fromPlain, sentence, table, type Parts } from './markdown.js';

function leavesOf(command: Command): Command[] {
  return command.commands.length > 0 ? command.commands.flatMap(leavesOf) : [command];
}

/** Those that do something themselves, such as `kabang awx init`. */
export async function allCommands(): Promise<Command[]> {
  const program = new Command('kabang');
  for (const name of COMMANDS) {
    const file = `../../cli/commands/${name}.js`;
    ((await import(file)) as { register: (program: Command) => void }).register(program);
  }
  return leavesOf(program);
}

function fullName(command: Command): string {
  return command.parent ? `${fullName(command.parent)} ${command.name()}` : command.name();
}

/** The lines that follow the flags in --help. The indented ones are examples. */
function remarksOf(command: Command): string[] {
  let help = '';
  command.configureHelp({ formatHelp: () => '' }).configureOutput({ writeOut: (text) => (help += text) });
  command.outputHelp();
  return help.split('\n');
}

function optionRow({ flags, description, argChoices, defaultValue }: Option): string[] {
  const fallback = typeof defaultValue === 'string' ? `The default is ${code(defaultValue)}.` : '';
  const notes = [sentence(description), choicesBeside(description, argChoices), fallback];
  return [code(flags), notes.filter(Boolean).join(' ')];
}

function section(command: Command): string {
  const remarks = remarksOf(command);
  const isExample = (line: string): boolean => line.startsWith('  ');
  const examples = remarks.filter(isExample).map((line) => line.trim());
  const positional = command.registeredArguments.map((each) => [code(each.name()), sentence(each.description)]);
  return blocks(
    `## ${fullName(command)}`,
    `${code(`${fullName(command)} ${command.usage()}`)}: ${fromPlain(command.description())}.`,
    examples.length > 0 ? ['```sh', ...examples, '```'].join('\n') : '',
    table(['Argument', 'Meaning'], [...positional, ...command.options.map(optionRow)]),
    fromPlain(remarks.filter((line) => !isExample(line)).join('\n')),
  );
}

export function commandParts(commands: readonly Command[]): Parts {
  const index = commands.map((command) => [
    `[${code(fullName(command))}](#${fullName(command).replaceAll(' ', '-')})`,
    sentence(command.description()),
  ]);
  return { commands: blocks(table(['Command', 'Use it to'], index), ...commands.map(section)) };
}
