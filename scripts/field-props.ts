// The text of provider/constructs/field-props.ts. An editor shows only comments that stand in a source file, so the
// props cannot be types computed from the schema.
import { FIELDS, SCRAPE_FIELDS, type Field, type Schema } from '../core/model/fields.js';

const TYPES: Record<Field['type'], string> = {
  string: 'string',
  'list(string)': 'readonly string[]',
  'map(string)': 'Readonly<Record<string, string>>',
  'map(number)': 'Readonly<Record<string, number>>',
  'map(object)': 'Readonly<Record<string, Scrape>>',
  'map(any)': 'Readonly<Record<string, unknown>>',
};

/** The strings of which TypeScript can say more than the schema does. */
const FINER_TYPES: Record<string, string> = {
  ip: 'string | null',
  status: 'HostStatus | StringToken',
  scheme: "'http' | 'https' | StringToken",
};

function interfaceOf(name: string, comment: string, schema: Schema): string {
  const members = Object.entries(schema).map(
    ([field, { type, required, description }]) =>
      `  /** ${description} */\n  readonly ${field}${required ? '' : '?'}: ${FINER_TYPES[field] ?? TYPES[type]};\n`,
  );
  return `/** ${comment} */\nexport interface ${name} {\n${members.join('')}}\n`;
}

export const FIELD_PROPS = `// Generated from core/model/fields.ts by "npm run generate". Do not edit.
import type { HostStatus } from '../../core/model/declaration.js';

/** Any string, which a token is, without hiding a union's own words from the editor. */
type StringToken = string & {};

${interfaceOf('ApplicationFieldProps', 'The fields of an application.', FIELDS.application)}
${interfaceOf('HostFieldProps', 'The fields of a host.', FIELDS.host)}
${interfaceOf('GroupFieldProps', 'The fields of a group.', FIELDS.group)}
${interfaceOf('Scrape', 'How Prometheus scrapes one port of `metrics`.', SCRAPE_FIELDS)}`;
