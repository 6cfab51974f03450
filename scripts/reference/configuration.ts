// The keys of the configuration, from the schemas that check it.
import type { Command } from 'commander';
import { z } from 'zod';
import { httpSdOverrides, httpSdSchema } from '../../server/config/http-sd.js';
import { variablesOf, type Override } from '../../server/config/layers.js';
import { serveOverrides, serveSchema } from '../../server/config/serve.js';
import { serverKeys } from '../../server/config/server.js';
import { sourceSettings } from '../../terraboard-api/sources/registry.js';
import { MACHINE_TYPES } from '../../terraboard-api/state/machine-types.js';
import { blocks, choicesBeside, code, codeList, table, type Parts } from './markdown.js';

type Key = [name: string, schema: z.ZodType];

/** Gives the flags and variables that stand for a key. */
type Elsewhere = (key: string) => string[];

/** A schema, and then all that it wraps, down to the items of a list or a map. */
function layersOf(schema: z.ZodType): z.ZodType[] {
  const def = schema.def as Partial<Record<'innerType' | 'in' | 'out' | 'element' | 'valueType', z.ZodType>>;
  const inner = [def.innerType, def.in, def.out, def.element, def.valueType];
  return [schema, ...inner.flatMap((each) => (each ? layersOf(each) : []))];
}

function isList(schema: z.ZodType): boolean {
  return layersOf(schema).some((layer) => layer instanceof z.ZodArray);
}

function membersOf(schema: z.ZodType): Key[] {
  return Object.entries(layersOf(schema).find((layer) => layer instanceof z.ZodObject)?.shape ?? {});
}

function meaningOf([name, schema]: Key): string {
  const description = layersOf(schema).find((layer) => layer.description)?.description;
  if (!description) throw new Error(`The key ${name} has no description. Give its schema one, with .describe()`);
  return description;
}

/** The `default` of a schema's metadata stands for one that is applied later, or that differs between machines. */
function defaultOf(schema: z.ZodType): string {
  if (!schema.safeParse(undefined).success) return 'required';
  const value = schema.meta()?.default ?? (schema.def as { defaultValue?: unknown }).defaultValue ?? '';
  return typeof value === 'object' || value === '' ? '' : code(String(value as string));
}

function rowsOf(keys: readonly Key[], elsewhere: Elsewhere, prefix = ''): string[][] {
  return keys.flatMap(([name, schema]) => {
    const [path, layers] = [prefix + name, layersOf(schema)];
    const [meaning, also] = [meaningOf([path, schema]), elsewhere(path)];
    const choices = layers.find((layer) => layer instanceof z.ZodEnum)?.options.map(String);
    const notes = [
      meaning,
      choicesBeside(meaning, choices, isList(schema) ? 'Any' : 'One'),
      also.length > 0 ? `Also ${codeList(also)}.` : '',
    ];
    const step = isList(schema) ? '[].' : layers.some((layer) => layer instanceof z.ZodRecord) ? '.*.' : '.';
    return [[code(path), defaultOf(schema), notes.join(' ')], ...rowsOf(membersOf(schema), elsewhere, path + step)];
  });
}

function keyTable(keys: readonly Key[], elsewhere: Elsewhere = () => []): string {
  return table(['Key', 'Default', 'Meaning'], rowsOf(keys, elsewhere));
}

/** The plain keys in one table, and then a heading for each key that has keys of its own. */
function sections(keys: readonly Key[], elsewhere: Elsewhere): string {
  const plain = keys.filter(([, schema]) => membersOf(schema).length === 0);
  const nested = keys
    .filter((key) => !plain.includes(key))
    .flatMap(([name, schema]) => [
      `### ${code(name)}`,
      meaningOf([name, schema]) + (isList(schema) ? ' It is a list, and each item has these keys.' : ''),
      keyTable(membersOf(schema), (key) => elsewhere(`${name}.${key}`)),
    ]);
  return blocks(keyTable(plain, elsewhere), ...nested);
}

function sources(): string {
  const types = sourceSettings.options.map((schema) => {
    const { type } = schema.shape;
    return { name: type.value, type, keys: membersOf(schema).filter(([key]) => key !== 'type') };
  });
  const lacking = ([, schema]: Key): string[] =>
    types.filter(({ keys }) => !keys.some(([, each]) => each === schema)).map(({ name }) => name);
  const isShared = (key: Key): boolean => lacking(key).length < types.length - 1;
  const shared = [...new Map(types.flatMap(({ keys }) => keys.filter(isShared)))].map((key): Key => {
    const without = lacking(key);
    return without.length === 0 ? key : [key[0], key[1].describe(`${meaningOf(key)} Not for ${codeList(without)}.`)];
  });
  const links = types.map(({ name }) => `[${code(name)}](#${name})`);
  return blocks(
    keyTable([['type', z.string().describe(`One of ${links.join(', ')}.`)], ...shared]),
    ...types.flatMap(({ name, type, keys }) => [
      `### ${code(name)}`,
      meaningOf([name, type]),
      keyTable(keys.filter((key) => !isShared(key))),
    ]),
  );
}

export function configurationParts(commands: readonly Command[]): Parts {
  function elsewhereOf(name: string, overrides: readonly Override[]): Elsewhere {
    const flags = commands.find((command) => command.name() === name)?.options.map(({ long }) => long);
    return (key) => [
      ...[`--${key}`].filter((flag) => flags?.includes(flag)),
      ...overrides.filter((override) => override.key === key).flatMap(variablesOf),
    ];
  }
  const both = serverKeys('.');
  const own = (schema: z.ZodType): Key[] => membersOf(schema).filter(([key]) => !(key in both));
  const serve = elsewhereOf('serve', serveOverrides({}));
  return {
    both: sections(Object.entries(both), serve),
    serve: sections(own(serveSchema('.')), serve),
    sources: sources(),
    'http-sd': keyTable(own(httpSdSchema('.')), elsewhereOf('http-sd', httpSdOverrides({}))),
    machines: `${codeList(Object.keys(MACHINE_TYPES).sort())}.`,
  };
}
