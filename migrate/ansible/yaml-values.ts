// Variables in YAML: reading them as Ansible does, and writing them so that it reads the same.
import { memoise } from '../../fleet/collections.js';
import { isNull, type ScalarTree, type Tree } from '../files/yaml-tree.js';
import { float, integer, markedValue, NULL, typed, unsafe, type Value, type Variables } from './values.js';

const NOT_IN_JSON = [
  /^\d{4}-(?:\d\d-\d\d|\d\d?-\d\d?(?:[Tt]|[ \t]+)\d\d?:\d\d:\d\d(?:\.\d*)?(?:[ \t]*(?:Z|[-+]\d\d?(?::\d\d)?))?)$/,
  /^[-+]?\d[\d_]*(?::[0-5]?\d)+\.[\d_]*$/,
  /^(?:[-+]?\.(?:inf|Inf|INF)|\.(?:nan|NaN|NAN))$/,
];

/** By YAML 1.1 as PyYAML has it: `yes` is true, `0755` is octal, `1:30` is 90, and `1e3` and `y` are text. */
function plainYaml(text: string): Value {
  if (/^(?:yes|Yes|YES|true|True|TRUE|on|On|ON)$/.test(text)) return typed(true);
  if (/^(?:no|No|NO|false|False|FALSE|off|Off|OFF)$/.test(text)) return typed(false);
  if (/^[-+]?0[0-7_]+$/.test(text)) return integer(text, (digits) => BigInt(`0o${digits}`));
  if (/^[-+]?(?:0|[1-9][\d_]*|0b_*[01][01_]*|0x_*[\da-fA-F][\da-fA-F_]*)$/.test(text)) return integer(text);
  if (/^[-+]?[1-9][\d_]*(?::[0-5]?\d)+$/.test(text)) {
    return integer(text, (digits) => digits.split(':').reduce((sum, part) => sum * 60n + BigInt(part), 0n));
  }
  if (/^(?:[-+]?\d[\d_]*\.[\d_]*|\.\d[\d_]*)(?:[eE][-+]\d+)?$/.test(text))
    return float(Number(text.replaceAll('_', '')));
  return { kind: NOT_IN_JSON.some((form) => form.test(text)) ? 'verbatim' : 'text', text };
}

function scalarValue(tree: ScalarTree): Value {
  const { tag, text, plain } = tree;
  if (isNull(tree) || tag?.endsWith(':null')) return NULL;
  if (tag?.startsWith('!vault')) return { kind: 'vault', text };
  if (tag === '!unsafe') return unsafe(text);
  if (tag?.endsWith(':float') && /^[-+]?\d+$/.test(text)) return float(Number(text));
  if (tag?.endsWith(':binary')) return { kind: 'verbatim', text: `!!binary ${JSON.stringify(text)}` };
  return (tag ? /:(?:int|float|bool|timestamp)$/.test(tag) : plain) ? plainYaml(text) : { kind: 'text', text };
}

function valueOf(tree: Tree, withinUnsafe: boolean): Value {
  if (tree.kind === 'scalar') {
    const value = scalarValue(tree);
    return withinUnsafe && value.kind === 'text' ? unsafe(value.text) : value;
  }
  const inner = (item: Tree): Value => valueOf(item, withinUnsafe || tree.tag === '!unsafe');
  if (tree.kind === 'list') return { kind: 'list', items: tree.items.map(inner) };
  const entries = [...tree.entries.values()].map(({ key, value }) => [scalarValue(key), inner(value)] as const);
  return markedValue(entries) ?? { kind: 'map', entries };
}

export const yamlValue = memoise((tree: Tree): Value => valueOf(tree, false));

function quoted(text: string): string {
  if (/^[A-Za-z_/][\w./@-]*$/.test(text) && plainYaml(text).kind === 'text' && !/^null$/i.test(text)) return text;
  // YAML takes these for line ends, or refuses them.
  return JSON.stringify(text).replace(
    /[\x7f-\x9f\u2028\u2029\ufeff\ufffe\uffff]/g,
    (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`,
  );
}

/** What follows the colon of a key, or the dash of an item. */
function written(value: Value, indent: string): string {
  const deeper = `${indent}  `;
  switch (value.kind) {
    case 'list':
      return value.items.map((item) => `\n${deeper}-${written(item, deeper)}`).join('') || ' []';
    case 'map':
      return (
        value.entries.map(([key, item]) => `\n${deeper}${written(key, '').trim()}:${written(item, deeper)}`).join('') ||
        ' {}'
      );
    case 'vault':
      return ` !vault |${value.text.endsWith('\n') ? '' : '-'}${value.text.trim().replace(/^|\n/g, `\n${deeper}`)}`;
    case 'unsafe':
      return ` !unsafe ${quoted(value.text)}`;
    default:
      return ` ${value.kind === 'text' ? quoted(value.text) : (value.text ?? 'null')}`;
  }
}

export function toYaml(variables: Variables): string {
  return [...variables].map(([name, value]) => `${quoted(name)}:${written(value, '')}\n`).join('');
}
