// Which paths of a source are states: its `include` and `exclude` globs, over the defaults of its type.
import picomatch from 'picomatch';
import type { PathRules } from './backend.js';
import type { CommonSettings } from './settings.js';
import type { SourceContext } from './source.js';

type PathFilter = Pick<SourceContext, 'accepts' | 'enters'>;

const OPTIONS = { dot: true, nonegate: true, flags: 's' };

/** As in .gitignore: a glob without a slash applies at any depth, and one that ends in a slash is a folder. */
function anchor(glob: string): string {
  const rooted = glob.slice(0, -1).includes('/') ? glob.replace(/^\.?\//, '') : `**/${glob}`;
  return rooted.endsWith('/') ? `${rooted}**/*` : rooted;
}

function including(glob: string, { isSetAside }: PathRules): PathFilter {
  const matches = picomatch(glob, OPTIONS);
  const spelledOut = glob.split('/').filter((part) => part && !part.startsWith('*'));
  const names = picomatch(spelledOut, OPTIONS);
  const base = `${picomatch.scan(glob, { unescape: true }).base}/`.replace(/^\/$/, '');

  function reaches(path: string, isFolder: boolean): boolean {
    if (!isSetAside) return true;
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

/** A key may hold "./" and "../", as Terragrunt's do, and no wildcard would match those. */
function withoutDots(path: string): string {
  return path.replace(/(?<=^|\/)\.\.?\//g, '');
}

export function pathFilter(
  settings: CommonSettings,
  rules: PathRules = {},
): PathFilter & { excludes: (path: string) => boolean } {
  const globs = settings.include?.length ? settings.include : (rules.include ?? []);
  const included = globs.map((glob) => including(anchor(glob), rules));
  const excluded = (settings.exclude ?? []).map((glob) => excluding(anchor(glob)));

  function passes(test: keyof PathFilter, path: string): boolean {
    const plain = withoutDots(path);
    if (!excluded.every((filter) => filter[test](plain))) return false;
    return included.length === 0 || included.some((filter) => filter[test](plain));
  }

  return {
    accepts: (path) => !(rules.holdsFiles && path.endsWith('.backup')) && passes('accepts', path),
    enters: (folder) => passes('enters', folder),
    excludes: (path) => excluded.some(({ accepts }) => !accepts(withoutDots(path))),
  };
}
