#!/usr/bin/env node
import { Command } from 'commander';
import { COMMANDS, runProgram } from './program.js';
import { VERSION } from '../server/version.js';

const program = new Command('kabang')
  .description('Declare applications and hosts once in Terraform; Prometheus and AWX follow.')
  .version(VERSION);

const named = process.argv[2] ?? '';
for (const name of COMMANDS.includes(named) ? [named] : COMMANDS) {
  const { register } = (await import(`./commands/${name}.js`)) as { register: (program: Command) => void };
  register(program);
}
await runProgram(program);
