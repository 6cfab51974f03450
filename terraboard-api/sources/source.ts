// All that a backend has to offer. Retries, concurrency, settling and last-good logic live in sync/.
import type { SecureContext } from 'node:tls';
import type { Lock } from '../../core/model/status.js';
import type { MemoryBudget } from '../memory.js';

/** The token of a state of which only the lock is there, as before a first apply has written it. */
export const NO_CONTENT = 'none';

export interface ListedState {
  /** The backend's own key or name. */
  readonly path: string;
  readonly workspace: string;
  /** Changes whenever the content does. Without one, the state is downloaded in every cycle. */
  readonly token?: string;
  readonly lock?: Lock;
}

export interface Listing {
  readonly states: readonly ListedState[];
  /** Why parts of the source could not be listed. While there are any, no absent state counts as gone. */
  readonly gaps?: readonly string[];
}

export interface StateContent {
  readonly bytes: Uint8Array;
  /** The backend's own id for this version, where it keeps versions. */
  readonly version?: string;
  readonly modifiedAt?: Date;
  /** Who wrote this version, where the backend records that. It is never inferred, such as from a lock. */
  readonly author?: string;
}

export interface BackendVersion {
  readonly id: string;
  readonly modifiedAt?: Date;
  /** As in `StateContent`. */
  readonly author?: string;
}

/** A source only reads: it never writes a state and never takes a lock. */
export interface Source {
  readonly showsLocks: boolean;
  /** Nothing else can be kept there. So what is not a state is a failure, such as a gateway's answer, and no stray file. */
  readonly holdsOnlyStates?: boolean;
  /**
   * Every state that `SourceContext.accepts`. Locks are looked at before tokens or with them, never after: an unchanged
   * token then proves that the content was there while the state was unlocked. With `paths`, others may be left out.
   */
  list(signal: AbortSignal, paths?: readonly string[]): Promise<Listing>;
  /** The current content, or that of one version; undefined if there is none. */
  read(path: string, signal: AbortSignal, version?: string): Promise<StateContent | undefined>;
  /** Up to `limit` versions, newest first. */
  versions?(path: string, signal: AbortSignal, limit: number): Promise<BackendVersion[]>;
  /** Calls back, until the signal aborts, when these paths (or, with none, any) may have changed. It never throws. */
  watch?(changed: (paths?: readonly string[]) => void, signal: AbortSignal): void;
  close?(): Promise<void>;
}

export interface SourceContext {
  /** Applies `include` and `exclude`. */
  readonly accepts: (path: string) => boolean;
  /** False for a folder, schema or project in which nothing could be accepted: it need not be looked at. */
  readonly enters: (folder: string) => boolean;
  /** A larger state is refused with `tooLarge`, before all of it is in memory. */
  readonly maxBytes: number;
  /** For a listing that downloads states. Reads are admitted by their caller. */
  readonly memory: MemoryBudget;
  /** Relative paths in the settings start here. */
  readonly folder: string;
  /** From `ca-file`, `cert-file` and `key-file`. Ask for each new connection: the files may be renewed. */
  readonly secureContext: () => SecureContext | undefined;
}

/** Its message names the operation, the cause and the permission likely missing, and never a credential. */
export class SourceError extends Error {
  override readonly name = 'SourceError';

  constructor(
    message: string,
    /** Present if trying again soon may help; `afterMs` comes from Retry-After. */
    readonly retry?: { readonly afterMs?: number },
  ) {
    super(message);
  }
}

export function tooLarge(maxBytes: number): SourceError {
  return new SourceError(`it is larger than the limit of ${maxBytes / 2 ** 20} MiB (max-state-mib)`);
}
