import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { FIELDS, SCRAPE_FIELDS, type Schema } from '../../core/model/fields.js';
import { ROOT } from '../support/files.js';

const SECTIONS = readFileSync(join(ROOT, 'docs/declarations.md'), 'utf8').split(/^#+ /m);

function rows(heading: string) {
  const section = SECTIONS.find((text) => text.startsWith(`${heading}\n`))!;
  return [...section.matchAll(/^\| `(\w+)` +\| (.*?) +\| (.*?) +\|$/gm)].map((cells) => cells.slice(1));
}

test.each<[string[], Schema]>([
  [['Of both', 'Of an application'], FIELDS.application],
  [['Of both', 'Of a host'], FIELDS.host],
  [['Of a group'], FIELDS.group],
  [['Of an entry of `scrape`'], SCRAPE_FIELDS],
])('the tables %j are the schema', (headings, schema) => {
  expect(headings.flatMap(rows)).toEqual(
    Object.entries(schema).map(([name, { type, required, description }]) => [
      name,
      required ? `${type}, required` : type,
      description,
    ]),
  );
});
