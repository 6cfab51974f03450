// What differs between the two databases. Everything else is the same SQL.
import type { Db } from './tables.js';

/** `write` creates and migrates the store; `read` changes nothing. */
export type Access = 'read' | 'write';

/** Something that a backup does not carry along. The store notes it with each commit, so a copy no longer matches. */
export interface Mark {
  readonly value: string;
  /** Call it once the value is stored. Earlier marks then stop matching. */
  readonly stored?: () => void;
}

export interface Database {
  readonly db: Db;
  /** Whether this connection holds the right to sync, taking it if it is free. */
  holdLock(): Promise<boolean>;
  releaseLock(): Promise<void>;
  newMark(transaction: Db): Promise<Mark>;
  hasMark(transaction: Db, value: string): Promise<boolean>;
  /** Removes what deleted rows have left in the files. */
  scrub(): Promise<void>;
  close(this: void): Promise<void>;
}
