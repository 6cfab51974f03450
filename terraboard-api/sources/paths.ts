// Which paths of a source are states: its `include` and `exclude` globs, over the defaults of its type.
import { basename } from 'node:path';
import picomatch from 'picomatch';
import type { SourceSettings } from './settings.js';
import type { SourceContext } from './source.js';

type PathFilter = Pick<SourceContext, 'accepts' | 'enters'>;

const OPTIONS = { dot: true, nonegate: true, flags: 's' };

/** As in .gitignore: a glob without a slash applies at any depth, and one that ends in a slash is a folder. */
function anchor(glob: string): string {
  const rooted = glob.slice(0, -1).includes('/') ? glob.replace(/^\.?\//, '') : `**/${glob}`;
  return rooted.endsWith('/') ? `${rooted}**/*` : rooted;
}

/** These hold stale copies, so a wildcard does not reach them: a glob has to name them. */
function isSetAside(name: string, isFolder: boolean): boolean {
  return isFolder ? name.startsWith('.') || name === 'node_modules' : name === 'errored.tfstate';
}

function including(glob: string, setsAside: boolean): PathFilter {
  const matches = picomatch(glob, OPTIONS);
  const spelledOut = glob.split('/').filter((part) => part && !part.startsWith('*'));
  const names = picomatch(spelledOut, OPTIONS);
  const base = `${picomatch.scan(glob, { unescape: true }).base}/`.replace(/^\/$/, '');

  function reaches(path: string, isFolder: boolean): boolean {
    if (!setsAside) return true;
    const parts = path.split('/');
    return parts.every((part, at) => !isSetAside(part, isFolder || at < parts.length - 1) || names(part));
  }

  return {
    accepts: (path) => matches(path) && reaches(path, false),
    enters: (folder) => (base.startsWith(`${folder}/`) || `${folder}/`.startsWith(base)) && reaches(folder, true),
  };
}

/** What excludes a folder excludes all that is in it. A glob for a folder spares a state of that name. */
function excluding(glob: string): PathFilter {
  const stem = glob.replace(/\/\*\*(?:\/\*)?$/, '') || '**';
  const [isIt, isInside] = [picomatch(stem, OPTIONS), picomatch(`${stem}/**/*`, OPTIONS)];
  return {
    accepts: (path) => !isInside(path) && !(stem === glob && isIt(path)),
    enters: (folder) => !isInside(folder) && !isIt(folder),
  };
}

function defaultGlobs(settings: SourceSettings): string[] {
  if (settings.type === 'gcs') return ['*.tfstate'];
  if (settings.type !== 'local') return [];
  // `path` may be a single state, whatever its name.
  return ['*.tfstate', `/${basename(settings.path).replace(/[^\p{L}\p{N}._ -]/gu, '\\$&')}`];
}

export function pathFilter(settings: SourceSettings): PathFilter {
  const globs = settings.include?.length ? settings.include : defaultGlobs(settings);
  const included = globs.map((glob) => including(anchor(glob), settings.type === 'local'));
  const holdsFiles = ['local', 's3', 'azurerm', 'gcs'].includes(settings.type);
  const excluded = (settings.exclude ?? []).map((glob) => excluding(anchor(glob)));

  function passes(test: keyof PathFilter, path: string): boolean {
    // A key may hold "./" and "../", as Terragrunt's do, and no wildcard would match those.
    const plain = path.replace(/(?<=^|\/)\.\.?\//g, '');
    if (!excluded.every((filter) => filter[test](plain))) return false;
    return included.length === 0 || included.some((filter) => filter[test](plain));
  }

  return {
    accepts: (path) => !(holdsFiles && path.endsWith('.backup')) && passes('accepts', path),
    enters: (folder) => passes('enters', folder),
  };
}
