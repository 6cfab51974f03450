import { ABSENCE_MS } from '../../core/model/automation-store.js';
import type { StoredWebhook, WebhookRecord } from '../../core/model/webhooks.js';
import type { Db } from './tables.js';

export async function readWebhooks(db: Db): Promise<StoredWebhook[]> {
  const rows = await db.selectFrom('webhooks').selectAll().orderBy('name').execute();
  return rows.map((row) => ({ ...row, record: JSON.parse(row.record) as WebhookRecord }));
}

export async function keepOnlyWebhooks(db: Db, names: string[], fresh: WebhookRecord): Promise<void> {
  const kept = new Set<string>();
  for (const { name, record } of await readWebhooks(db)) {
    const { absentSince = fresh.time } = record;
    if (fresh.time - absentSince > ABSENCE_MS) {
      await db.deleteFrom('webhooks').where('name', '=', name).execute();
      continue;
    }
    await writeWebhook(db, name, { ...record, absentSince: names.includes(name) ? undefined : absentSince });
    kept.add(name);
  }
  for (const name of names.filter((each) => !kept.has(each))) {
    await db
      .insertInto('webhooks')
      .values({ name, record: JSON.stringify(fresh), restores: 0 })
      .execute();
  }
}

export async function writeWebhook(db: Db, name: string, record: WebhookRecord): Promise<void> {
  await db
    .updateTable('webhooks')
    .set({ record: JSON.stringify(record) })
    .where('name', '=', name)
    .execute();
}

/** A cursor goes back with its store, so nothing else would show that its receiver has heard of a lost time. */
export async function countRestore(db: Db): Promise<void> {
  await db
    .updateTable('webhooks')
    .set((column) => ({ restores: column('restores', '+', 1) }))
    .execute();
}
