#!/usr/bin/env node
// When a script cannot start, Ansible reads it as an INI inventory, where a line of one word is a host. The lines here
// are not valid INI, so a missing Node fails the sync.
import { Command } from 'commander';
import { defineInventory } from './commands/inventory.js';
import { runProgram } from './program.js';
import { VERSION } from '../server/version.js';

await runProgram(defineInventory(new Command('kabang-inventory').version(VERSION)));
