import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { FIELDS, SCRAPE_FIELDS, type Schema } from '../../../core/model/fields.js';
import { ROOT } from '../../support/files.js';

const SOURCE = readFileSync(join(ROOT, 'provider/constructs/props.ts'), 'utf8');

const TYPES: Record<string, string> = {
  'readonly string[]': 'list(string)',
  'Readonly<Record<string, string>>': 'map(string)',
  'Readonly<Record<string, number>>': 'map(number)',
  'Readonly<Record<string, Scrape>>': 'map(object)',
};

/** The members of an interface that have a one-line comment, inherited ones first. */
function members(name: string): object[] {
  const [, base, body] = new RegExp(`interface ${name}(?: extends (\\w+))? \\{(.*?)\\n\\}`, 's').exec(SOURCE)!;
  const own = [...body!.matchAll(/\/\*\* (.*) \*\/\s+readonly (\w+)(\??): (.*);/g)].map(
    ([, description, field, optional, type]) => ({
      field,
      description,
      required: !optional,
      type: /^string\b|StringToken$/.test(type!) ? 'string' : TYPES[type!],
    }),
  );
  return [...(base ? members(base) : []), ...own];
}

test.each<[string, Schema]>([
  ['ApplicationFieldProps', FIELDS.application],
  ['HostFieldProps', FIELDS.host],
  ['Scrape', SCRAPE_FIELDS],
])('%s has the names, types and descriptions of the schema', (name, schema) => {
  expect(members(name)).toEqual(
    Object.entries(schema).map(([field, { description, required = false, type }]) => ({
      field,
      description,
      required,
      type,
    })),
  );
});
