// The reconciler's tables. core/model/automation-store.ts says what each function is for.
import type {
  AutomationStore,
  AutomationWrite,
  KeptRecord,
  KeptRun,
  RunQuery,
} from '../../core/model/automation-store.js';
import type { Redactor } from '../state/redact.js';
import { compress, decompress } from './packing.js';
import { keyBatches, type Db } from './tables.js';

type Answer<Name extends keyof AutomationStore> = ReturnType<AutomationStore[Name]>;

export function records(db: Db, kind: KeptRecord['kind']): Answer<'automationRecords'> {
  return db.selectFrom('automation_records').select(['name', 'record']).where('kind', '=', kind).execute();
}

export async function hostNames(db: Db): Promise<string[]> {
  return (await db.selectFrom('automation_hosts').select('host').execute()).map(({ host }) => host);
}

export async function hosts(db: Db, which: string[] | 'open'): Answer<'automationHosts'> {
  const all = db.selectFrom('automation_hosts').select(['host', 'record']);
  if (which === 'open') return all.where('open', '=', 1).execute();
  return (await Promise.all(keyBatches(which).map((names) => all.where('host', 'in', names).execute()))).flat();
}

export async function runs(db: Db, { id, automation, host, running, before, limit }: RunQuery): Promise<KeptRun[]> {
  let query = db.selectFrom('runs').select(['id', 'automation', 'ended_at as endedAt', 'record', 'said']);
  if (id !== undefined) query = query.where('id', '=', id);
  if (before !== undefined) query = query.where('id', '<', before);
  if (automation !== undefined) query = query.where('automation', '=', automation);
  if (running) query = query.where('ended_at', 'is', null);
  if (host !== undefined)
    query = query.where('id', 'in', db.selectFrom('run_hosts').select('run').where('host', '=', host));
  const rows = await query.orderBy('id', 'desc').limit(limit).execute();
  return rows.map((row) => ({ ...row, said: JSON.parse(row.said) as KeptRun['said'] }));
}

export async function output(db: Db, id: number): Promise<string> {
  const row = await db.selectFrom('runs').select('output').where('id', '=', id).executeTakeFirst();
  return row?.output ? decompress(row.output) : '';
}

export function orders(db: Db): Answer<'automationOrders'> {
  return db.selectFrom('automation_orders').selectAll().orderBy('id').execute();
}

export async function addOrder(db: Db, record: string): Promise<number> {
  return (await db.insertInto('automation_orders').values({ record }).returning('id').executeTakeFirstOrThrow()).id;
}

async function writeRun(db: Db, run: NonNullable<AutomationWrite['run']>): Promise<void> {
  const { id, automation, record } = run;
  const kept = run.output === undefined ? {} : { output: compress(run.output) };
  const columns = { automation, record, ended_at: run.endedAt, said: JSON.stringify(run.said), ...kept };
  await db
    .insertInto('runs')
    .values({ id, ...columns })
    .onConflict((conflict) => conflict.column('id').doUpdateSet(columns))
    .execute();
  if (run.hosts)
    await db
      .insertInto('run_hosts')
      .values(run.hosts.map((host) => ({ host, run: id })))
      .execute();
}

export async function write(db: Db, change: AutomationWrite): Promise<void> {
  for (const batch of keyBatches(change.hosts ?? [])) {
    await db
      .deleteFrom('automation_hosts')
      .where(
        'host',
        'in',
        batch.map(({ host }) => host),
      )
      .execute();
    const rows = batch.flatMap(({ host, record, open, expiresAt }) =>
      record === null ? [] : { host, record, open: Number(open), expires_at: expiresAt },
    );
    if (rows.length > 0) await db.insertInto('automation_hosts').values(rows).execute();
  }
  for (const { kind, name, record } of change.records ?? []) {
    await db.deleteFrom('automation_records').where('kind', '=', kind).where('name', '=', name).execute();
    if (record !== null) await db.insertInto('automation_records').values({ kind, name, record }).execute();
  }
  if (change.run) await writeRun(db, change.run);
  if (change.order !== undefined) await db.deleteFrom('automation_orders').where('id', '=', change.order).execute();
}

export async function expire(db: Db, endedBefore: number, keep: number): Promise<void> {
  await db.deleteFrom('automation_hosts').where('expires_at', '<', Date.now()).execute();
  const [newest] = await runs(db, { limit: 1 });
  const old = db
    .selectFrom('runs')
    .select('id')
    .where('ended_at', 'is not', null)
    .where('id', '<', newest?.id ?? 0)
    .where((row) => row.or([row('ended_at', '<', endedBefore), row('id', '<=', (newest?.id ?? 0) - keep)]));
  await db.deleteFrom('run_hosts').where('run', 'in', old).execute();
  await db.deleteFrom('runs').where('id', 'in', old).execute();
}

/** Line by line, so that a secret costs at most its line. */
export function redactLines(redactor: Redactor, text: string): string {
  const attributes = { lines: text.split('\n') };
  redactor.resource({ mode: 'managed', type: 'run', attributes });
  return [attributes.lines].flat().join('\n');
}

export async function redactRun(db: Db, id: number, redactor: Redactor): Promise<void> {
  const [run] = await runs(db, { id, limit: 1 });
  if (!run) return;
  const { error, hosts: errors } = run.said;
  const said = {
    error: error && redactLines(redactor, error),
    hosts: Object.fromEntries(Object.entries(errors).map(([host, text]) => [host, redactLines(redactor, text)])),
  };
  await writeRun(db, { ...run, said, output: redactLines(redactor, await output(db, id)) });
}
