// What the reconciler needs of the store. Records are JSON that automation/ defines, so the store only files them.

export interface KeptHost {
  /** In lower case. */
  host: string;
  /** Null deletes it. */
  record: string | null;
  /** Something is left to do for it, or has gone wrong. */
  open: boolean;
  /** When a removed host is forgotten. */
  expiresAt: number | null;
}

/** Of an automation, a state or a source. */
export interface KeptRecord {
  kind: 'automation' | 'state' | 'source';
  name: string;
  /** Null deletes it. */
  record: string | null;
}

export interface KeptRun {
  id: number;
  automation: string;
  endedAt: number | null;
  record: string;
  /** Redacted. Every text that a play wrote is here, so that new rules can be applied to it. */
  said: { error: string | null; hosts: Record<string, string> };
}

export interface AutomationWrite {
  hosts?: KeptHost[];
  records?: KeptRecord[];
  /** `hosts`, in lower case, come with a new run. */
  run?: KeptRun & { hosts?: string[]; output?: string };
  /** The order that this write carries out. */
  order?: number;
}

export interface RunQuery {
  id?: number;
  automation?: string;
  host?: string;
  running?: boolean;
  before?: number;
  limit: number;
}

/**
 * An automation or a webhook that leaves the configuration is remembered for this long, so that nothing is lost to a
 * rollback, or to a replica that has yet to get it.
 */
export const ABSENCE_MS = 86_400_000;

/** The store itself gives this order, when it finds that it is a copy. */
export const RESTORED_ORDER = '{"kind":"restored"}';

export interface AutomationStore {
  automationRecords(kind: KeptRecord['kind']): Promise<{ name: string; record: string }[]>;
  automationHostNames(): Promise<string[]>;
  automationHosts(which: string[] | 'open'): Promise<{ host: string; record: string }[]>;
  /** The newest first. */
  runs(query: RunQuery): Promise<KeptRun[]>;
  runOutput(id: number): Promise<string>;
  /** The oldest first. */
  automationOrders(): Promise<{ id: number; record: string }[]>;
  /** Any replica may. */
  addAutomationOrder(record: string): Promise<number>;
  /** All or nothing. It fails once another replica has taken over. */
  writeAutomation(term: number, write: AutomationWrite): Promise<void>;
  /** Forgets removed hosts, and the runs that ended before a time or have `keep` newer ones. The newest run stays. */
  expireAutomation(term: number, endedBefore: number, keep: number): Promise<void>;
}
