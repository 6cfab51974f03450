import { Option, type Command } from 'commander';
import { OPTIONS } from '../../awx-inventory/options.js';
import { FILTER_NAMES } from '../../fleet/filter.js';
import { repeated, writeOut } from '../program.js';

const HELP = `
Ansible passes no flags, so each is also a variable: --group-by is KABANG_GROUP_BY. Lists are comma-separated.
The server is TERRABOARD_URL, with TERRABOARD_TOKEN and TERRABOARD_CA_FILE.

  TERRABOARD_URL=http://127.0.0.1:8080 ansible-inventory -i "$(command -v kabang-inventory)" --graph`;

function repeatable(flags: string, description: string): Option {
  return new Option(flags, description).argParser<string[] | undefined>(repeated);
}

function settingOptions(): Option[] {
  return [
    repeatable('--terraboard-url <url>', 'where "kabang serve" is'),
    repeatable('--ca-file <file>', 'PEM certificates to trust in place of the built-in authorities'),
    repeatable('--timeout <duration>', 'for one attempt; 60s by default'),
    repeatable('--retries <count>', 'further attempts when the server is away or not ready; 3 by default'),
    repeatable('--address <kind>', OPTIONS.address),
    repeatable('--group-by <fields>', OPTIONS.group_by),
    repeatable('--group-names <style>', OPTIONS.group_names),
    repeatable('--layout <layout>', OPTIONS.layout),
    repeatable('--allow-empty [boolean]', OPTIONS.allow_empty).preset('true'),
    repeatable('--allow-incomplete [boolean]', OPTIONS.allow_incomplete).preset('true'),
    ...FILTER_NAMES.map((name) => repeatable(`--${name} <values>`, `only hosts with this ${name}`)),
    repeatable('--labels <key=value,...>', 'only hosts with these labels'),
  ];
}

/** Makes a command the inventory script: `kabang inventory`, or all of `kabang-inventory`. */
export function defineInventory(command: Command): Command {
  const settings = settingOptions();
  command
    .description('print the Ansible inventory')
    .addOption(new Option('--list', 'print every group and host (the default)').conflicts('host'))
    .option('--host <name>', 'print the variables of one host');
  for (const option of settings) command.addOption(option);

  return command.addHelpText('after', HELP).action(async ({ host }: { host?: string }) => {
    const { readScriptSettings } = await import('../../awx-inventory/script-settings.js');
    const { scriptAnswer } = await import('../../awx-inventory/script.js');
    const flags = Object.fromEntries(
      settings.map((option) => [
        option.name().replaceAll('-', '_'),
        command.getOptionValue(option.attributeName()) as string[] | undefined,
      ]),
    );
    const { output, warning } = await scriptAnswer(await readScriptSettings(flags, process.env), host);
    if (warning) process.stderr.write(`${warning}\n`);
    // A reader that leaves early, or a full disk, is then an error like any other.
    await writeOut(output);
  });
}

export function register(program: Command): void {
  defineInventory(program.command('inventory'));
}
