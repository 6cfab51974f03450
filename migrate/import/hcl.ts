// Declarations as HCL, laid out as `terraform fmt` would.
import type { GroupFields } from '../../core/model/declaration.js';
import { hclEscaper } from '../../core/model/hcl.js';
import { isObject } from '../../core/model/values.js';
import type { ImportedApplication } from './applications.js';

type Attribute = readonly [name: string, value: string];

const LINE_WIDTH = 100;
/** Doubling escapes the one `$` or `%` before `{`, so another before that is written by its number. */
const escapeText = hclEscaper(/[$%](?=[$%]\{)|[\p{Cc}\p{Cf}\p{Zl}\p{Zp}]/u);
/** fmt aligns by grapheme, and each of the characters that this spares is one. */
const escapeKey = hclEscaper(/[$%](?=[$%]\{)|[^ -~À-ž가-힣一-鿿]/u);

function hclString(text: string): string {
  return `"${escapeText(text)}"`;
}

function key(name: string): string {
  const isBare = /^[A-Za-z_]\w*$/.test(name) && !['for', 'if', 'in', 'null', 'true', 'false'].includes(name);
  return isBare ? name : `"${escapeKey(name)}"`;
}

function indented(text: string): string {
  return text.replace(/^(?=.)/gm, '  ');
}

/** The `=` of neighbouring one-line attributes are aligned. */
function aligned(attributes: readonly Attribute[]): string {
  const runs: Attribute[][] = [[]];
  for (const attribute of attributes) {
    if (attribute[1].includes('\n')) runs.push([attribute], []);
    else runs.at(-1)?.push(attribute);
  }
  const lines = runs.flatMap((run) => {
    const width = run.reduce((widest, [name]) => Math.max(widest, name.length), 0);
    return run.map(([name, text]) => `${name.padEnd(width)} = ${text}`);
  });
  return lines.join('\n');
}

function attributesOf(record: object): Attribute[] {
  return Object.entries(record).flatMap(([name, item]) => (item === undefined ? [] : [[key(name), expression(item)]]));
}

function braced(attributes: readonly Attribute[]): string {
  return `{\n${indented(aligned(attributes))}\n}`;
}

/** On one line if it is short. */
function expression(value: unknown): string {
  if (typeof value === 'string') return hclString(value);
  if (typeof value !== 'object' || value === null) return String(value);
  if (Array.isArray(value)) {
    const items = value.map(expression);
    const line = `[${items.join(', ')}]`;
    return line.length <= LINE_WIDTH && !line.includes('\n') ? line : `[\n${indented(items.join(',\n'))},\n]`;
  }
  const attributes = attributesOf(value);
  if (attributes.length === 0) return '{}';
  const line = `{ ${attributes.map(([name, text]) => `${name} = ${text}`).join(', ')} }`;
  return line.length <= LINE_WIDTH - 20 && !line.includes('\n') ? line : braced(attributes);
}

function resource(type: string, name: string, paragraphs: readonly (readonly Attribute[])[]): string {
  const body = paragraphs.filter((attributes) => attributes.length > 0).map(aligned);
  return `resource "kabang-resource_${type}" "${name}" {\n${indented(body.join('\n\n'))}\n}\n`;
}

/** Each map is a paragraph of its own, with a line for each entry. */
function paragraphsOf(fields: object): Attribute[][] {
  const entries = Object.entries(fields);
  const maps = entries.filter(([, value]) => isObject(value));
  return [
    attributesOf(Object.fromEntries(entries.filter(([, value]) => !isObject(value)))),
    ...maps.map(([field, map]): Attribute[] => [[field, braced(attributesOf(map))]]),
  ];
}

function hostBlock({ resource: name, hosts }: ImportedApplication): string {
  const table = braced(hosts.map(({ hostname, ...own }) => [hclString(hostname), expression(own)]));
  const names = ['project', 'service', 'application'].map((field): Attribute => [
    field,
    `kabang-resource_application.${name}.${field}`,
  ]);
  // `ip` is there even if no host has one yet, since it is what people add next.
  const own = (['ip', 'environment', 'zone', 'labels', 'groups', 'vars'] as const)
    .filter((field) => field === 'ip' || hosts.some((host) => host[field]))
    .map((field): Attribute => [field, `try(each.value.${field}, null)`]);
  return resource('host', name, [[['for_each', table]], [...names, ['hostname', 'each.key'], ...own]]);
}

export interface Declarations {
  readonly applications: readonly ImportedApplication[];
  readonly groups: readonly { readonly resource: string; readonly fields: GroupFields }[];
}

/** By file name. They have no `terraform` block, so that they can join any folder. */
export function hclFiles({ applications, groups }: Declarations): [name: string, text: string][] {
  const blocks = {
    'applications.tf': applications.flatMap((each) => [
      resource('application', each.resource, paragraphsOf(each.fields)),
      hostBlock(each),
    ]),
    'groups.tf': groups.map((each) => resource('group', each.resource, paragraphsOf(each.fields))),
  };
  return Object.entries(blocks).flatMap(([name, own]) => (own.length > 0 ? [[name, own.join('\n')]] : []));
}

export function toHcl(declarations: Declarations): string {
  return hclFiles(declarations)
    .map(([, text]) => text)
    .join('\n');
}
