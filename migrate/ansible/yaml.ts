// Ansible's YAML inventory, which may be written as JSON.
import { isNull, refuse, type Entry, type MapTree, type ScalarTree, type Tree } from '../files/yaml-tree.js';
import type { StaticInventory } from './inventory.js';
import type { Variables } from './values.js';
import { yamlValue } from './yaml-values.js';

function nameOf(key: ScalarTree): string {
  const { kind } = yamlValue(key);
  if (kind === 'typed' || kind === 'null')
    refuse(key.place, 'YAML reads this name as a number, a boolean or null; quote it');
  return key.text || refuse(key.place, 'a name is empty');
}

function entriesOf(tree: Tree, expected: string, inventory: StaticInventory): Entry[] {
  if (isNull(tree)) return [];
  if (tree.kind !== 'map') refuse(tree.place, `expected ${expected}`);
  for (const { place } of tree.repeated) {
    inventory.notes.push(`${place}: this key is given twice. As in Ansible, only the last counts.`);
  }
  return [...tree.entries.values()];
}

/** One name may stand for a map of that name alone. */
function membersOf(tree: Tree, section: string, inventory: StaticInventory): Entry[] {
  if (tree.kind === 'scalar' && !isNull(tree)) {
    if (/\s/.test(tree.text)) refuse(tree.place, `each name under ${section} needs a colon after it`);
    return [{ key: tree, value: { kind: 'scalar', place: tree.place, text: '', plain: true } }];
  }
  return entriesOf(tree, `"name:" lines under ${section}, without dashes`, inventory);
}

function variablesOf(tree: Tree, inventory: StaticInventory): Variables {
  const entries = entriesOf(tree, 'variables as "name: value" lines', inventory);
  return new Map(entries.map(({ key, value }) => [key.text, yamlValue(value)]));
}

/** Ansible skips what is malformed here with a warning. That would hide hosts from a comparison, so it is refused. */
function readGroup({ key, value }: Entry, inventory: StaticInventory): void {
  const name = nameOf(key);
  const group = inventory.group(name);
  const expected = 'hosts, children or vars under a group';
  for (const { key: section, value: body } of entriesOf(value, expected, inventory)) {
    if (section.text === 'vars') {
      for (const [variable, given] of variablesOf(body, inventory)) group.variables.set(variable, given);
    } else if (section.text === 'hosts') {
      for (const host of membersOf(body, 'hosts', inventory)) {
        inventory.addHosts(name, nameOf(host.key), variablesOf(host.value, inventory), host.key.place);
      }
    } else if (section.text === 'children') {
      for (const child of membersOf(body, 'children', inventory)) {
        readGroup(child, inventory);
        inventory.addChild(name, nameOf(child.key), child.key.place);
      }
    } else {
      refuse(section.place, `expected ${expected}; Ansible skips this key, so indent or remove it`);
    }
  }
}

export function readYamlInventory(tree: MapTree, inventory: StaticInventory): void {
  const plugin = tree.entries.get('plugin')?.value;
  if (plugin?.kind === 'scalar' && !isNull(plugin)) {
    refuse(plugin.place, 'this configures an inventory plugin; save what "ansible-inventory --list --yaml" prints');
  }
  for (const group of entriesOf(tree, 'groups', inventory)) readGroup(group, inventory);
}
