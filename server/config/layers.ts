// Flags beat variables, which beat the file.
import { dirname, resolve } from 'node:path';
import type { z } from 'zod';
import { isObject } from '../../core/model/values.js';
import { checkSettings, keyName } from '../../core/settings/problems.js';
import { expandVariables } from './variables.js';
import { parseYaml, readGivenFile } from '../../core/settings/yaml-file.js';

/** A key that can also be given outside the file: as `--key`, and as the variable `KABANG_KEY`. */
export interface Override {
  /** At most two levels, as in `log.level`. */
  readonly key: string;
  readonly flag?: string | string[] | true;
  /** In place of `KABANG_KEY`, in order of precedence. */
  readonly variables?: readonly string[];
  /** Given outside the file, a relative path starts at the working folder. */
  readonly isPath?: boolean;
}

export function variablesOf({ key, variables }: Override): readonly string[] {
  return variables ?? [`KABANG_${key.toUpperCase().replace(/[.-]/g, '_')}`];
}

function given(
  override: Override,
  environment: NodeJS.ProcessEnv,
): { name: string; value: string | string[] } | undefined {
  const { key, flag } = override;
  if (flag !== undefined) return { name: `--${key}`, value: flag === true ? 'true' : flag };
  // Compose and CI systems pass an unset variable on as an empty one.
  const name = variablesOf(override).find((each) => environment[each]);
  return name === undefined ? undefined : { name, value: environment[name] ?? '' };
}

function assign(values: Record<string, unknown>, key: string, value: string | string[]): void {
  const [outer = '', inner] = key.split('.');
  const section = values[outer] ?? {};
  if (inner === undefined) values[outer] = value;
  else if (isObject(section)) values[outer] = { ...section, [inner]: value };
}

/** `schemaFor` is told the folder at which the file's relative paths start. */
export function loadLayers<Schema extends z.ZodType>(
  schemaFor: (folder: string) => Schema,
  {
    config,
    overrides,
    environment,
  }: { config?: string; overrides: readonly Override[]; environment: NodeJS.ProcessEnv },
): { settings: z.output<Schema>; folder: string } {
  const path = config ?? (environment.KABANG_CONFIG || undefined);
  const file =
    path === undefined
      ? undefined
      : parseYaml(readGivenFile(path), path, (value) => expandVariables(value, environment));
  const folder = resolve(path === undefined ? '.' : dirname(path));

  // A section whose lines are all commented out is absent. Deeper down it is an error: an empty `only` confines nothing.
  const values = Object.fromEntries(Object.entries(file?.values ?? {}).filter(([, value]) => value !== null));
  const names = new Map<string, string>();
  for (const override of overrides) {
    const outside = given(override, environment);
    if (!outside) continue;
    assign(values, override.key, override.isPath && outside.value ? resolve(String(outside.value)) : outside.value);
    names.set(override.key, outside.name);
  }

  const settings = checkSettings(schemaFor(folder), values, (at) => {
    const name = names.get(keyName(at));
    return name === undefined && file ? { place: file.placeOf(at) } : { name: name ?? keyName(at) };
  });
  return { settings, folder };
}
