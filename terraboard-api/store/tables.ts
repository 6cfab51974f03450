import type { Generated, Kysely } from 'kysely';

/** The tables as of the newest migration. Times are milliseconds since the epoch. */
export interface Tables {
  /** One row. */
  head: {
    format: number;
    /** Raised by each process that takes over the sync; a write under an older term is refused. */
    term: number;
    /** Raised by every commit, so that a replica can ask for what it lacks. */
    sequence: number;
    /** The fingerprint of the redaction rules that everything stored has been through. */
    redaction: string;
    adopt_machines: number;
    /** Tells this store from a copy of it: see driver.ts. Empty until the first commit. */
    mark: string;
  };
  /** The latest revisions. The nonce tells a number from its reuse after a backup was restored. */
  revisions: { number: number; nonce: string };
  sources: { name: string; record: string; requested: Generated<number> };
  states: {
    id: string;
    source: string;
    path: string;
    record: string;
    /** The current version's row. */
    version: number | null;
    /** The published declarations and machines, compressed: all that a restart has to read. */
    discovery: Uint8Array | null;
    sequence: number;
    /** When what the resource API says of it last changed. */
    revision: number;
    /** The number of versions that the backend was last asked for; 0 after each change. */
    backfilled: Generated<number>;
  };
  versions: {
    id: Generated<number>;
    state: string;
    /** Of the redacted content. */
    digest: string;
    /** The backend's id for it, or else its digest. */
    name: string;
    lineage: string | null;
    serial: number | null;
    terraform_version: string | null;
    resource_count: number;
    modified_at: number;
    /** Null for a version that was fetched from the backend's history. */
    published_at: number | null;
    /** Null while it is current. */
    superseded_at: number | null;
    /** The hashes of its instances, in order. */
    instances: Uint8Array;
    outputs: Uint8Array;
    summary: Uint8Array;
  };
  /** Every id of the backend's that has been tried. Without a version, it was unreadable or has expired. */
  backend_versions: { state: string; name: string; version: number | null };
  /** The instances that one version added to its state's history, compressed together. */
  packs: { id: Generated<number>; state: string; hashes: Uint8Array; data: Uint8Array };
  lineages: { id: Generated<number>; lineage: string; created_at: number };
  plans: {
    id: Generated<number>;
    lineage: string;
    created_at: number;
    /** JSON: what the submitter said about it. */
    details: string;
    redaction: string;
    data: Uint8Array;
  };
}

export type Db = Kysely<Tables>;

/** Text from a state as a key. PostgreSQL stores no NUL and indexes no long text. */
export function asKey(text: string): string {
  return text.slice(0, 512).toWellFormed().replaceAll('\0', '\uFFFD');
}

/** Well under the number of parameters that either database takes in one statement. */
const KEYS_PER_QUERY = 1000;

export function keyBatches<Key>(keys: readonly Key[]): Key[][] {
  const length = Math.ceil(keys.length / KEYS_PER_QUERY);
  return Array.from({ length }, (_, at) => keys.slice(at * KEYS_PER_QUERY, (at + 1) * KEYS_PER_QUERY));
}
