// A variable's value as Ansible types it, reduced to what a label can hold.
import { isNull, type Tree } from '../files/yaml-tree.js';

export type Value =
  /** `typed` is a number or a boolean, in its usual spelling; `unsafe` is text that is never a template. */
  | { readonly kind: 'text' | 'typed' | 'unsafe'; readonly text: string }
  | { readonly kind: 'null' | 'structure' | 'vault'; readonly text?: undefined };

function typed(value: bigint | boolean | string): Value {
  return { kind: 'typed', text: String(value) };
}

function float(value: number): Value {
  return typed(Number.isInteger(value) && Math.abs(value) < 1e16 ? value.toFixed(1) : String(value));
}

function integer(written: string, magnitude: (digits: string) => bigint = BigInt): Value {
  const value = magnitude(written.replace(/^[-+]|_/g, ''));
  return typed(written.startsWith('-') ? -value : value);
}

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
  return { kind: 'text', text };
}

export function yamlValue(tree: Tree): Value {
  if (tree.kind !== 'scalar') return { kind: 'structure' };
  if (isNull(tree)) return { kind: 'null' };
  const { tag, text, plain } = tree;
  if (tag?.startsWith('!vault')) return { kind: 'vault' };
  if (tag === '!unsafe') return { kind: 'unsafe', text };
  return (tag ? /:(?:int|float|bool)$/.test(tag) : plain) ? plainYaml(text) : { kind: 'text', text };
}

const PYTHON_TOKEN = /\s*(?:#.*|([rubRUB]?(?:"(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*')|[[\]{}(),:]|[-+.\w]+))/gy;
const PYTHON_ESCAPE = /\\(?:x([\da-fA-F]{2})|u([\da-fA-F]{4})|U(000[\da-fA-F]{5})|([0-7]{1,3})|([\\'"abfnrtv]))/g;
const CONTROLS: Record<string, string> = { a: '\x07', b: '\b', f: '\f', n: '\n', r: '\r', t: '\t', v: '\v' };
const DIGITS = String.raw`\d(?:_?\d)*`;
const PYTHON_INTEGER = /^[-+]?(?:0+|[1-9](?:_?\d)*|0x(?:_?[\da-f])+|0o(?:_?[0-7])+|0b(?:_?[01])+)$/i;
const PYTHON_FLOAT = new RegExp(
  `^[-+]?(?=.*[.e])(?:${DIGITS}(?:\\.(?:${DIGITS})?)?|\\.${DIGITS})(?:e[-+]?${DIGITS})?$`,
  'i',
);

function pythonString(token: string): string {
  const body = token.slice(token.search(/["']/) + 1, -1);
  if (/^r/i.test(token)) return body;
  return body.replace(PYTHON_ESCAPE, (_match, x?: string, u?: string, long?: string, octal?: string, letter = '') => {
    const code = x ?? u ?? long ?? octal;
    return code ? String.fromCodePoint(parseInt(code, octal ? 8 : 16)) : (CONTROLS[letter] ?? letter);
  });
}

function pythonAtom(token: string): Value | undefined {
  if (/["']$/.test(token)) return { kind: 'text', text: pythonString(token) };
  if (token === 'None') return { kind: 'null' };
  if (token === 'True' || token === 'False') return typed(token === 'True');
  if (PYTHON_INTEGER.test(token)) return integer(token);
  return PYTHON_FLOAT.test(token) ? float(Number(token.replaceAll('_', ''))) : undefined;
}

/** What reads as a Python literal is one, and may be followed by a comment. Anything else is text, comment and all. */
export function iniValue(text: string): Value {
  const matches = [...text.matchAll(PYTHON_TOKEN)];
  const length = matches.reduce((sum, [match]) => sum + match.length, 0);
  const tokens = matches.flatMap(([, token]) => token ?? []);
  const atoms = tokens.filter((token) => !/^[[\]{}(),:]$/.test(token)).map(pythonAtom);
  if (length < text.trimEnd().length || tokens.length === 0 || atoms.includes(undefined)) return { kind: 'text', text };
  if (atoms.length < tokens.length) {
    const isStructure = /^[[{(]/.test(text) || (tokens.includes(',') && !tokens.includes(':'));
    return isStructure ? { kind: 'structure' } : { kind: 'text', text };
  }
  if (atoms.length === 1 && atoms[0]) return atoms[0];
  const areStrings = atoms.every((atom) => atom?.kind === 'text');
  return { kind: 'text', text: areStrings ? atoms.map((atom) => atom?.text).join('') : text };
}
