// Ansible's INI inventory.
import { remembered } from '../../fleet/collections.js';
import { refuse } from '../files/yaml-tree.js';
import type { StaticInventory } from './inventory.js';
import { iniValue } from './python.js';
import type { Value } from './values.js';

const MAX_LINE_LENGTH = 100_000;
const SECTION = /^\[([^:\]\s]+)(?::(\w+))?\]\s*(?:#.*)?$/;
const CHILD = /^([^:\]\s]+)\s*(?:#.*)?$/;
const WORD_PIECE = /([ \t]+)|(#.*)|'([^']*)'|"((?:[^"\\]|\\.)*)"|\\(.)|([^ \t#'"\\]+)|./gs;

/** As Python's shlex does it: a `#` starts a comment even inside a word. */
function splitWords(line: string, place: string): string[] {
  const words: string[] = [];
  let inWord = false;
  for (const [, space, comment, single, double, escaped, bare] of line.matchAll(WORD_PIECE)) {
    if (space || comment) {
      inWord = false;
      continue;
    }
    const piece = single ?? double?.replace(/\\(["\\])/g, '$1') ?? escaped ?? bare;
    if (piece === undefined) refuse(place, 'a quote is not closed, or the line ends in a backslash');
    words.push((inWord ? words.pop() : '') + piece);
    inWord = true;
  }
  return words;
}

function assignment(text: string, place: string, expected: string): [name: string, value: string] {
  const mark = text.indexOf('=');
  return mark < 0 ? refuse(place, `expected ${expected}`) : [text.slice(0, mark), text.slice(mark + 1)];
}

function readHostLine(line: string, place: string, group: string, inventory: StaticInventory): void {
  const [pattern = '', ...words] = splitWords(line, place);
  // Ansible would make a host of these, and the name of that host could then show a password.
  if (/^[^=]*[\s\p{Cf}]/u.test(pattern))
    refuse(place, "a host's name holds a space or an invisible character; retype it");
  if (pattern.includes('=')) refuse(place, `expected a host; a variable of the group goes under [${group}:vars]`);
  if (pattern === '---' || /[^:]:$/.test(pattern)) refuse(place, 'this line is YAML, but the file starts as INI');
  const variables = words.map((word): [string, Value] => {
    const [name, value] = assignment(word, place, 'name=value after the host; quote a value that holds spaces');
    return [name, iniValue(value)];
  });
  inventory.addHosts(group, pattern, new Map(variables), place);
}

export function readIni(text: string, file: string, inventory: StaticInventory): void {
  /** Groups that are used before their section. Ansible adds such a child only then, which decides the order of hosts. */
  const awaited = new Map<string, { place: string; parents: string[] }>();
  let [group, section] = ['ungrouped', 'hosts'];

  function parentsOfAwaited(name: string, place: string): string[] {
    return remembered(awaited, name, () => ({ place, parents: [] })).parents;
  }

  function declare(name: string): void {
    const { place = '', parents = [] } = awaited.get(name) ?? {};
    for (const parent of parents) inventory.addChild(parent, name, place);
    awaited.delete(name);
  }

  for (const [index, written] of text.split('\n').entries()) {
    const line = written.trim();
    const place = `${file}:${index + 1}`;
    if (line === '' || /^[#;]/.test(line)) continue;
    if (line.length > MAX_LINE_LENGTH) refuse(place, `this line is longer than ${MAX_LINE_LENGTH} characters`);
    const heading = SECTION.exec(line);
    if (heading) {
      [, group = '', section = 'hosts'] = heading;
      if (!['hosts', 'children', 'vars'].includes(section))
        refuse(place, 'a section is [name], [name:children] or [name:vars]');
      if (!inventory.hasGroup(group)) parentsOfAwaited(group, place);
      inventory.group(group);
      if (section !== 'vars') declare(group);
    } else if (line.startsWith('[') && line.endsWith(']')) {
      refuse(place, 'a section is [name], [name:children] or [name:vars], with no spaces');
    } else if (section === 'hosts') {
      readHostLine(line, place, group, inventory);
    } else if (section === 'vars') {
      const [name, value] = assignment(line, place, `name=value under [${group}:vars]`);
      inventory.group(group).variables.set(name.trim(), iniValue(value.trim()));
    } else {
      const child = CHILD.exec(line)?.[1];
      if (!child || child.includes('=')) refuse(place, `expected one group's name under [${group}:children]`);
      if (inventory.hasGroup(child)) inventory.addChild(group, child, place);
      else parentsOfAwaited(child, place).push(group);
    }
  }
  for (const [name, { place }] of awaited)
    refuse(place, `there is no group ${name}; add a [${name}] section, or correct the name`);
}
