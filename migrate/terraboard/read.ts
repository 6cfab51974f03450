// Terraboard's settings, from its YAML file or its variables, in one shape. Values are already in Kabang's spelling:
// `${NAME}` is a variable, and `$${` is literal.
import { parseEnv } from 'node:util';
import { z } from 'zod';
import { isObject } from '../../core/model/values.js';
import { checkSettings, keyName } from '../../core/settings/problems.js';
import { parseYaml } from '../../core/settings/yaml-file.js';

/** Each key, with the variable that Terraboard reads it from, if it has one. */
export const SECTIONS = {
  provider: { 'no-versioning': 'TERRABOARD_NO_VERSIONING', 'no-locks': 'TERRABOARD_NO_LOCKS' },
  log: { level: 'TERRABOARD_LOG_LEVEL', format: 'TERRABOARD_LOG_FORMAT' },
  database: {
    host: 'DB_HOST',
    port: 'DB_PORT',
    user: 'DB_USER',
    password: 'DB_PASSWORD',
    name: 'DB_NAME',
    sslmode: 'DB_SSLMODE',
    'no-sync': null,
    'sync-interval': null,
  },
  web: {
    port: 'TERRABOARD_PORT',
    'swagger-port': 'TERRABOARD_SWAGGER_PORT',
    'base-url': 'TERRABOARD_BASE_URL',
    'logout-url': 'TERRABOARD_LOGOUT_URL',
  },
  aws: {
    'access-key': 'AWS_ACCESS_KEY_ID',
    'secret-access-key': 'AWS_SECRET_ACCESS_KEY',
    'session-token': 'AWS_SESSION_TOKEN',
    'dynamodb-table': 'AWS_DYNAMODB_TABLE',
    endpoint: 'AWS_ENDPOINT',
    region: 'AWS_REGION',
    'app-role-arn': 'APP_ROLE_ARN',
    'external-id': 'AWS_EXTERNAL_ID',
  },
  s3: {
    bucket: 'AWS_BUCKET',
    'key-prefix': 'AWS_KEY_PREFIX',
    'file-extension': 'AWS_FILE_EXTENSION',
    'force-path-style': 'AWS_FORCE_PATH_STYLE',
  },
  tfe: { address: 'TFE_ADDRESS', token: 'TFE_TOKEN', organization: 'TFE_ORGANIZATION' },
  gcp: { 'gcp-sa-key-path': 'GCP_SA_KEY_PATH' },
  gitlab: { address: 'GITLAB_ADDRESS', token: 'GITLAB_TOKEN' },
} as const;

const text = z.string().optional();

function textKeys<Keys extends object>(keys: Keys): Record<keyof Keys, typeof text> {
  return Object.fromEntries(Object.keys(keys).map((key) => [key, text])) as Record<keyof Keys, typeof text>;
}

/** Older releases, and the shipped example, write one item without its list. */
function listOf<Item extends z.ZodType>(item: Item): z.ZodType<z.output<Item>[]> {
  return z.preprocess((value) => [value].flat(), z.array(item)).default([]);
}

const bucket = z.object({ ...textKeys(SECTIONS.s3), 'file-extension': listOf(z.string()) });

const terraboardSettings = z.object({
  provider: z.object(textKeys(SECTIONS.provider)).default({}),
  log: z.object(textKeys(SECTIONS.log)).default({}),
  database: z.object(textKeys(SECTIONS.database)).default({}),
  web: z.object(textKeys(SECTIONS.web)).default({}),
  aws: listOf(z.object({ ...textKeys(SECTIONS.aws), s3: listOf(bucket) })),
  tfe: listOf(z.object(textKeys(SECTIONS.tfe))),
  gcp: listOf(z.object({ ...textKeys(SECTIONS.gcp), 'gcs-bucket': listOf(z.string()) })),
  gitlab: listOf(z.object(textKeys(SECTIONS.gitlab))),
});

export type Terraboard = z.output<typeof terraboardSettings>;

/** Terraboard expands `$NAME` as well as `${NAME}`. */
function respell(value: string): string {
  return value.replace(/\$\{([A-Za-z_]\w*)\}|\$([A-Za-z_]\w*)|\$\{/g, (_match, braced?: string, bare?: string) => {
    const name = braced ?? bare;
    return name === undefined ? '$${' : `\${${name}}`;
  });
}

/** To Terraboard, a blank value is an absent one. */
function withoutBlanks(value: unknown): unknown {
  const isSet = (each: unknown): boolean => each !== null && each !== undefined && each !== '';
  if (Array.isArray(value)) return value.filter(isSet).map(withoutBlanks);
  if (!isObject(value)) return value;
  return Object.fromEntries(
    Object.entries(value).flatMap(([key, each]) => (isSet(each) ? [[key, withoutBlanks(each)]] : [])),
  );
}

/** The paths of the keys that were written, and that the schema dropped. */
function droppedKeys(written: unknown, kept: unknown, path: PropertyKey[] = []): PropertyKey[][] {
  if (Array.isArray(kept)) {
    if (!Array.isArray(written)) return droppedKeys(written, kept[0], path);
    return written.flatMap((item, index) => droppedKeys(item, kept[index], [...path, index]));
  }
  if (!isObject(written) || !isObject(kept)) return [];
  return Object.entries(written).flatMap(([key, value]) =>
    Object.hasOwn(kept, key) ? droppedKeys(value, kept[key], [...path, key]) : [[...path, key]],
  );
}

export function fromYaml(yaml: string, name: string, notes: string[]): Terraboard {
  const file = parseYaml(yaml, name, respell);
  const written = withoutBlanks(file.values);
  const settings = checkSettings(terraboardSettings, written, (path) => ({ place: file.placeOf(path) }));
  for (const path of droppedKeys(written, settings)) {
    // A key with a colon or a space in it is a mistyped line, and may hold its value.
    const key = /^[\w-]+$/.test(String(path.at(-1))) ? keyName(path) : 'this line';
    notes.push(`${file.placeOf(path)}: ${key} is left out: it is no setting of Terraboard's`);
  }
  return settings;
}

function literal(value: string): string {
  return value.replaceAll('${', () => '$${');
}

/** A shell or Compose expands the variables in such a file. A `$` before lower case is more likely in a password. */
export function fromVariableFile(text: string): Terraboard {
  return fromVariables(parseEnv(text) as NodeJS.ProcessEnv, (value) =>
    /\$\{?[A-Z_][A-Z\d_]*\b/.test(value) ? respell(value) : literal(value),
  );
}

export function fromVariables(variables: NodeJS.ProcessEnv, spell = literal): Terraboard {
  function section(name: keyof typeof SECTIONS): Record<string, string | undefined> {
    return Object.fromEntries(
      Object.entries(SECTIONS[name]).map(([key, variable]) => {
        const value = variable === null ? undefined : variables[variable];
        return [key, value && spell(value)];
      }),
    );
  }
  const s3 = {
    ...section('s3'),
    'file-extension': section('s3')
      ['file-extension']?.split(',')
      .map((each) => each.trim()),
  };
  const names = ['provider', 'log', 'database', 'web', 'tfe', 'gitlab'] as const;
  const sections = Object.fromEntries(names.map((name) => [name, section(name)]));
  return terraboardSettings.parse(withoutBlanks({ ...sections, aws: { ...section('aws'), s3 } }));
}
