// A folder of state files, or a single one.
import { stat } from 'node:fs/promises';
import { basename, dirname, join, resolve } from 'node:path';
import { mapParallel } from '../parallel.js';
import { SourceError, type Listing, type Source, type SourceContext } from '../source.js';
import type { LocalSettings } from './descriptor.js';
import { causeOf, describeState, readState } from './files.js';
import { PARALLEL_CALLS, walk, type Walk } from './walk.js';
import { FolderWatcher } from './watcher.js';

export function openLocal(settings: LocalSettings, context: SourceContext): Source {
  const configured = resolve(context.folder, settings.path);
  let watcher: FolderWatcher | undefined;
  let listedRoot: string | undefined;
  /** Set by `watch`. What to watch is known only once the path has been found. */
  let startWatcher: ((root: string, scope: SourceContext) => FolderWatcher) | undefined;

  /** Asked every time: a folder that is unmounted must not read as one that is empty. */
  async function locate(): Promise<{ root: string; scope: SourceContext }> {
    const stats = await stat(configured).catch((error: unknown) => {
      throw new SourceError(`cannot list the folder ${configured}: ${causeOf(error)}`);
    });
    if (stats.isDirectory()) return { root: configured, scope: context };
    const accepts = (path: string): boolean => path === basename(configured) && context.accepts(path);
    return { root: dirname(configured), scope: { ...context, accepts, enters: () => false } };
  }

  async function find(signal: AbortSignal, paths?: readonly string[]): Promise<Walk & { root: string }> {
    const { root, scope } = await locate();
    listedRoot = root;
    watcher ??= startWatcher?.(root, scope);
    if (!paths) return { root, ...(await walk(root, scope, signal, (folder) => watcher?.follow(folder))) };
    return { root, candidates: paths.filter(scope.accepts).map((path) => ({ path, hasLock: true })), gaps: [] };
  }

  async function list(signal: AbortSignal, paths?: readonly string[]): Promise<Listing> {
    const { root, candidates, gaps } = await find(signal, paths);
    const states = await mapParallel(candidates, PARALLEL_CALLS, ({ path, hasLock }) => {
      signal.throwIfAborted();
      return describeState(root, path, hasLock);
    });
    return { states: states.filter((state) => state !== undefined).sort((a, b) => (a.path < b.path ? -1 : 1)), gaps };
  }

  return {
    showsLocks: true,
    list,
    async read(path, signal) {
      const content = await readState(join(listedRoot ?? (await locate()).root, path), context.maxBytes, signal);
      // It throws if the whole folder has gone.
      if (!content) await locate();
      return content;
    },
    watch(changed, signal) {
      watcher = undefined;
      startWatcher = (root, scope) => new FolderWatcher(root, scope, changed, signal);
      // Watches are set by walking. If this walk fails, so does the next listing, which reports it.
      find(signal).catch(() => undefined);
    },
  };
}
