// Applies changed redaction rules to what is already stored. Each step can be repeated, so a crash loses nothing.
//
// It takes two steps. The rules are applied at once, but a stored version has lost the secrets that were hidden in it,
// so they cannot find the copies of those. When the state is next read, what the reading hides shows what to look for.
import { REDACTED } from '../../core/model/formats.js';
import type { Machine } from '../../core/model/resources.js';
import { withSeniority } from '../../fleet/adopt.js';
import type { Declarations } from '../../fleet/holding.js';
import { redactJournal, type Redact } from '../journal/redact.js';
import { isAnsibleResource } from '../state/ansible-resources.js';
import { discover } from '../state/discover.js';
import { asObject } from '../state/json.js';
import type { Leak } from '../state/leaks.js';
import { createRedactor, type Redactor } from '../state/redact.js';
import type { ReadingRules } from '../state/rules.js';
import { redactRun } from './automation.js';
import { packDeclarations, unpackDeclarations } from './declarations.js';
import { writeCommit } from './ledger.js';
import { resourcesIn, type PackedVersion } from './packing.js';
import type { StateRecord } from './records.js';
import { redactPlan } from './redact-plans.js';
import { contentOf, leaksBetween, redactVersion } from './redact-versions.js';
import { dropUnusedInstances } from './retention.js';
import type { Db } from './tables.js';
import { addInstances, contentColumns, type ReadAgain } from './versions.js';

/** Runs work in a transaction of its own. */
type Transact = (work: (db: Db) => Promise<void>) => Promise<void>;

function redactMachine(machine: Machine, redactor: Redactor, known: readonly string[]): Machine {
  const { address, module, type, resource_name, name, ids, ips, tags } = machine;
  const attributes = structuredClone({ name, ids, ips, tags });
  const resource = { address, module, type, name: resource_name, index: null, tainted: false, attributes };
  redactor.again({ resources: [{ ...resource, mode: 'managed' }], outputs: [] }, known);
  const isShown = (text: string): boolean => text !== REDACTED && !known.includes(text);
  // A rule may have replaced a whole list, or all the tags.
  return {
    ...machine,
    name: attributes.name !== null && isShown(attributes.name) ? attributes.name : null,
    ids: [attributes.ids].flat().filter(isShown),
    ips: [attributes.ips].flat().filter(isShown),
    tags: Object.fromEntries(
      Object.entries(asObject(attributes.tags) as Machine['tags']).filter(([, text]) => text !== REDACTED),
    ),
  };
}

function redactDeclarations(published: Declarations, redactor: Redactor, known: readonly string[]): Declarations {
  // Unpacked resources share members, and redaction works in place.
  const resources = published.resources.map((each) => structuredClone(each));
  redactor.again({ resources, outputs: [] }, known);
  return { resources, machines: published.machines.map((each) => redactMachine(each, redactor, known)) };
}

/** The secrets among `leaks` that stood in a version's declarations or machines. */
function publishedAmong(leaks: readonly Leak[], { packs }: PackedVersion, rules: ReadingRules): string[] {
  const { resources, machines } = discover(resourcesIn(packs), rules.machines);
  const addresses = new Set([...resources, ...machines].map(({ address }) => address));
  // The variables of Ansible's resources are published under their host's or group's address.
  for (const each of resourcesIn(packs)) if (isAnsibleResource(each)) addresses.add(each.address);
  return leaks.flatMap(({ path, secret }) => (addresses.has(path[0] as string) ? secret : []));
}

function withHeldOf(published: Uint8Array | null, live: Declarations, redact: Redact): Uint8Array {
  const { resources, machines } = unpackDeclarations(published);
  const held = redact({
    resources: resources.filter((each) => each.held),
    machines: machines.filter((each) => each.held),
  });
  return packDeclarations({
    resources: [...live.resources, ...held.resources],
    machines: [...withSeniority(machines, live.machines), ...held.machines],
  });
}

async function redactState(db: Db, id: string, redactor: Redactor, rules: ReadingRules, leaks: Leak[]): Promise<void> {
  const row = await db.selectFrom('states').selectAll().where('id', '=', id).executeTakeFirstOrThrow();
  const record = JSON.parse(row.record) as StateRecord;
  const found = new Set(leaks.map(({ secret }) => secret));
  let current: PackedVersion | undefined;

  const versions = await db.selectFrom('versions').select(['id', 'digest', 'name']).where('state', '=', id).execute();
  for (const stored of versions) {
    const isCurrent = stored.id === row.version;
    const packed = await redactVersion(db, stored.id, redactor, isCurrent ? [] : leaks);
    if (isCurrent && record.current) [current, record.current.digest] = [packed, packed.digest];
    if (packed.digest === stored.digest) continue;
    await addInstances(db, id, packed);
    const columns = contentColumns(packed);
    const taken = await leaksBetween(db, id, await contentOf(db, stored.id), columns);
    for (const secret of publishedAmong(taken, packed, rules)) found.add(secret);
    // The old digest would let someone test guesses at the secret.
    const name = stored.name === stored.digest ? packed.digest : stored.name;
    await db
      .updateTable('versions')
      .set({ name, ...columns })
      .where('id', '=', stored.id)
      .execute();
  }
  await dropUnusedInstances(db, id);

  const known = [...found];
  const redact: Redact = (published) => redactDeclarations(published, redactor, known);
  if (current) {
    const discovery = withHeldOf(row.discovery, discover(resourcesIn(current.packs), rules.machines), redact);
    const isSame = JSON.stringify(record) === row.record && row.discovery && !Buffer.compare(discovery, row.discovery);
    if (!isSame) await writeCommit(db, { states: [{ record, discovery, changed: true }], sources: [], advance: true });
  }
  await redactJournal(db, id, redact);
}

export async function redactAgain(db: Db, transact: Transact, rules: ReadingRules): Promise<void> {
  const redactor = createRedactor(rules.redaction);
  // A long history can take longer than a supervisor waits, so a start goes on where the last one was killed.
  const { redacting } = await db.selectFrom('head').select('redacting').executeTakeFirstOrThrow();
  const ids = (await db.selectFrom('states').select('id').orderBy('id').execute()).map(({ id }) => id);
  const progressAt = (id: string): string => `${redactor.fingerprint} ${id}`;
  for (const id of ids.slice(ids.findIndex((each) => progressAt(each) === redacting) + 1)) {
    await transact(async (transaction) => {
      await redactState(transaction, id, redactor, rules, []);
      const state = transaction.updateTable('states').where('id', '=', id);
      await state.set((column) => ({ redacted_again: column.ref('version') })).execute();
      await transaction
        .updateTable('head')
        .set({ redacting: progressAt(id) })
        .execute();
    });
  }
  const plans = await db.selectFrom('plans').select('id').where('redaction', '!=', redactor.fingerprint).execute();
  for (const { id } of plans) await transact((transaction) => redactPlan(transaction, id, redactor));
  for (const { id } of await db.selectFrom('runs').select('id').execute()) {
    await transact((transaction) => redactRun(transaction, id, redactor));
  }
}

/** The second step, in the transaction that stored the next reading of a state. Gives whether it found anything. */
export async function redactCopies(db: Db, state: ReadAgain, rules: ReadingRules): Promise<boolean> {
  await db.updateTable('states').set({ redacted_again: null }).where('id', '=', state.id).execute();
  if (state.earlier === state.version) return false;
  const earlier = await db.selectFrom('versions').select('id').where('id', '=', state.earlier).executeTakeFirst();
  if (!earlier) return false;
  const leaks = await leaksBetween(db, state.id, await contentOf(db, earlier.id), await contentOf(db, state.version));
  if (leaks.length > 0) await redactState(db, state.id, createRedactor(rules.redaction), rules, leaks);
  return leaks.length > 0;
}
