import type { EventFeed } from './journal/feed.js';
import type { StoreLocation } from './store/database.js';
import type { ResourceReader } from './store/reader.js';
import type { SyncParts } from './sync/context.js';
import type { LiveFleet } from './sync/live-fleet.js';
import type { Replica } from './sync/replica.js';
import type { Remote } from './threads.js';

/** The running parts that the API's routes answer from. */
export interface Service extends SyncParts {
  readonly location: StoreLocation;
  readonly reader: Remote<ResourceReader>;
  readonly fleet: LiveFleet;
  readonly events: EventFeed;
  readonly replica: Replica;
}
