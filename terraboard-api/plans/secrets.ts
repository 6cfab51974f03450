// Redaction makes an old password and a new one alike, so the places where a secret changes are noted as it runs.
import { isContainer } from '../state/json.js';
import { differences, entriesOf, type Entry, type Path } from './changes.js';

/** By the position of an entry among `entriesOf`. */
export type SecretChanges = Record<number, Path[]>;

/** Of some places that differed, those that now read alike. Each is cut where the hidden value starts, whose keys are secret too. */
export function hiddenAmong({ change }: Entry, paths: readonly Path[]): Path[] {
  const hidden = new Map<string, Path>();
  for (const path of paths) {
    let [before, after, depth] = [change.before, change.after, 0];
    for (; depth < path.length && isContainer(before) && isContainer(after); depth++) {
      const step = path[depth] as string;
      [before, after] = [before[step], after[step]];
    }
    const shown = path.slice(0, depth);
    if (typeof before === 'string' && before === after) hidden.set(JSON.stringify(shown), shown);
  }
  return [...hidden.values()];
}

/** Runs `redact`, which works on the plan in place. `known` is what an earlier redaction hid. */
export function noteSecretChanges(plan: unknown, redact: () => void, known: SecretChanges = {}): SecretChanges {
  const changed = entriesOf(plan).map((entry, at) =>
    entry.action === 'create' || entry.action === 'delete' ? [] : differences(entry, known[at]).map(({ path }) => path),
  );
  redact();
  const hidden = entriesOf(plan).map((entry, at) => [at, hiddenAmong(entry, changed[at] ?? [])] as const);
  return Object.fromEntries(hidden.filter(([, paths]) => paths.length > 0));
}
