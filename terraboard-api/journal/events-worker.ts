import { openDatabase, type StoreLocation } from '../store/database.js';
import { snapshotsOf } from '../store/snapshot.js';
import { serveCalls } from '../threads.js';
import { readEvents, type EventQuery } from './events.js';

/** An `EventPage` as JSON, which leaves the request thread nothing to copy piece by piece. */
export interface PageText {
  json: string;
  count: number;
  next: string;
}

export interface EventReader {
  page(query: EventQuery): Promise<PageText>;
}

export default serveCalls(async (location: StoreLocation): Promise<EventReader> => {
  const read = snapshotsOf((await openDatabase(location, 'read')).db, location.type);
  return {
    async page(query) {
      const page = await readEvents(read, query);
      return { json: JSON.stringify(page), count: page.events.length, next: page.next };
    },
  };
});
