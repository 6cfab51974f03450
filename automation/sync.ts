// What the reconciler needs to know of the sync.
import type { Catalog } from '../fleet/catalog.js';

export interface StateFacts {
  readonly id: string;
  /** Stands for where it is kept, so a renamed source keeps it. */
  readonly key: string;
  /** Its source's key, which changes with what the source selects. */
  readonly source: string;
  /** Changes with each write by Terraform. Undefined while nothing of it is published. */
  readonly version: string | undefined;
  /** Of its content as it was read. */
  readonly digest: string | undefined;
  /** Stands for the release and the settings that it was read by; undefined while its source cannot be listed. */
  readonly rules: string | undefined;
}

export interface Sync {
  /** Undefined while there is none, or it is behind the states. In that same turn, the other answers agree with it. */
  catalog(): Catalog | undefined;
  states(): StateFacts[];
  /** `listed` is false until a source has shown what it holds, and while it cannot be listed. */
  sources(): { key: string; listed: boolean }[];
  /** Why what a state declares cannot be acted on yet, such as "is locked". */
  readonly doubtAbout: (state: string) => string | undefined;
  /** Resolves once every source has been tried again, or when the signal aborts. */
  catchUp(signal: AbortSignal): Promise<void>;
}
