// SQLite's mark is an empty file beside the store. No copy can have its inode and time of birth, and since each commit
// makes a new one, an older store that is copied over this one names a file that has gone.
import { randomUUID } from 'node:crypto';
import { readdirSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Database } from './driver.js';

const PREFIX = 'store.mark-';

export function marksIn(folder: string | undefined): Pick<Database, 'newMark' | 'hasMark'> {
  if (folder === undefined) return { newMark: async () => ({ value: '' }), hasMark: async () => true };
  const names = (): string[] => readdirSync(folder).filter((name) => name.startsWith(PREFIX));
  const valueOf = (name: string): string => {
    const { ino, birthtimeNs } = statSync(join(folder, name), { bigint: true });
    return `${name} ${ino} ${birthtimeNs}`;
  };
  return {
    async newMark() {
      const earlier = names();
      const name = PREFIX + randomUUID();
      writeFileSync(join(folder, name), '');
      const stored = (): void => earlier.forEach((each) => rmSync(join(folder, each), { force: true }));
      return { value: valueOf(name), stored };
    },
    hasMark: async (_transaction, value) => names().some((name) => valueOf(name) === value),
  };
}
