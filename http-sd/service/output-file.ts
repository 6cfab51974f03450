import { readFile, realpath, stat } from 'node:fs/promises';
import { replaceFile } from './replace-file.js';

/** Prometheus usually runs as another user. */
const NEW_FILE_MODE = 0o644;

/** Makes a file SD document hold `bytes`. If it already does it is left alone, since Prometheus watches it. */
export async function writeOutput(path: string, bytes: Buffer): Promise<void> {
  // A link stays a link, and the file keeps its mode.
  const file = await realpath(path).catch(() => path);
  const existing = await stat(file).catch(() => undefined);
  if (existing && !existing.isFile()) throw new Error('it is not a regular file');
  if (existing?.size === bytes.length && bytes.equals(await readFile(file))) return;
  const handle = await replaceFile(file, [bytes], existing ? existing.mode & 0o777 : NEW_FILE_MODE);
  await handle.close();
}
