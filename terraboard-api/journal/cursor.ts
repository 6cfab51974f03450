// A place among the events: one event, or the end of a revision. It names the revision's nonce, so after a restore a
// cursor from the lost part of the journal matches nothing, and no later event has its id.
import type { Only } from '../../core/model/access.js';
import { ApiError } from '../../core/model/errors.js';
import { CURSOR } from '../../core/model/journal.js';
import { timeOf } from '../../core/model/typed-time.js';
import type { Db } from '../store/tables.js';
import { confineHappening, viewOf } from './event-view.js';
import { unpackHappening } from './happenings.js';
import { oldestRevision, revisionNumbered } from './revisions.js';

/** After every event of a revision. */
export const END = 2 ** 31 - 1;

export interface Place {
  revision: number;
  position: number;
}

function gone(cursor: string, why: string): ApiError {
  const remedy = 'Events may have been missed: read the fleet again, and go on from a new cursor.';
  return new ApiError(410, 'Cursor gone', `The store cannot continue from ${cursor}: ${why}. ${remedy}`);
}

export async function placeOf(db: Db, cursor: string, only: Only | undefined): Promise<Place> {
  const [, number, nonce, tag] = CURSOR.exec(cursor) ?? [];
  const revision = Number(number);
  const oldest = await oldestRevision(db);
  const expired = (): ApiError => gone(cursor, `its events begin after ${timeOf(oldest?.time ?? 0)}`);
  if (oldest && revision < oldest.number) throw expired();
  if ((await revisionNumbered(db, revision))?.nonce !== nonce) {
    throw gone(cursor, 'it was restored from an earlier backup, or the cursor is from another store');
  }
  if (tag === undefined) return { revision, position: END };

  const query = db.selectFrom('events').select(['position', 'data']).where('tag', '=', tag);
  const row = await query.where('revision', '=', revision).executeTakeFirst();
  // A tag is a hash of a name, so a confined token could otherwise test guesses at the names of others.
  if (row && (!only || viewOf(confineHappening(unpackHappening(row.data), only)))) {
    return { revision, position: row.position };
  }
  throw revision === oldest?.number ? expired() : gone(cursor, 'it has no such event; a redaction may have removed it');
}
