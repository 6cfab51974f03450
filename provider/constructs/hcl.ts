// Writes values as Terraform expressions. Terraform then does all joining and JSON encoding itself, so a value that is
// known only after apply needs no escaping.
import { hclEscaper } from '../../core/model/hcl.js';
import type { Entry, Item, Value } from './values.js';

/** `$` and `%` would start a template sequence. They are always escaped, as what follows may be a token. */
const escaped = hclEscaper(/[$%\p{Cc}\u2028\u2029]/u);

function literal(value: unknown): string {
  if (typeof value === 'string') return `"${escaped(value)}"`;
  return typeof value === 'number' || typeof value === 'boolean' ? String(value) : 'null';
}

function templatePart(part: Value): string {
  return part.type === 'literal' && typeof part.value === 'string' ? escaped(part.value) : `\${${expression(part)}}`;
}

function list(items: readonly Item[]): string {
  if (!items.some(({ spread }) => spread)) return `[${items.map(({ value }) => expression(value)).join(', ')}]`;
  // `flatten` would flatten inner lists too, and `concat` takes no set unless it is made a tuple.
  const parts = items.map(({ value, spread }) =>
    spread ? `[for item in ${expression(value)} : item]` : `[${expression(value)}]`,
  );
  return `concat(${parts.join(', ')})`;
}

function map(entries: readonly Entry[]): string {
  const written = entries.map(({ key, value }) => {
    if (!key) return expression(value);
    return `${key.type === 'expression' ? `(${key.code})` : expression(key)} = ${expression(value)}`;
  });
  if (entries.every(({ key }) => key)) return `{${written.join(', ')}}`;
  return `merge(${written.map((code, index) => (entries[index]?.key ? `{${code}}` : code)).join(', ')})`;
}

function expression(value: Value): string {
  switch (value.type) {
    case 'literal':
      return literal(value.value);
    case 'expression':
      return value.code;
    case 'template':
      return `"${value.parts.map(templatePart).join('')}"`;
    case 'list':
      return list(value.items);
    case 'map':
      return map(value.entries);
  }
}

/**
 * The text of an argument. It means the same in a `.tf.json` file and between the quotes of a `.tf` file, where the
 * libraries put it without escaping: all that needs an escape is inside `${…}`, which both read as HCL.
 */
export function argument(value: Value): string {
  const plain = value.type === 'literal' && typeof value.value === 'string' && escaped(value.value) === value.value;
  return plain ? String(value.value) : `\${${expression(value)}}`;
}

/** An argument that gives the value as JSON text. */
export function jsonArgument(value: Value): string {
  return `\${jsonencode(${expression(value)})}`;
}
