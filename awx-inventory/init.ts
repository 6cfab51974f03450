// Writes the files of project/ into a user's AWX project, and upgrades them later.
import { hash } from 'node:crypto';
import {
  chmodSync,
  existsSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  renameSync,
  statSync,
  writeFileSync,
} from 'node:fs';
import { dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';

const TEMPLATES = fileURLToPath(new URL('project', import.meta.url));
const SCRIPT = 'inventory.py';
/** It holds the user's filters: replacing it would widen their inventory. */
const USERS_FILE = 'kabang.yml';

/** A file's last line says who wrote it and what it held, so that an edit can be told from an older release. */
const STAMP = /\n(?:#|<!--) Written by kabang (\S+), sha256 ([0-9a-f]{16})(?: -->)?\n*$/;

type Action = 'created' | 'updated' | 'unchanged' | 'kept' | 'replaced';

export interface Written {
  path: string;
  action: Action;
}

interface Step extends Written {
  template: string;
  /** Why replacing the file needs consent. */
  objection?: string;
}

function digest(text: string): string {
  return hash('sha256', text).slice(0, 16);
}

function stamped({ path, template }: Step, version: string): string {
  if (path === USERS_FILE) return template;
  const stamp = `Written by kabang ${version}, sha256 ${digest(template)}`;
  return `${template}\n${path.endsWith('.md') ? `<!-- ${stamp} -->` : `# ${stamp}`}\n`;
}

function planFile(folder: string, path: string, version: string): Step {
  const file = { path, template: readFileSync(join(TEMPLATES, path), 'utf8') };
  const target = join(folder, path);
  if (!existsSync(target)) return { ...file, action: 'created' };
  if (!statSync(target).isFile()) throw new Error(`${target} is in the way: it is not a file. Nothing was written`);
  const saved = readFileSync(target, 'utf8');
  // Git and editors on Windows add these; they are not edits.
  const text = saved.replace(/^\uFEFF/, '').replaceAll('\r\n', '\n');
  const [, writer, written] = STAMP.exec(text) ?? [];
  const body = text.replace(STAMP, '');
  // But a script with either of them does not start.
  if (body === file.template) return { ...file, action: path === SCRIPT && saved !== text ? 'updated' : 'unchanged' };
  if (path === USERS_FILE) return { ...file, action: 'kept' };
  if (!writer || written !== digest(body)) return { ...file, action: 'replaced', objection: 'has changes of its own' };
  const newer = writer.localeCompare(version, 'en', { numeric: true }) > 0;
  return newer
    ? { ...file, action: 'replaced', objection: `is from kabang ${writer}` }
    : { ...file, action: 'updated' };
}

function replaceFile(target: string, text: string): void {
  mkdirSync(dirname(target), { recursive: true });
  const draft = `${target}.${process.pid}.tmp`;
  writeFileSync(draft, text);
  renameSync(draft, target);
}

/** If any file needs consent, none is written: the plugin and its client must come from one release. */
export function initProject(folder: string, { version, force }: { version: string; force: boolean }): Written[] {
  if (existsSync(folder) && !statSync(folder).isDirectory()) throw new Error(`${folder} is not a folder`);
  const steps = readdirSync(TEMPLATES, { recursive: true, encoding: 'utf8' })
    .filter((path) => statSync(join(TEMPLATES, path)).isFile())
    .sort()
    .map((path) => planFile(folder, path, version));

  const objections = steps.flatMap(({ path, objection }) => (objection ? `  ${join(folder, path)} ${objection}` : []));
  if (objections.length > 0 && !force) {
    throw new Error(`Nothing was written, because\n${objections.join('\n')}\nMove such files away, or pass --force.`);
  }

  for (const step of steps.filter(({ action }) => action !== 'unchanged' && action !== 'kept')) {
    replaceFile(join(folder, step.path), stamped(step, version));
  }
  const script = join(folder, SCRIPT);
  const { mode } = statSync(script);
  // Executable for whoever may read it.
  if (!(mode & 0o100)) chmodSync(script, mode | ((mode & 0o444) >> 2));
  return steps.map(({ path, action }) => ({ path, action }));
}
