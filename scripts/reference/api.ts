// The routes, from the OpenAPI document.
import { groupBy } from '../../fleet/collections.js';
import { FILTER_NAMES } from '../../fleet/filter.js';
import { blocks, choicesBeside, code, codeList, fromPlain, sentence, table, type Parts } from './markdown.js';

/** As much of JSON Schema and of OpenAPI as the page shows. */
interface Schema {
  readonly description?: string;
  readonly default?: string;
  readonly enum?: string[];
  readonly items?: Schema;
  readonly properties?: Record<string, Schema>;
  readonly required?: string[];
}

interface Parameter {
  readonly name: string;
  readonly in: string;
  readonly required?: boolean;
  readonly description?: string;
  readonly schema: Schema;
}

interface Operation {
  readonly tags: [string];
  readonly summary: string;
  readonly description?: string;
  readonly parameters?: Parameter[];
  readonly requestBody?: { readonly content: { readonly 'application/json': { readonly schema: Schema } } };
}

const LABEL_FILTER = 'labels.KEY';
const FILTERS: readonly string[] = [...FILTER_NAMES, LABEL_FILTER];
/** More than this many are listed on a page of their own. */
const MOST_CHOICES = 10;

function row({ name, required, description = '', schema }: Omit<Parameter, 'in'>): string[] {
  const choices = (schema.items ?? schema).enum ?? [];
  const notes = [
    required ? 'Required.' : '',
    sentence(description),
    choices.length > MOST_CHOICES ? '' : choicesBeside(description, choices, schema.items ? 'Any' : 'One'),
    schema.default === undefined ? '' : `The default is ${code(schema.default)}.`,
  ];
  return [code(name), notes.filter(Boolean).join(' ')];
}

function bodyTable({ properties = {}, required = [] }: Schema = {}): string {
  const rows = Object.entries(properties).map(([name, schema]) =>
    row({ name, schema, description: schema.description, required: required.includes(name) }),
  );
  return table(['In the JSON body', 'Meaning'], rows);
}

function section(route: string, { summary, description = '', parameters = [], requestBody }: Operation): string {
  const isFiltered = parameters.some(({ name }) => name === LABEL_FILTER);
  const own = parameters.filter(
    (each) => (each.description || each.in === 'query') && !(isFiltered && FILTERS.includes(each.name)),
  );
  const text = [sentence(summary), fromPlain(description), isFiltered ? 'It takes the [filters](#filters).' : ''];
  return blocks(
    `### ${code(route)}`,
    text.join(' ').replace(/\s+/g, ' '),
    table(['Parameter', 'Meaning'], own.map(row)),
    bodyTable(requestBody?.content['application/json'].schema),
  );
}

export function apiParts({ paths }: { paths: Record<string, Record<string, Operation>> }): Parts {
  const routes = Object.entries(paths).flatMap(([path, methods]) =>
    Object.entries(methods).map(([method, operation]) => ({ route: `${method.toUpperCase()} ${path}`, operation })),
  );
  const tags = [...groupBy(routes, ({ operation }) => operation.tags[0])].sort(([a], [b]) => a.localeCompare(b, 'en'));
  const sections = tags.flatMap(([tag, members]) => [
    `## ${tag}`,
    ...members.map(({ route, operation }) => section(route, operation)),
  ]);
  return {
    contents: tags.map(([tag]) => `[${tag}](#${tag.toLowerCase()})`).join(' · '),
    filters: `The filters are ${codeList(FILTERS)}.`,
    routes: blocks(...sections),
  };
}
