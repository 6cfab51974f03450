// Applies changed redaction rules to one stored version, which may be too large to hold but compressed.
import type { Output } from '../../core/model/history.js';
import type { Resource } from '../../core/model/resources.js';
import { groupBy } from '../../fleet/collections.js';
import { parseExact } from '../state/json.js';
import { hidePlaces, leaksOf, type Contents, type Leak } from '../state/leaks.js';
import type { Redactor } from '../state/redact.js';
import { isDeposed, type Instance } from '../state/shape.js';
import { headOfVersion, headsOf, linesOf, readDeposed, readLines, type Head } from './contents.js';
import { decompress, packLines, resourcesIn, splitHashes, VersionPacker, type PackedVersion } from './packing.js';
import type { Db, Tables } from './tables.js';

/** Up to here a version is parsed once and held, which takes two thirds of the time. */
const PACKS_HELD_WHOLE = 16;

/** `leaks` are hidden at their places, and wherever else they or what stood there recur. */
export async function redactVersion(
  db: Db,
  id: number,
  redactor: Redactor,
  leaks: readonly Leak[],
): Promise<PackedVersion> {
  const [head, packs] = [await headOfVersion(db, id), await packLines(readLines(db, id))];
  const leaksAt = groupBy(leaks, ({ path }) => path[0]);
  const hide = (resource: Resource): string[] =>
    hidePlaces({ resources: [resource], outputs: [] }, leaksAt.get(resource.address) ?? []);

  const known = leaks.map(({ secret }) => secret);
  if (leaks.length > 0) for (const resource of resourcesIn(packs)) known.push(...hide(resource));
  const inHead = hidePlaces({ ...head, resources: [] }, leaks);

  function* read(): Generator<Instance> {
    for (const resource of resourcesIn(packs)) {
      hide(resource);
      yield { resource, marks: [] };
    }
    // Like the outputs, they are redacted in place.
    for (const resource of head.deposed ?? []) yield { resource, marks: [] };
  }
  const packer = new VersionPacker();
  const instances = packs.length > PACKS_HELD_WHOLE ? read : [...read()];
  redactor.state(
    { instances, outputs: head.outputs },
    (resource) => isDeposed(resource) || packer.add(resource),
    known.concat(inHead),
  );
  return packer.finish(head);
}

type Content = Pick<Tables['versions'], 'instances' | 'outputs' | 'deposed'>;

export function contentOf(db: Db, id: number): Promise<Content> {
  return db
    .selectFrom('versions')
    .select(['instances', 'outputs', 'deposed'])
    .where('id', '=', id)
    .executeTakeFirstOrThrow();
}

function onlyIn(db: Db, state: string, one: Content, other: Content): Promise<Head[]> {
  const shared = new Set(splitHashes(other.instances));
  const own = splitHashes(one.instances).filter((hash) => !shared.has(hash));
  return headsOf(db, state, own);
}

/** What one stored version of a state shows and another hides. */
export async function leaksBetween(db: Db, state: string, shown: Content, hidden: Content): Promise<Leak[]> {
  const hiddenAt = new Map((await onlyIn(db, state, hidden, shown)).map(({ address, hash }) => [address, hash]));
  const changed = (await onlyIn(db, state, shown, hidden)).filter(({ address }) => hiddenAt.has(address));
  const shownHashes = changed.map(({ hash }) => hash);
  const hiddenHashes = changed.map(({ address }) => hiddenAt.get(address) as string);

  const alone = (line: string): Contents => ({
    resources: [parseExact(line) as Resource],
    outputs: [],
  });
  const restOf = ({ outputs, deposed }: Content): Contents => ({
    resources: [],
    outputs: parseExact(decompress(outputs)) as Output[],
    deposed: readDeposed(deposed),
  });
  const leaks: Leak[] = [];
  const hiddenLines = linesOf(db, state, hiddenHashes);
  for await (const line of linesOf(db, state, shownHashes)) {
    for (const leak of leaksOf(alone(line), alone((await hiddenLines.next()).value as string))) leaks.push(leak);
  }
  return leaks.concat(leaksOf(restOf(shown), restOf(hidden)));
}
