// What the store keeps of a webhook. Times are milliseconds since the epoch.

/** A stretch of events that the receiver may have missed. */
export interface Gap {
  readonly id: string;
  /** When it was noticed. */
  readonly at: number;
  readonly after: number;
  readonly reason: string;
  /** Whether the receiver has accepted the notice of it. */
  readonly told: boolean;
}

export interface WebhookRecord {
  /** Everything up to it has been accepted. Without one, delivery begins at `time`. */
  readonly cursor?: string;
  /** Of the last event that was accepted, or of the webhook's start. */
  readonly time: number;
  /** While there is no cursor, the first event that is due. If the store loses it, that is a gap. */
  readonly first?: string;
  /** Those that a gap has been noted for. */
  readonly restores: number;
  /** When it left the configuration of the replica that syncs. */
  readonly absentSince?: number;
  readonly gap?: Gap;
  readonly failing?: { readonly since: number; readonly error: string };
}

export interface StoredWebhook {
  readonly name: string;
  readonly record: WebhookRecord;
  /** How often the store was restored or copied since the webhook's start. */
  readonly restores: number;
}
