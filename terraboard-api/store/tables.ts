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
    /** While other rules are being applied: their fingerprint, a space, and the id of the last state that is done. */
    redacting: string | null;
    adopt_machines: number;
    /** Tells this store from a copy of it: see driver.ts. Empty until the first commit. */
    mark: string;
    /** The revision up to which `events` has been worked out from the journal. */
    replayed: number;
    /** The revision at which redaction last rewrote the journal. What was read from it before that is out of date. */
    rewritten: number;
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
    /** The version that was current when the redaction rules last changed, until the state is read again. */
    redacted_again: number | null;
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
    /** Whom the backend names for it. For a version that was published, the journal says who wrote it. */
    author: string | null;
    resource_count: number;
    modified_at: number;
    /** Null for a version that was fetched from the backend's history. */
    published_at: number | null;
    /** Null while it is current. */
    superseded_at: number | null;
    /** The hashes of its instances, in order. */
    instances: Uint8Array;
    outputs: Uint8Array;
    /** Its deposed objects, if it has any. */
    deposed: Uint8Array | null;
    summary: Uint8Array;
  };
  /** Every id of the backend's that has been tried. Without a version, it was unreadable or has expired. */
  backend_versions: { state: string; name: string; version: number | null };
  /** The instances that one version added to its state's history, compressed together. */
  packs: { id: Generated<number>; state: string; hashes: Uint8Array; data: Uint8Array };
  /** Every revision that the journal can answer for. Times never fall as numbers rise. */
  journal_revisions: { number: number; nonce: string; time: number };
  /** The sources' records as JSON, and the settings, from each revision at which they changed. */
  journal_sources: { revision: number; records: string; adopt_machines: number };
  /** A row for each publication of a state. */
  journal: {
    id: Generated<number>;
    /** The one that it made; if it changed no answer, the one before it. */
    revision: number;
    time: number;
    state: string;
    record: string;
    /** The row of the version. It is null while nothing is published. */
    version: number | null;
    /** 1 if `declarations` is all that the state publishes. Otherwise that is a patch, or null for no change. */
    whole: number;
    declarations: Uint8Array | null;
    /** 1 for what a source already held when it was first read. */
    baseline: number;
    /** 1 if an apply caused it. Only then do its events name the version's author. */
    written: number;
    /** The id under which its earlier entries are, if its source was renamed. */
    renamed_from: string | null;
  };
  /** A row for each host or application that a revision changed. All of it can be worked out again from the journal. */
  events: {
    revision: number;
    position: number;
    /** The end of the event's id. It follows from what changed, not from `position`, so working it out again keeps it. */
    tag: string;
    /** In lower case. Null for an application. */
    host: string | null;
    /** The host's IP addresses before and after, each between spaces. */
    addresses: string;
    data: Uint8Array;
  };
  /** These five are the reconciler's: see core/model/automation-store.ts. */
  automation_records: { kind: string; name: string; record: string };
  automation_hosts: { host: string; open: number; expires_at: number | null; record: string };
  automation_orders: { id: Generated<number>; record: string };
  runs: {
    id: number;
    automation: string;
    ended_at: number | null;
    record: string;
    said: string;
    output: Uint8Array | null;
  };
  run_hosts: { host: string; run: number };
  /** Each webhook's place among the events. */
  webhooks: { name: string; record: string; restores: number };
  lineages: { id: Generated<number>; lineage: string; created_at: number };
  plans: {
    id: Generated<number>;
    lineage: string;
    created_at: number;
    /** JSON: what the submitter said about it. */
    details: string;
    /** The id of the state that the submitter named. */
    state: string | null;
    /** JSON: what it would do, for lists. */
    summary: string;
    /** JSON: where its secrets change. Null if it was stored in format 1, which did not look. */
    secrets: string | null;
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
