import { randomBytes } from 'node:crypto';
import { mkdir, open, readdir, rename, rm, writeFile, type FileHandle } from 'node:fs/promises';
import { basename, dirname, join } from 'node:path';

/** A draft's name ends in `.tmp`, so that a file SD pattern such as `*.json` never matches it. */
const DRAFT_SUFFIX = /\.[0-9a-f]{12}\.tmp$/;

/** What a killed process left behind. */
async function removeDrafts(folder: string, stem: string): Promise<void> {
  const drafts = (await readdir(folder)).filter((name) => name !== stem && name.replace(DRAFT_SUFFIX, '') === stem);
  await Promise.all(drafts.map((name) => rm(join(folder, name), { force: true })));
}

/** Makes a rename survive a power cut. Windows and some network file systems cannot. */
async function syncFolder(folder: string): Promise<void> {
  const handle = await open(folder, 'r').catch(() => undefined);
  await handle?.sync().catch(() => undefined);
  await handle?.close();
}

/**
 * Replaces a file so that a reader, or a restart after a crash, finds either all the old content or all the new.
 * Gives the new file, positioned at its end, for the caller to close.
 */
export async function replaceFile(file: string, chunks: Iterable<Buffer>, mode: number): Promise<FileHandle> {
  const folder = dirname(file);
  const stem = `.${basename(file)}`;
  // A folder made for a private file is private too.
  await mkdir(folder, { recursive: true, mode: mode & 0o077 ? 0o777 : 0o700 });
  await removeDrafts(folder, stem);
  const draft = join(folder, `${stem}.${randomBytes(6).toString('hex')}.tmp`);
  const handle = await open(draft, 'wx', mode);
  try {
    // Not narrowed by the umask. File systems without modes refuse this, and need none.
    await handle.chmod(mode).catch(() => undefined);
    await writeFile(handle, chunks);
    await handle.sync();
    await rename(draft, file);
  } catch (error) {
    await handle.close().catch(() => undefined);
    await rm(draft, { force: true });
    throw error;
  }
  await syncFolder(folder);
  return handle;
}
