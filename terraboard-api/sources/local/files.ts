// One state on disk: its lock, its change token and its content.
import { constants, type BigIntStats, type Stats } from 'node:fs';
import { lstat, open, realpath, stat } from 'node:fs/promises';
import { basename, dirname, join } from 'node:path';
import { messageOf } from '../../../core/model/errors.js';
import type { Lock } from '../../../core/model/status.js';
import { MAX_LOCK_BYTES, parseLock } from '../lock.js';
import { needRoom } from '../room.js';
import { NO_CONTENT, SourceError, tooLarge, type ListedState, type StateContent } from '../source.js';

/** The coarsest timestamps in use: those of FAT, and of some network shares. */
const TIMESTAMP_GRANULARITY_MS = 2000;

const CAUSES: Record<string, string> = {
  EACCES: 'permission denied; the user that runs Kabang needs read access',
  ELOOP: 'its symbolic links form a loop',
  ENOENT: 'it does not exist',
};

function codeOf(error: unknown): string {
  return (error as NodeJS.ErrnoException).code ?? '';
}

export function isAbsence(error: unknown): boolean {
  return ['ENOENT', 'ENOTDIR'].includes(codeOf(error));
}

export function causeOf(error: unknown): string {
  return CAUSES[codeOf(error)] ?? messageOf(error);
}

/** The state that a file of this name locks, if it is a lock. */
export function lockedName(name: string): string | undefined {
  return /^\.(.+)\.lock\.info$/s.exec(name)?.[1];
}

export function lockName(state: string): string {
  return `.${state.replace(/^\./, '')}.lock.info`;
}

function entryAt(path: string): Promise<Stats | undefined> {
  return lstat(path).catch(() => undefined);
}

async function readLimited(file: string, maxBytes: number, signal?: AbortSignal): Promise<StateContent> {
  // Without O_NONBLOCK, a named pipe would take one of Node's four I/O threads for good.
  const handle = await open(file, constants.O_RDONLY | constants.O_NONBLOCK);
  try {
    const stats = await handle.stat();
    if (!stats.isFile()) throw new Error('it is not a regular file');
    if (stats.size > maxBytes) throw tooLarge(maxBytes);
    needRoom(signal, stats.size);
    return { bytes: await handle.readFile(), modifiedAt: stats.mtime };
  } finally {
    await handle.close();
  }
}

async function lockBeside(file: string): Promise<Lock | undefined> {
  const sidecar = join(dirname(file), lockName(basename(file)));
  if (!(await lstat(sidecar).catch(() => undefined))) return undefined;
  // Terraform makes it readable by its owner only. That it is there is enough.
  return readLimited(sidecar, MAX_LOCK_BYTES).then(
    ({ bytes }) => parseLock(bytes),
    () => ({}),
  );
}

/**
 * A rewrite of the same size within one tick of the file system's clock changes nothing in `stats`. So a token is
 * marked while that can still happen, and the state is read once more when the mark goes.
 */
function tokenOf(stats: BigIntStats, lookedAt: number): string {
  const fresh = Math.abs(lookedAt - Number(stats.ctimeMs)) < TIMESTAMP_GRANULARITY_MS;
  return `${stats.ino}:${stats.size}:${stats.mtimeNs}:${stats.ctimeNs}${fresh ? ':fresh' : ''}`;
}

/** Undefined if nothing is there. What cannot be looked at is listed without a token, and reading it says why. */
export async function describeState(root: string, path: string, mayBeLocked = true): Promise<ListedState | undefined> {
  const file = join(root, path);
  const workspace = /(?:^|\/)terraform\.tfstate\.d\/([^/]+)\/[^/]+$/.exec(file)?.[1] ?? 'default';
  let lock = mayBeLocked ? await lockBeside(file) : undefined;
  const lookedAt = Date.now();
  let stats: BigIntStats | undefined;
  try {
    stats = await lstat(file, { bigint: true });
    if (stats.isSymbolicLink()) {
      lock ??= await lockBeside(await realpath(file));
      stats = await stat(file, { bigint: true });
    }
    return stats.isDirectory() ? undefined : { path, workspace, lock, token: tokenOf(stats, lookedAt) };
  } catch (error) {
    if (stats || !isAbsence(error)) return { path, workspace, lock };
    // The lock of `.name` is called like that of `name`.
    const isAwaited = lock && !(await entryAt(join(dirname(file), `.${basename(file)}`)));
    return isAwaited ? { path, workspace, lock, token: NO_CONTENT } : undefined;
  }
}

export async function readState(
  file: string,
  maxBytes: number,
  signal: AbortSignal,
): Promise<StateContent | undefined> {
  try {
    return await readLimited(file, maxBytes, signal);
  } catch (error) {
    if (error instanceof SourceError) throw error;
    if (!isAbsence(error)) throw new SourceError(`cannot read ${file}: ${causeOf(error)}`);
    const entry = await entryAt(file);
    if (entry?.isSymbolicLink()) throw new SourceError(`cannot read ${file}: it is a link to a file that is missing`);
    return (await lockBeside(file)) && { bytes: new Uint8Array() };
  }
}
