import { rmSync, writeFileSync } from 'node:fs';
import { tempFolder } from '../../support/files.js';
import { start } from '../../support/processes.js';

const MIB = 64;

/**
 * A small disk that can really be filled: a tmpfs in a mount namespace of its own, which only processes started `via`
 * it see. Undefined where the system allows no such namespace.
 */
export async function smallDisk() {
  const folder = tempFolder();
  const mount = `mount -t tmpfs -o size=${MIB}m tmpfs "$0" && echo mounted && exec cat`;
  const holder = start('unshare', ['--map-root-user', '--mount', 'sh', '-c', mount, folder], { stdio: 'pipe' });
  const mounted = holder.until(() => holder.output.stdout.includes('mounted'));
  if (!(await Promise.race([mounted, holder.exited.then(() => false)]).catch(() => false))) return undefined;

  const outside = `/proc/${holder.child.pid}/root${folder}`;
  const filler = `${outside}/filler`;
  return {
    folder,
    /** The same folder, for a process that was not started `via` it. */
    outside,
    via: ['nsenter', '--target', String(holder.child.pid), '--user', '--mount', '--preserve-credentials'],
    fill() {
      try {
        writeFileSync(filler, Buffer.alloc(MIB * 2 ** 20));
      } catch (error) {
        if ((error as NodeJS.ErrnoException).code === 'ENOSPC') return;
      }
      throw new Error('the disk did not fill');
    },
    free: () => rmSync(filler),
  };
}
