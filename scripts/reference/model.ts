// The fields of declarations, and the codes of findings.
import { FIELDS, SCRAPE_FIELDS, type Schema } from '../../core/model/fields.js';
import { FINDING_CODES, type Severity } from '../../core/model/finding-codes.js';
import { code, sorted, table, type Parts } from './markdown.js';

function fieldTable(schema: Schema): string {
  const rows = Object.entries(schema).map(([name, { type, required, description }]) => [
    code(name),
    required ? `${type}, required` : type,
    description,
  ]);
  return table(['Field', 'Type', 'Meaning'], rows);
}

export function fieldParts(): Parts {
  const schemas = Object.entries({ ...FIELDS, scrape: SCRAPE_FIELDS });
  return Object.fromEntries(schemas.map(([kind, schema]) => [kind, fieldTable(schema)]));
}

function findingTable(wanted: Severity): string {
  const rows = Object.entries(FINDING_CODES)
    .filter(([, { severity }]) => severity === wanted)
    .map(([name, { meaning, fix }]) => [code(name), meaning, fix]);
  return table(['Code', 'Meaning', 'What to do'], sorted(rows));
}

export function findingParts(): Parts {
  return { errors: findingTable('error'), warnings: findingTable('warning') };
}
