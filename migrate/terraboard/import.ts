import { stringify } from 'yaml';
import { z } from 'zod';
import { keyName, plainMessage, valueAt } from '../../core/settings/problems.js';
import { readGivenFile } from '../../core/settings/yaml-file.js';
import { UsageError } from '../../core/model/errors.js';
import { fromVariableFile, fromVariables, fromYaml, SECTIONS, type Terraboard } from './read.js';
import { claimName, References, variablesIn } from './references.js';
import { asSwitch, draftSources } from './sources.js';

export interface Imported {
  configuration: Record<string, unknown>;
  /** Each variable that the configuration needs, and what to set it to. */
  variables: Record<string, string>;
  /** What could not be carried over, and what will behave differently. */
  notes: string[];
}

const LOG_WORDS = new Map(
  Object.entries({ warning: 'warn', trace: 'debug', fatal: 'error', panic: 'error', plain: 'text' }),
);

function readFile(path: string, notes: string[]): Terraboard {
  const text = readGivenFile(path);
  const firstLine = /^[ \t]*([^#\s].*)/m.exec(text)?.[1] ?? '';
  return /^(?:export\s+)?\w+\s*=/.test(firstLine) ? fromVariableFile(text) : fromYaml(text, path, notes);
}

/** Backends add up; for the rest, the later file wins. */
function merge(earlier: Terraboard, later: Terraboard): Terraboard {
  return {
    provider: { ...earlier.provider, ...later.provider },
    log: { ...earlier.log, ...later.log },
    database: { ...earlier.database, ...later.database },
    web: { ...earlier.web, ...later.web },
    aws: [...earlier.aws, ...later.aws],
    tfe: [...earlier.tfe, ...later.tfe],
    gcp: [...earlier.gcp, ...later.gcp],
    gitlab: [...earlier.gitlab, ...later.gitlab],
  };
}

function urlPart(text: string): string {
  return variablesIn(text).length > 0 ? text : encodeURIComponent(text);
}

function databaseUrl({ database }: Terraboard, references: References, notes: string[]): string | undefined {
  const { 'no-sync': noSync, 'sync-interval': _interval, ...connection } = database;
  if (asSwitch(noSync)) notes.push('database.no-sync is left out: servers that share a database choose one to sync');
  if (Object.keys(connection).length === 0) return undefined;
  notes.push(
    "Kabang keeps its own schema in the database and does not read Terraboard's tables: history comes again from " +
      'the backends (history.backfill), and old plans stay behind. Remove database-url to use SQLite instead',
  );
  const { host = 'db', port = '5432', user = 'gorm', name = 'gorm', sslmode = 'require' } = connection;
  const password = references.hide(connection.password, SECTIONS.database.password, 'database.password');
  if (password) notes.push(`${password} is part of a URL: percent-encode any of % / ? # @ in it`);
  const login = password ? `${urlPart(user)}:${password}` : urlPart(user);
  const server = z.ipv6().safeParse(host).success ? `[${host}]` : urlPart(host);
  // Without the last parameter the driver takes `require` for `verify-full`, which Terraboard's does not.
  return `postgres://${login}@${server}:${port}/${urlPart(name)}?sslmode=${sslmode}&uselibpqcompat=true`;
}

function logWord(word: string | undefined): string | undefined {
  if (word === undefined || variablesIn(word).length > 0) return word;
  return LOG_WORDS.get(word.toLowerCase()) ?? word.toLowerCase();
}

function convert(settings: Terraboard, references: References, notes: string[]): Record<string, unknown> {
  const names = new Set<string>();
  const sources = draftSources(settings, references, notes).map((draft) => ({
    ...draft,
    name: claimName(draft.name, '-', names),
  }));
  const { web, log } = settings;
  const { port = '8080', 'logout-url': logoutUrl } = web;
  notes.push(
    `Terraboard was open to the whole network. To be reached from other machines, listen on 0.0.0.0:${port} ` +
      'and add auth.tokens, or no-auth: true if a proxy guards the port',
  );
  if (web['swagger-port']) notes.push('web.swagger-port is left out: the viewer is at /api/docs on the main port');
  const minutes = settings.database['sync-interval'];
  const configuration = {
    listen: `127.0.0.1:${port}`,
    'base-url': web['base-url'] === '/' ? undefined : web['base-url'],
    'database-url': databaseUrl(settings, references, notes),
    interval: minutes === undefined || minutes === '0' ? undefined : `${minutes}m`,
    log: (log.level ?? log.format) && { level: logWord(log.level), format: logWord(log.format) },
    auth: logoutUrl && { 'logout-url': logoutUrl },
    sources,
  };
  return JSON.parse(JSON.stringify(configuration)) as Record<string, unknown>;
}

/** What is printed must load. Only a value that waits for a variable cannot be judged here. */
function refuseIfInvalid(configuration: Record<string, unknown>, schema: z.ZodType): void {
  const issues = schema.safeParse(configuration, { error: plainMessage }).error?.issues ?? [];
  const problems = issues.flatMap(({ path, message }) => {
    const value = valueAt(configuration, path);
    if (typeof value === 'string' && variablesIn(value).length > 0) return [];
    const source = path[0] === 'sources' ? valueAt(configuration, [...path.slice(0, 2), 'name']) : undefined;
    const name = typeof source === 'string' ? `${keyName(path.slice(2))} of the backend "${source}"` : keyName(path);
    return `${name} ${value === undefined ? 'is missing' : message}`;
  });
  if (problems.length > 0) throw new UsageError(`these settings would not load:\n  ${problems.join('\n  ')}`);
}

/** `schema` is that of Kabang's configuration file. */
export function importTerraboard(
  files: readonly string[],
  environment: NodeJS.ProcessEnv,
  schema: z.ZodType,
): Imported {
  const notes: string[] = [];
  const paths = files.length === 0 && environment.CONFIG_FILE ? [environment.CONFIG_FILE] : files;
  const settings =
    paths.length > 0 ? paths.map((path) => readFile(path, notes)).reduce(merge) : fromVariables(environment);
  const references = new References(variablesIn(JSON.stringify(settings)));
  const configuration = convert(settings, references, notes);
  if (valueAt(configuration, ['sources', 0]) === undefined) {
    const where = paths.length > 0 ? paths.join(', ') : "this shell's variables";
    throw new UsageError(
      `found no backend in ${where}: Terraboard needs an S3 or GCS bucket, or a TFE or GitLab token`,
    );
  }
  refuseIfInvalid(configuration, schema);
  const variables = variablesIn(JSON.stringify(configuration)).map((name) => {
    const meaning = references.meanings.get(name);
    return [name, meaning === undefined ? 'as for Terraboard' : `the value of Terraboard's ${meaning}`] as const;
  });
  return { configuration, variables: Object.fromEntries(variables), notes: [...new Set(notes)] };
}

export function toYaml({ configuration, variables }: Imported): string {
  const needed = Object.entries(variables).map(([name, meaning]) => `#   ${name}: ${meaning}\n`);
  const header =
    needed.length > 0 ? `# Set these variables, or remove the lines that use them:\n${needed.join('')}` : '';
  return header + stringify(configuration, { lineWidth: 0 });
}
