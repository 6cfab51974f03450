import { watch, type FSWatcher } from 'node:fs';
import { stat } from 'node:fs/promises';
import { basename, join, posix } from 'node:path';
import type { SourceContext } from '../source.js';
import { lockedName } from './files.js';

/**
 * One watch for each folder that a walk enters. Node's recursive watch would also take one for every file, and enter
 * `.terraform` and `node_modules`. A watch only brings the next look forward, so one that fails is left to polling.
 */
export class FolderWatcher {
  readonly #watches = new Map<string, FSWatcher>();

  constructor(
    private readonly root: string,
    private readonly context: SourceContext,
    private readonly changed: (paths?: readonly string[]) => void,
    private readonly signal: AbortSignal,
  ) {
    signal.addEventListener('abort', () => this.#forget(''), { once: true });
  }

  follow(folder: string): void {
    if (this.signal.aborted || this.#watches.has(folder)) return;
    try {
      const watcher = watch(join(this.root, folder), (event, name) => void this.#notice(folder, event, name));
      this.#watches.set(
        folder,
        watcher.unref().on('error', () => this.#forget(folder)),
      );
    } catch {
      // The system has no watches left, or the folder is gone. The next walk tries again.
    }
  }

  #forget(folder: string): void {
    for (const [path, watcher] of this.#watches) {
      if (folder !== '' && path !== folder && !path.startsWith(`${folder}/`)) continue;
      watcher.close();
      this.#watches.delete(path);
    }
  }

  /** A folder that comes or goes asks for a whole listing, whose walk then follows what is there. */
  async #notice(folder: string, event: string, name: string | null): Promise<void> {
    if (name === null) return this.changed();
    const path = posix.join(folder, lockedName(name) ?? name);
    // A watch stays with a folder that is moved or deleted, and reports that under the folder's own name.
    const replaced = folder === '' && name === basename(this.root) ? '' : path;
    if (event === 'rename' && this.#watches.has(replaced)) {
      this.#forget(replaced);
      return this.changed();
    }
    if (this.context.accepts(path)) this.changed([path]);
    if (event !== 'rename' || !this.context.enters(path)) return;
    const stats = await stat(join(this.root, path)).catch(() => undefined);
    if (stats?.isDirectory() && !this.signal.aborted) this.changed();
  }
}
