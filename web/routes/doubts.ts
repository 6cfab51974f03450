// Why what the pages show of the present may be out of date.
import type { Catalog } from '../../fleet/catalog.js';
import { distinct } from '../../fleet/collections.js';
import { incompleteText, someOf } from '../../fleet/phrases.js';
import type { FindingCode } from '../../core/model/findings.js';
import type { SourceHealth } from '../../core/model/pages.js';
import { allows, type Caller } from '../../core/server/caller.js';

/** `catalog` is as the caller sees it. */
export function doubtsAbout({ syncFindings, incomplete }: Catalog): string[] {
  const withCode = (code: FindingCode): typeof syncFindings => syncFindings.filter((each) => each.code === code);
  // A state that was never read is among the incomplete ones.
  const unread = new Set(incomplete);
  function states(code: FindingCode, problem: string): string[] {
    const ids = distinct(withCode(code).map(({ state }) => state)).filter((id) => !unread.has(id));
    return ids.length > 0 ? [`${someOf(ids)} ${problem}, so what was last read is shown.`] : [];
  }
  return [
    ...withCode('source-unreachable').map(({ message }) => message),
    ...states('state-unreadable', 'cannot be read'),
    ...states('state-missing', 'cannot be found'),
    ...(incomplete.length > 0 ? [`Hosts may be missing: ${incompleteText(incomplete)}.`] : []),
  ];
}

/** Every caller learns of these at the same time, each with as much as it may know. */
export function doubtsAboutSync(caller: Caller, sources: readonly SourceHealth[], storeError: string | null): string[] {
  const overdue = sources
    .filter((source) => source.overdue)
    .map(({ name }) => `${caller.only ? 'A source' : `The source ${name}`} has not been read lately.`);
  const cause = allows(caller, 'read') ? `: ${storeError}` : '.';
  return [...distinct(overdue), ...(storeError === null ? [] : [`The store cannot be used${cause}`])];
}
